counters:
  - l1tex__data_{bank_conflicts_pipe_lsu,pipe_lsu_wavefronts}_mem_shared{,_op_ld,_op_st,_op_atom}.sum
  - memory_l1_wavefronts_shared{,_ideal}

terms:
  # The count by instruction sees only conflicts of addresses. The hardware's adds waits behind other L1 traffic.
  conflict_passes: >
    first(memory_l1_wavefronts_shared - memory_l1_wavefronts_shared_ideal,
          l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum)
  useful_passes: >
    first(memory_l1_wavefronts_shared_ideal, l1tex__data_pipe_lsu_wavefronts_mem_shared.sum - conflict_passes)

panel:
  number: 12
  id: shared_memory
  title: Shared Memory
  about: Shared memory serves one pass, or wavefront, a cycle. A bank conflict makes an access take several.
  tables:
    - title: Bank Conflicts
      metrics:
        lds_conflicts:
          label: Bank Conflicts per Access
          count: conflict_passes
          per: useful_passes
          unit: conflicts/access
          better: lower
          about: Extra passes for each one that the accesses would need without bank conflicts.
        conflict_time:
          label: Cycles Lost to Conflicts
          count: conflict_passes
          per: cycles * sm_count
          unit: "%"
          better: lower
          about: Share of the launch that shared memory spent on those extra passes.
        lds_utilization:
          like: conflict_time
          label: Shared Memory Utilization
          count: l1tex__data_pipe_lsu_wavefronts_mem_shared.sum
          peak: 100
          better: neither
          about: Share of the launch in which shared memory was serving an access, or a conflict of one.

    - title: By Kind of Access
      metrics:
        "shared_{id}_wavefronts":
          label: Wavefronts ({name})
          count: l1tex__data_pipe_lsu_wavefronts_mem_shared{op}.sum
          unit: wavefronts
          better: lower
          about: Passes through shared memory for {name}.
          each: &accesses
            - {id: all, name: all accesses, op: ""}
            - {id: load, name: loads, op: _op_ld}
            - {id: store, name: stores, op: _op_st}
            - {id: atomic, name: atomics, op: _op_atom}
        "shared_{id}_conflicts":
          label: Bank Conflicts ({name})
          count: l1tex__data_bank_conflicts_pipe_lsu_mem_shared{op}.sum
          unit: conflicts
          better: lower
          about: Extra passes for {name} as the hardware counts them, waits behind other L1 traffic included.
          each: *accesses
