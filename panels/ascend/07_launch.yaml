counters: [wait_time]

panel:
  number: 7
  id: launch
  title: Launch
  about: How the work was cut into blocks, and where it ran.
  tables:
    - title: Blocks
      metrics:
        blocks_launched:
          label: Blocks
          count: blocks
          per: launches
          unit: blocks
          better: neither
          about: Blocks in a launch. A core runs one at a time.
        mix_blocks_launched:
          like: blocks_launched
          label: Blocks on the other kind of core
          count: mix_blocks
          about: Of a kernel that uses cube and vector cores together, the blocks on its second kind.
        cores_used:
          label: Cores given a block
          value: 100 * min(1, blocks / cores_for_blocks)
          peak: 100
          unit: "%"
          better: higher
          akin: [active_cus]
          about: Share of the cores of the kernel's kind that got at least one block.

    - title: Time
      metrics:
        ai_core_time:
          label: AI core time
          count: aicore_time * aic_only
          per: launches
          unit: ns
          better: lower
          about: How long the average cube core, or combined core, ran in a launch that used one.
        vector_core_time:
          like: ai_core_time
          label: Vector core time
          count: aiv_time * aiv_only
          about: How long the average vector core ran in a launch that used one.
        time_off_cores:
          like: ai_core_time
          label: Time outside the cores
          count: max(0, duration_ns - core_ns)
          about: Time beyond the average core's, spent on dispatch, completion and waiting for slower cores.
        task_wait:
          like: ai_core_time
          label: Wait before a launch
          count: wait_time
          akin: [launch_gap]
          about: The gap since the previous task, as the profiler gives it.
        "{side}_cycle_count":
          label: "{Side} core cycles"
          count: "{cycles} * {side}_only"
          unit: cycles
          better: lower
          about: Cycles that the {kind} cores ran, summed over the blocks.
          each:
            - {side: aic, Side: AI, kind: AI, cycles: aic_cycles}
            - {side: aiv, Side: Vector, kind: vector, cycles: aiv_total_cycles}

    - title: Where It Ran
      metrics:
        "{place}_share":
          label: On {Place}
          value: 100 * on_{place}
          unit: "%"
          better: neither
          about: Share of the time that went to launches which used {Place}.
          each: [{place: cube, Place: the cube}, {place: vector, Place: the vector unit}]
        ai_cpu_share:
          label: On the AI CPU
          value: 100 * on_ai_cpu
          unit: "%"
          better: lower
          about: Share of the time that went to launches on the chip's general-purpose cores.

terms:
  core_ns: first(max(aicore_time * aic_only, aiv_time * aiv_only), aicore_time * aic_only, aiv_time * aiv_only)
