counters:
  - smsp__{sass_inst_executed_op_shared_gmma,inst_executed_op_shared_stsm}.sum
  - smsp__sass_l1tex_m_xbar2l1tex_read_sectors_mem_global_op_ldgsts_cache_bypass.sum
  - l1tex__m_xbar2l1tex_read_sectors_mem_global_op_tma_ld.sum
  - l1tex__m_l1tex2xbar_write_sectors_mem_global_op_tma_{st,red}.sum

diagram:
  panel: l1
  boxes:
    sm:
      label: SMs
      column: 0
      rows: 2
      units: [Tensor, SM, FP16]
      figures: {sm_load: SM busy, matrix_utilization: Tensor busy, fp16_load: FP16 busy}
    l1: {label: L1, column: 1, units: [L1, Caches], figures: {l1_hit_rate: hit, l1_load: busy}}
    shared: {label: Shared memory, column: 1, row: 1, figures: {lds_utilization: busy, conflict_time: in conflicts}}
    l2: {label: L2, column: 2, rows: 2, units: [L2], figures: {l2_hit_rate: hit, l2_load: busy}}
    dram: {label: DRAM, column: 3, rows: 2, units: [DRAM], figures: {dram_utilization: busy}}
  links:
    - {between: [sm, l1], read: l1_load_requests, write: l1_store_requests}
    - {between: [sm, shared], read: shared_reads, write: shared_writes}
    - {between: [l1, l2], read: l1_from_l2_bytes, write: l1_to_l2_bytes}
    - {between: [shared, l2], read: shared_from_l2_bytes, write: shared_to_l2_bytes, sparse: true}
    - {between: [l2, dram], read: dram_read_bytes, write: dram_write_bytes}

# Older chips have no asynchronous copies or matrix loads, and so no counters of them.
terms:
  copied_in: >
    32 * (first(l1tex__m_xbar2l1tex_read_sectors_mem_global_op_tma_ld.sum, 0)
          + first(smsp__sass_l1tex_m_xbar2l1tex_read_sectors_mem_global_op_ldgsts_cache_bypass.sum, 0))
  copied_out: >
    32 * (first(l1tex__m_l1tex2xbar_write_sectors_mem_global_op_tma_st.sum, 0)
          + first(l1tex__m_l1tex2xbar_write_sectors_mem_global_op_tma_red.sum, 0))

metrics:
  l1_load_requests:
    like: l1_global_load_requests
    label: Load Requests
    count: l1_global_load_requests + first(l1_local_load_requests, 0)
    about: Requests that warps made of L1 to load global and local memory. Textures and surfaces are left out.
  l1_store_requests:
    like: l1_global_load_requests
    label: Store Requests
    count: >
      l1_global_store_requests + first(l1_local_store_requests, 0)
      + first(l1_atomic_requests, 0) + first(l1_reduction_requests, 0)
    about: Requests that warps made of L1 to store to global and local memory, atomics included.
  shared_reads:
    like: shared_load_instructions
    label: Shared Memory Reads
    count: >
      shared_load_instructions + first(matrix_load_instructions, 0)
      + first(smsp__sass_inst_executed_op_shared_gmma.sum, 0)
    about: Instructions that read shared memory, with matrix loads and Hopper's warpgroup multiplies.
  shared_writes:
    like: shared_load_instructions
    label: Shared Memory Writes
    count: >
      shared_store_instructions + first(shared_atomic_instructions, 0)
      + first(smsp__inst_executed_op_shared_stsm.sum, 0)
    about: Instructions that write shared memory from registers, with matrix stores and atomics.
  # The two sides of a difference may come from different passes, so it can dip below zero.
  l1_from_l2_bytes:
    like: l1_fill_bytes
    count: max(0, l1_fill_bytes - copied_in)
    about: Bytes that the SMs read from L2, less those counted as copied straight to shared memory.
  l1_to_l2_bytes:
    like: l1_written_bytes
    count: max(0, l1_written_bytes - copied_out)
    about: Bytes that the SMs wrote to L2, less those counted as copied straight from shared memory.
  shared_from_l2_bytes:
    like: l1_fill_bytes
    label: Copied to Shared Memory
    count: copied_in if known(l1_fill_bytes) else None
    about: Bytes that TMA and asynchronous copies brought from L2 to shared memory, past the L1 cache.
  shared_to_l2_bytes:
    like: l1_fill_bytes
    label: Copied From Shared Memory
    count: copied_out if known(l1_written_bytes) else None
    about: Bytes that TMA sent from shared memory to L2.
