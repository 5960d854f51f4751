counters:
  - l1tex__t_sector{,_pipe_lsu_mem_{global,local}_op_{ld,st,atom,red}}_hit_rate.pct
  - l1tex__t_{requests,sectors}_pipe_lsu_mem_{global,local}_op_{ld,st,atom,red}.sum
  - l1tex__m_{xbar2l1tex_read,l1tex2xbar_write}_bytes.sum
  - gpu__compute_memory_{access,request}_throughput.avg.pct_of_peak_sustained_elapsed
  - memory_l2_theoretical_sectors_global{,_ideal}
  - smsp__sass_average_data_bytes_per_sector_mem_global_op_{ld,st}.{pct,ratio}

terms:
  loaded_sectors: l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum
  stored_sectors: l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum
  global_sectors: first(memory_l2_theoretical_sectors_global, loaded_sectors + stored_sectors)
  local_sectors: l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum + l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum
  needed_sectors: >
    first(memory_l2_theoretical_sectors_global_ideal,
          (loaded_sectors * load_sector_use + stored_sectors * store_sector_use) / 100)

panel:
  number: 16
  id: l1
  title: L1 Cache
  about: What warps asked of memory, and how much of it L1 served. A sector is 32 bytes.
  tables:
    - title: Memory Workload Analysis
      chart: peak
      metrics:
        l1_hit_rate:
          like: vector_utilization
          label: L1/TEX Hit Rate
          value: l1tex__t_sector_hit_rate.pct
          weight: first(global_sectors + local_sectors, seconds)
          about: Share of the sectors looked up in L1 that were there.
        memory_busy:
          like: l2_load
          label: Mem Busy
          value: gpu__compute_memory_access_throughput.avg.pct_of_peak_sustained_elapsed
          about: The busiest of the tag and data stages inside the caches and DRAM.
        memory_links_busy:
          like: l2_load
          label: Max Bandwidth
          value: gpu__compute_memory_request_throughput.avg.pct_of_peak_sustained_elapsed
          about: The busiest of the links between the SMs, the caches and DRAM.
        memory_pipes_busy:
          like: l2_load
          label: Mem Pipes Busy
          value: sm__memory_throughput.avg.pct_of_peak_sustained_elapsed
          about: How near the SM came to the most memory instructions that it can issue.

    - title: Coalescing
      chart: peak
      metrics:
        coalescing:
          label: Coalescing
          count: needed_sectors
          per: global_sectors
          peak: 100
          unit: "%"
          better: higher
          about: Share of the sectors touched by global accesses that a warp with adjacent addresses would need.
        "{id}_sector_use":
          like: vector_utilization
          label: Sector Use ({id}s)
          value: >
            first(smsp__sass_average_data_bytes_per_sector_mem_global_op_{op}.pct,
                  100 / 32 * smsp__sass_average_data_bytes_per_sector_mem_global_op_{op}.ratio)
          about: Share of each sector of a global {id} that threads asked for.
          each: &directions [{id: load, op: ld}, {id: store, op: st}]
        "sectors_per_{id}":
          label: Sectors per Request ({id}s)
          count: l1tex__t_sectors_pipe_lsu_mem_global_op_{op}.sum
          per: l1tex__t_requests_pipe_lsu_mem_global_op_{op}.sum
          unit: sectors/request
          better: lower
          about: Sectors that a warp's global {id} touched. Adjacent 4-byte elements take 4, and 16-byte ones 16.
          each: *directions

    - title: By Kind of Access
      sparse: true
      metrics:
        "l1_{id}_requests":
          label: "{name} Requests"
          count: l1tex__t_requests_pipe_lsu_mem_{raw}.sum
          unit: requests
          better: lower
          about: Requests to L1, one a warp, for {what}.
          each: &accesses
            - {id: global_load, name: Global Load, raw: global_op_ld, what: loads from global memory}
            - {id: global_store, name: Global Store, raw: global_op_st, what: stores to global memory}
            - {id: atomic, name: Global Atomic, raw: global_op_atom, what: atomics that return a value}
            - {id: reduction, name: Global Reduction, raw: global_op_red, what: atomics that return nothing}
            - {id: local_load, name: Local Load, raw: local_op_ld, what: loads of spills and per-thread arrays}
            - {id: local_store, name: Local Store, raw: local_op_st, what: stores of spills and per-thread arrays}
        "l1_{id}_sectors":
          label: "{name} Sectors"
          count: l1tex__t_sectors_pipe_lsu_mem_{raw}.sum
          unit: sectors
          better: lower
          about: Sectors looked up in L1 for {what}.
          each: *accesses
        "l1_{id}_hit_rate":
          like: l1_hit_rate
          label: "{name} Hit Rate"
          value: l1tex__t_sector_pipe_lsu_mem_{raw}_hit_rate.pct
          weight: l1tex__t_sectors_pipe_lsu_mem_{raw}.sum
          about: Share of the sectors for {what} that were in L1.
          each: *accesses
        local_share:
          label: Local Share
          count: local_sectors
          per: local_sectors + global_sectors
          unit: "%"
          better: lower
          akin: [scratch_per_thread]
          about: Share of the sectors of loads and stores that were for spills and per-thread arrays.

    - title: Traffic With L2
      metrics:
        l1_fill_bytes:
          label: Read From L2
          count: l1tex__m_xbar2l1tex_read_bytes.sum
          unit: B
          better: lower
          about: Bytes that came from L2 to the SMs.
        l1_written_bytes:
          like: l1_fill_bytes
          label: Written to L2
          count: l1tex__m_l1tex2xbar_write_bytes.sum
          about: Bytes that went from the SMs to L2.
