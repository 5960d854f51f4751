panel:
  number: 2
  id: speed_of_light
  title: Speed-of-Light
  about: >-
    How busy each pipe was, over the whole duration and all the chip's cores (the cores in use, if the chip is
    unknown). Pipes run side by side, so the shares do not add up.
  tables:
    - title: Speed-of-Light
      chart: peak
      metrics:
        matrix_utilization:
          label: Cube
          count: mac_busy * duration_ns
          per: duration_ns
          peak: 100
          unit: "%"
          better: higher
          about: Share of the chip's time in which the cube units were multiplying.
        vector_utilization:
          like: matrix_utilization
          label: Vector
          count: vec_busy * duration_ns
          about: Share of the chip's time in which the vector units were working.
        scalar_utilization:
          like: matrix_utilization
          label: Scalar
          count: first(max(aic_scalar_busy, aiv_scalar_busy), aic_scalar_busy, aiv_scalar_busy) * duration_ns
          better: neither
          about: Share of the chip's time spent on control flow, addresses and issue, on the busier kind of core.
        mte1_utilization:
          like: scalar_utilization
          label: MTE1 (L1 to L0)
          count: mte1_busy * duration_ns
          about: Share of the chip's time spent moving the cube's operands from L1 to L0A and L0B.
        "{pipe}_utilization":
          like: scalar_utilization
          label: "{Pipe}"
          count: first(max(aic_{pipe}_busy, aiv_{pipe}_busy), aic_{pipe}_busy, aiv_{pipe}_busy) * duration_ns
          about: Share of the chip's time spent {job} global memory, waits included, on the busier kind of core.
          each:
            - {pipe: mte2, Pipe: MTE2 (loads), job: loading from}
            - {pipe: mte3, Pipe: MTE3 (stores), job: storing to}
        fixpipe_utilization:
          like: scalar_utilization
          label: FixPipe (cube stores)
          count: fixpipe_busy * duration_ns
          about: Share of the chip's time spent draining the cube's results from L0C.
        dram_utilization:
          like: matrix_utilization
          label: HBM, from shapes
          count: bytes_dram / roof_dram
          per: work_seconds
          about: The least traffic that the shapes allow, against the HBM roof. Data that stays in L2 can pass 100%.
        "{side}_occupancy":
          like: matrix_utilization
          label: "{Side} cores occupied"
          count: "{side}_fill * duration_ns"
          akin: [active_cus, occupancy]
          about: Share of the chip's time in which its {kind} cores held a block, working or waiting.
          each: [{side: aic, Side: AI, kind: AI}, {side: aiv, Side: Vector, kind: vector}]
        l2_hit_rate: L2 hit rate
