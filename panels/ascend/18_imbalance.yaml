counters:
  - "{aicore,aiv}_time_{min,max}"
  - "{aic_,aiv_,}{mac,vec,scalar,mte1,mte2,mte3,fixpipe}_ratio_max"

terms:
  slowest_core_ns: first(max(aicore_time_max, aiv_time_max), aicore_time_max, aiv_time_max)

panel:
  number: 18
  id: imbalance
  title: Imbalance Between Cores
  about: A launch lasts as long as its slowest core. Only `msprof op` records each core.
  tables:
    - title: Balance
      metrics:
        core_imbalance_pct:
          label: Lost to the slowest core
          count: slowest_core_ns - core_ns
          per: duration_ns
          unit: "%"
          better: lower
          about: Share of the duration by which the slowest core outlasted the average one.
        block_balance:
          label: Balance of blocks
          value: 100 * blocks / (ceil(blocks / cores_for_blocks) * min(blocks, cores_for_blocks))
          peak: 100
          unit: "%"
          better: higher
          about: Blocks beyond the number of cores take turns. This is how full those turns are.
        core_time_share:
          label: Average core's share of the duration
          count: core_ns
          per: duration_ns
          peak: 100
          unit: "%"
          better: higher
          about: In a long launch, a low share means that some cores finished early or started late.
        "{side}_{end}_core":
          label: "{End} {Side} core"
          count: "{time}_{which}"
          per: launches
          unit: ns
          better: lower
          about: How long the {end} {Side} core ran.
          each:
            - {side: aic, Side: AI, time: aicore_time, end: fastest, End: Fastest, which: min}
            - {side: aic, Side: AI, time: aicore_time, end: slowest, End: Slowest, which: max}
            - {side: aiv, Side: vector, time: aiv_time, end: fastest, End: Fastest, which: min}
            - {side: aiv, Side: vector, time: aiv_time, end: slowest, End: Slowest, which: max}

    - title: Highest Pipe Ratio on Any Core
      sparse: true
      chart: peak
      metrics:
        "{id}_highest_pct":
          label: "{Pipe}"
          value: 100 * first({counter}_ratio_max, {plain}_ratio_max)
          peak: 100
          unit: "%"
          better: neither
          about: This pipe's ratio on the core where it was highest. Set it against the mean in the Pipes panel.
          each:
            - {id: cube, Pipe: Cube, counter: aic_mac, plain: mac}
            - {id: vector, Pipe: Vector, counter: aiv_vec, plain: vec}
            - {id: aic_scalar, Pipe: "Scalar, AI core", counter: aic_scalar, plain: scalar}
            - {id: aic_mte1, Pipe: "MTE1, AI core", counter: aic_mte1, plain: mte1}
            - {id: aic_mte2, Pipe: "MTE2, AI core", counter: aic_mte2, plain: mte2}
            - {id: aic_mte3, Pipe: "MTE3, AI core", counter: aic_mte3, plain: mte3}
            - {id: aic_fixpipe, Pipe: "FixPipe, AI core", counter: aic_fixpipe, plain: fixpipe}
            - {id: aiv_scalar, Pipe: "Scalar, vector core", counter: aiv_scalar, plain: aiv_scalar}
            - {id: aiv_mte2, Pipe: "MTE2, vector core", counter: aiv_mte2, plain: aiv_mte2}
            - {id: aiv_mte3, Pipe: "MTE3, vector core", counter: aiv_mte3, plain: aiv_mte3}

    - title: Each AI Core
      instances: Core
      metrics:
        aic_each_time:
          label: Time
          count: aicore_time[i]
          per: launches
          unit: ns
          better: lower
          about: How long this core ran.
        "aic_each_{pipe}":
          like: aic_each_time
          label: "{Pipe}"
          count: first(aic_{pipe}_time[i], {pipe}_time[i])
          about: How long this core's {Pipe} was busy.
          each:
            - {pipe: mac, Pipe: Cube}
            - {pipe: scalar, Pipe: Scalar}
            - {pipe: mte1, Pipe: MTE1}
            - {pipe: mte2, Pipe: MTE2}
            - {pipe: mte3, Pipe: MTE3}
            - {pipe: fixpipe, Pipe: FixPipe}

    - title: Each Vector Core
      instances: Core
      metrics:
        aiv_each_time: {like: aic_each_time, count: "aiv_time[i]"}
        "aiv_each_{pipe}":
          like: aic_each_time
          label: "{Pipe}"
          count: aiv_{pipe}_time[i]
          about: How long this core's {Pipe} was busy.
          each:
            - {pipe: vec, Pipe: Vector}
            - {pipe: scalar, Pipe: Scalar}
            - {pipe: mte2, Pipe: MTE2}
            - {pipe: mte3, Pipe: MTE3}
