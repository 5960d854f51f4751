counters:
  - smsp__inst_{executed,issued}.{sum,avg}
  - smsp__inst_executed_op_{branch,ldgsts,ldsm,shared_atom,global_red,texture,tma_ld,tma_st}.sum
  - smsp__sass_inst_executed_op_{global,local,shared}_{ld,st}.sum
  - smsp__sass_{average_branch_targets_threads_uniform.pct,branch_targets_threads_divergent.avg}
  - derived__smsp__inst_executed_op_branch_pct
  - derived__{local,shared}_spilling_requests{,_pct}
  - inst_executed_by_opcode.*

panel:
  number: 10
  id: instruction_mix
  title: Instruction Mix
  about: What the warps executed. An instruction counts once for a whole warp.
  tables:
    - title: Instruction Statistics
      metrics:
        instructions:
          label: Executed Instructions
          count: smsp__inst_executed.sum
          unit: instr
          better: lower
          about: Instructions that warps completed.
        issued_instructions:
          like: instructions
          label: Issued Instructions
          count: smsp__inst_issued.sum
          about: Instructions that were issued, those that had to be issued again included.
        "{id}_per_scheduler":
          like: instructions
          label: Avg. {name} Instructions Per Scheduler
          count: smsp__inst_{id}.avg
          about: Instructions {id} by one scheduler, on average.
          each: [{id: executed, name: Executed}, {id: issued, name: Issued}]

    - title: Branches
      metrics:
        branch_instructions:
          like: instructions
          label: Branch Instructions
          count: smsp__inst_executed_op_branch.sum
          about: Branches that warps executed.
        branch_ratio:
          label: Branch Instructions Ratio
          value: derived__smsp__inst_executed_op_branch_pct
          unit: ratio
          better: lower
          about: Branches for each instruction. Nsight Compute prints this fraction with a percent sign.
        branch_efficiency:
          like: vector_utilization
          label: Branch Efficiency
          value: smsp__sass_average_branch_targets_threads_uniform.pct
          about: Share of branches at which a whole warp went the same way; 0 where there are none.
        divergent_branches:
          like: instructions
          label: Avg. Divergent Branches
          count: smsp__sass_branch_targets_threads_divergent.avg
          about: Branches at which a warp split, for one scheduler on average.

    - title: Spills
      metrics:
        "{id}_spills":
          label: "{name} Memory Spilling Requests"
          count: derived__{id}_spilling_requests
          unit: requests
          better: lower
          about: Accesses to {id} memory that the compiler added because registers ran out.
          each: &spaces [{id: local, name: Local}, {id: shared, name: Shared}]
        "{id}_spill_overhead":
          label: "{name} Memory Spilling Request Overhead"
          value: derived__{id}_spilling_requests_pct
          unit: "%"
          better: lower
          about: Share of the accesses to {id} memory that are spills.
          each: *spaces

    - title: Memory Instructions
      chart: bars
      sparse: true
      metrics:
        "{id}_instructions":
          like: instructions
          label: "{label}"
          count: smsp__{raw}.sum
          about: Instructions that {does}.
          each:
            - {id: global_load, label: Global Load, raw: sass_inst_executed_op_global_ld, does: read global memory}
            - {id: global_store, label: Global Store, raw: sass_inst_executed_op_global_st, does: write global memory}
            - {id: reduction, label: Global Reduction, raw: inst_executed_op_global_red,
               does: update global memory atomically and return nothing}
            - {id: local_load, label: Local Load, raw: sass_inst_executed_op_local_ld, does: read a thread's stack}
            - {id: local_store, label: Local Store, raw: sass_inst_executed_op_local_st, does: write a thread's stack}
            - {id: shared_load, label: Shared Load, raw: sass_inst_executed_op_shared_ld, does: read shared memory}
            - {id: shared_store, label: Shared Store, raw: sass_inst_executed_op_shared_st, does: write shared memory}
            - {id: shared_atomic, label: Shared Atomic, raw: inst_executed_op_shared_atom,
               does: update shared memory atomically}
            - {id: matrix_load, label: Shared Load Matrix, raw: inst_executed_op_ldsm,
               does: load a matrix fragment from shared memory}
            - {id: async_copy, label: Global to Shared Copy, raw: inst_executed_op_ldgsts,
               does: copy global memory to shared memory without using registers}
            - {id: tma_load, label: TMA Load, raw: inst_executed_op_tma_ld, does: start a bulk copy to shared memory}
            - {id: tma_store, label: TMA Store, raw: inst_executed_op_tma_st, does: start a bulk copy to global memory}
            - {id: texture, label: Texture, raw: inst_executed_op_texture, does: sample a texture}

    - title: Opcodes
      about: The common opcodes, from a report file. Rarer ones are under Other Counters.
      chart: bars
      sparse: true
      metrics:
        "opcode_{op}":
          like: instructions
          label: "{op}"
          count: inst_executed_by_opcode.{op}
          about: Instructions that {does}.
          each:
            - {op: FFMA, does: multiply and add in FP32}
            - {op: FADD, does: add in FP32}
            - {op: FMUL, does: multiply in FP32}
            - {op: FSETP, does: compare in FP32}
            - {op: FSEL, does: choose between FP32 values}
            - {op: FMNMX, does: take an FP32 minimum or maximum}
            - {op: DFMA, does: multiply and add in FP64}
            - {op: DADD, does: add in FP64}
            - {op: DMUL, does: multiply in FP64}
            - {op: HFMA2, does: multiply and add FP16 pairs or load a constant}
            - {op: HADD2, does: add FP16 pairs}
            - {op: HMUL2, does: multiply FP16 pairs}
            - {op: MUFU, does: approximate a special function}
            - {op: HMMA, does: multiply floating-point matrices in a warp}
            - {op: HGMMA, does: multiply floating-point matrices in a warpgroup}
            - {op: IMMA, does: multiply integer matrices}
            - {op: DMMA, does: multiply FP64 matrices}
            - {op: IMAD, does: multiply and add integers or move a value}
            - {op: IADD3, does: add up to three integers}
            - {op: ISETP, does: compare integers}
            - {op: LEA, does: work out an address}
            - {op: LOP3, does: combine bits}
            - {op: SHF, does: shift bits}
            - {op: PRMT, does: rearrange bytes}
            - {op: SEL, does: choose between two registers}
            - {op: MOV, does: copy a register}
            - {op: F2F, does: convert between floating-point types}
            - {op: F2FP, does: narrow and pack floating-point values}
            - {op: F2I, does: convert to an integer}
            - {op: I2F, does: convert from an integer}
            - {op: LDG, does: read global memory}
            - {op: STG, does: write global memory}
            - {op: LDS, does: read shared memory}
            - {op: STS, does: write shared memory}
            - {op: LDSM, does: load a matrix fragment from shared memory}
            - {op: LDGSTS, does: copy global memory to shared memory}
            - {op: LDL, does: read local memory}
            - {op: STL, does: write local memory}
            - {op: LDC, does: read constant memory}
            - {op: ULDC, does: read a constant once for a whole warp}
            - {op: SHFL, does: pass values between a warp's threads}
            - {op: S2R, does: read a special register such as the thread index}
            - {op: BAR, does: meet at a barrier}
            - {op: BRA, does: branch}
            - {op: EXIT, does: end threads}
