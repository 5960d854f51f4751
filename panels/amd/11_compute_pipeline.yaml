counters:
  - SQ_INSTS_{SENDMSG,VSKIPPED}
  - SQ_ACTIVE_INST_VALU2
  - SQ_INST_LEVEL_{VMEM,SMEM}_ACCUM
  - SQ_INSTS_{VMEM,SMEM}.accum_pass

panel:
  number: 11
  id: compute_pipeline
  title: Compute Units - Compute Pipeline
  about: How busy each execution pipe was, and the arithmetic that it did.
  tables:
    - title: Compute Speed-of-Light
      chart: peak
      metrics:
        valu_flops: {only: &from_gfx90a [gfx90a, gfx940, gfx941, gfx942, gfx950]}
        valu_iops: {only: *from_gfx90a}
        "mfma_{key}":
          only: *from_gfx90a
          each: [{key: fp8}, {key: bf16}, {key: fp16}, {key: fp32}, {key: fp64}, {key: fp4}]
        mfma_int8: {label: MFMA IOPs (INT8), only: *from_gfx90a}

    - title: Pipeline Statistics
      metrics:
        ipc: IPC
        issued_ipc:
          label: IPC (Issued)
          count: >-
            SQ_INSTS_VALU + SQ_INSTS_VMEM + SQ_INSTS_SALU + SQ_INSTS_SMEM + SQ_INSTS_BRANCH + SQ_INSTS_SENDMSG
            + SQ_INSTS_VSKIPPED + SQ_INSTS_LDS
          per: SQ_ACTIVE_INST_ANY
          unit: instr/cycle
          better: higher
          about: Instructions sent to a pipe for each issue cycle that waves were active. Slow instructions lower it.
        scalar_utilization: SALU Utilization
        vector_utilization: VALU Utilization
        valu_dual_issue:
          label: VALU Co-Issue Efficiency
          count: SQ_ACTIVE_INST_VALU2
          per: SQ_ACTIVE_INST_VALU - SQ_ACTIVE_INST_VALU2
          unit: "%"
          better: higher
          only: [gfx950]
          about: Share of the vector ALUs' issue cycles in which two instructions went out together.
        vmem_utilization: {only: *from_gfx90a}
        branch_utilization: {only: *from_gfx90a}
        active_threads: VALU Active Threads
        matrix_utilization: {only: *from_gfx90a}
        mfma_instruction_cycles:
          label: MFMA Instruction Cycles
          count: SQ_VALU_MFMA_BUSY_CYCLES
          per: SQ_INSTS_MFMA
          unit: cycles/instr
          better: neither
          only: *from_gfx90a
          about: How long a matrix instruction held its core. Larger shapes take longer and leave more issue slots free.
        "{id}_latency":
          label: "{NAME} Latency"
          count: SQ_INST_LEVEL_{NAME}_ACCUM
          per: first(SQ_INSTS_{NAME}.accum_pass, SQ_INSTS_{NAME})
          unit: cycles
          better: lower
          only: *from_gfx90a
          about: How long a {kind} memory instruction took from issue to completion.
          each: [{id: vmem, NAME: VMEM, kind: vector}, {id: smem, NAME: SMEM, kind: scalar}]

    - title: Arithmetic Operations
      metrics:
        total_flops: {label: FLOPs (Total), only: *from_gfx90a}
        total_iops:
          label: IOPs (Total)
          count: ops_vector_int32 + ops_vector_int64 + ops_matrix_int8
          unit: OP
          better: neither
          only: *from_gfx90a
          about: Integer operations on the vector and matrix pipes, address arithmetic included.
        matrix_fp8_ops: {label: F8 OPs, only: [gfx940, gfx941, gfx942, gfx950]}
        fp16_ops:
          label: F16 OPs
          count: ops_vector_fp16 + ops_matrix_fp16
          unit: FLOP
          better: neither
          only: *from_gfx90a
          about: Operations in FP16 on the vector and matrix pipes together.
        matrix_bf16_ops: {label: BF16 OPs, only: *from_gfx90a}
        "fp{bits}_ops":
          like: fp16_ops
          label: F{bits} OPs
          count: ops_vector_fp{bits} + ops_matrix_fp{bits}
          only: *from_gfx90a
          about: Operations in FP{bits} on the vector and matrix pipes together.
          each: [{bits: 32}, {bits: 64}]
        matrix_fp4_ops: {label: F6F4 OPs, only: [gfx950]}
        matrix_int8_ops: {label: INT8 OPs, only: *from_gfx90a}
