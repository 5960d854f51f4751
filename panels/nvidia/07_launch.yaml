counters:
  - launch__{grid_size,block_size,thread_count,registers_per_thread,waves_per_multiprocessor,stack_size}
  - launch__{sm_count,tpc_count,cluster_size,preferred_cluster_size,uses_green_context}
  - launch__shared_mem_{config_size,per_block_static,per_block_dynamic,per_block_driver}
  - profiler__{replayer_passes,pmsampler_{pass_groups,dropped_samples,buffer_size_bytes,interval_time,interval_cycles}}

panel:
  number: 7
  id: launch
  title: Launch Statistics
  about: The shape of the grid, and what each block and thread takes.
  tables:
    - title: Launch Statistics
      metrics:
        blocks_launched:
          label: Grid Size
          value: first(launch__grid_size, blocks)
          weight: launches
          unit: blocks
          about: Thread blocks in the grid.
        "{id}":
          like: blocks_launched
          label: "{label}"
          value: "{raw}"
          unit: "{unit}"
          about: "{about}"
          each:
            - {id: threads_per_block, label: Block Size, raw: "first(launch__block_size, block_size)", unit: threads,
               about: Threads in a block. Any that are short of a multiple of 32 leave lanes empty.}
            - {id: threads_launched, label: Threads, raw: "first(launch__thread_count, grid_size)", unit: threads,
               about: Threads in the whole grid.}
            - {id: grid_waves, label: Waves Per SM, raw: launch__waves_per_multiprocessor, unit: rounds,
               about: How many times the grid fills the GPU. A fraction is a last round with room to spare.}
            - {id: sm_count, label: "# SMs", raw: "first(launch__sm_count, compute_units)", unit: SMs,
               about: SMs that the launch could use.}
            - {id: tpc_count, label: "# TPCs", raw: launch__tpc_count, unit: TPCs,
               about: Pairs of SMs that the launch could use.}
            - {id: cluster_size, label: Cluster Size, raw: launch__cluster_size, unit: blocks,
               about: Blocks that run together and can reach each other's shared memory; 0 without clusters.}
            - {id: preferred_cluster_size, label: Preferred Cluster Size, raw: launch__preferred_cluster_size,
               unit: blocks, about: The larger cluster that the launch asked for where there is room.}
            - {id: green_context, label: Uses Green Context, raw: launch__uses_green_context, unit: flag,
               about: 1 if the launch was confined to a part of the SMs.}

    - title: Resources
      metrics:
        registers_per_thread:
          like: blocks_launched
          label: Registers Per Thread
          value: first(launch__registers_per_thread, registers)
          unit: registers
          better: lower
          about: Registers that each thread holds. The more it takes, the fewer warps fit on an SM.
        shared_per_block:
          like: blocks_launched
          label: Shared Memory Per Block
          value: shared_bytes
          unit: bytes
          about: Static and dynamic shared memory of a block together.
        "{id}_shared_per_block":
          like: shared_per_block
          label: "{name} Shared Memory Per Block"
          value: launch__shared_mem_per_block_{id}
          about: Shared memory of a block that {source}.
          each:
            - {id: static, name: Static, source: the kernel declares with a fixed size}
            - {id: dynamic, name: Dynamic, source: the launch asks for}
            - {id: driver, name: Driver, source: the driver keeps for itself}
        shared_carveout:
          like: shared_per_block
          label: Shared Memory Configuration Size
          value: launch__shared_mem_config_size
          about: The part of an SM's on-chip memory that was set aside as shared memory. The rest is L1.
        stack_size:
          like: shared_per_block
          label: Stack Size
          value: launch__stack_size
          akin: [scratch_per_thread]
          about: Local memory reserved for each thread's stack, whether or not it is used.

    - title: Replay and PM Sampling
      metrics:
        replay_passes:
          like: blocks_launched
          label: Replay Passes
          value: profiler__replayer_passes
          unit: passes
          about: How often the launch was run to read all its counters.
        "sampler_{id}":
          like: blocks_launched
          label: "{label}"
          value: profiler__pmsampler_{id}
          unit: "{unit}"
          about: "{about}"
          each:
            - {id: pass_groups, label: "# Pass Groups", unit: groups,
               about: Sets of counters that were sampled over time in separate passes.}
            - {id: dropped_samples, label: Dropped Samples, unit: samples, about: Samples lost to a full buffer.}
            - {id: buffer_size_bytes, label: Maximum Buffer Size, unit: bytes, about: Memory set aside for samples.}
            - {id: interval_time, label: Maximum Sampling Interval, unit: ns, about: Time between two samples.}
            - {id: interval_cycles, label: Maximum Sampling Interval, unit: cycles,
               about: Cycles between two samples on chips that sample by the clock.}
