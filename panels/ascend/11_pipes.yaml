counters: ["{aic_,aiv_,}icache_miss_rate", cube_utilization, memory_bound]

panel:
  number: 11
  id: pipes
  title: Pipes
  about: >-
    The pipes of the average core, in the launches that used it. An AI core is a cube core, or on the 910A and 310P
    the only kind. Pipes run side by side, so ratios can add up to more than 100%.
  tables:
    - title: Pipe Ratios
      about: Shares of the core's own time. The mean is weighted by that time; the maximum is one launch's.
      chart: bars
      metrics:
        "{id}_pct":
          label: "{Pipe}"
          value: 100 * first({counter}_ratio, {plain}_ratio) * {side}_only
          weight: "{side}_weight"
          peak: 100
          unit: "%"
          better: neither
          about: Share of the core's time spent {job}.
          each: &pipes
            - {id: cube, Pipe: Cube, side: aic, counter: aic_mac, plain: mac, job: multiplying matrices}
            - {id: vector, Pipe: Vector, side: vec, counter: aiv_vec, plain: vec, job: on vector instructions}
            - {id: aic_scalar, Pipe: "Scalar, AI core", side: aic, counter: aic_scalar, plain: scalar,
               job: "on control flow, addresses and issue"}
            - {id: aic_mte1, Pipe: "MTE1, AI core", side: aic, counter: aic_mte1, plain: mte1,
               job: moving operands from L1 to L0A and L0B}
            - {id: aic_mte2, Pipe: "MTE2, AI core", side: aic, counter: aic_mte2, plain: mte2,
               job: loading from global memory}
            - {id: aic_mte3, Pipe: "MTE3, AI core", side: aic, counter: aic_mte3, plain: mte3,
               job: storing to global memory}
            - {id: aic_fixpipe, Pipe: "FixPipe, AI core", side: aic, counter: aic_fixpipe, plain: fixpipe,
               job: draining the cube's results from L0C}
            - {id: aiv_scalar, Pipe: "Scalar, vector core", side: aiv, counter: aiv_scalar, plain: aiv_scalar,
               job: "on control flow, addresses and issue"}
            - {id: aiv_mte2, Pipe: "MTE2, vector core", side: aiv, counter: aiv_mte2, plain: aiv_mte2,
               job: loading from global memory into the Unified Buffer}
            - {id: aiv_mte3, Pipe: "MTE3, vector core", side: aiv, counter: aiv_mte3, plain: aiv_mte3,
               job: storing from the Unified Buffer to global memory}

    - title: Pipe Times
      metrics:
        "{id}_ns":
          label: "{Pipe}"
          count: first({counter}_time, {plain}_time) * {side}_only
          per: launches
          unit: ns
          better: lower
          about: Time in a launch that the average core spent {job}.
          each: *pipes

    - title: Summed Pipe Times
      metrics:
        "{id}_total_ns":
          label: "{Pipe}"
          total: first({counter}_time, {plain}_time) * {side}_only
          unit: ns
          better: lower
          about: Time that the average core spent {job}, summed over the launches.
          each: *pipes

    - title: Other Pipe Figures
      metrics:
        aic_icache_misses:
          label: Instruction cache misses, AI core
          value: 100 * first(aic_icache_miss_rate, icache_miss_rate) * aic_only
          weight: aic_weight
          unit: "%"
          better: lower
          akin: [icache_hit_rate]
          about: Share of instruction fetches that missed. A short launch starts cold, and so misses more.
        aiv_icache_misses:
          like: aic_icache_misses
          label: Instruction cache misses, vector core
          value: 100 * aiv_icache_miss_rate * aiv_only
          weight: aiv_weight
        reported_cube_utilization:
          label: Cube utilization, as reported
          value: cube_utilization * aic_only
          unit: "%"
          better: higher
          about: The profiler's share of time in which cube cores held a block. It is no share of peak FLOP/s.
        load_to_compute:
          label: Loads over compute
          count: mte2_ratio * aic_weight if known(memory_bound) else None
          per: max(mac_ratio, vec_ratio) * aic_weight
          unit: x
          better: lower
          about: MTE2's time over the cube's or vector's, the profiler's memory_bound. Above 1, loads take longer.
