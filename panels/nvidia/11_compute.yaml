counters:
  - sm__inst_{executed,issued}.avg.per_cycle_{active,elapsed}
  - sm__inst_executed_pipe_{alu,fma,fp64,adu,cbu,tex,tma}.avg.pct_of_peak_sustained_active
  - sm__pipe_tensor_op_{hmma,imma,dmma}_cycles_active.avg.pct_of_peak_sustained_active

panel:
  number: 11
  id: compute
  title: Compute Pipes
  about: How busy the SM's issue slots and pipes were.
  tables:
    - title: Compute Workload Analysis
      chart: peak
      metrics:
        ipc:
          label: Executed Ipc Active
          value: sm__inst_executed.avg.per_cycle_active
          peak: 4
          unit: instr/cycle
          better: higher
          about: Warp instructions that an SM completed in each cycle in which it had work.
        ipc_elapsed:
          like: ipc
          label: Executed Ipc Elapsed
          value: sm__inst_executed.avg.per_cycle_elapsed
          about: Warp instructions that an SM completed in each cycle of the launch, idle ones included.
        ipc_issued:
          like: ipc
          label: Issued Ipc Active
          value: sm__inst_issued.avg.per_cycle_active
          about: Warp instructions that an SM issued in each cycle in which it had work.
        issue_slots_busy:
          like: vector_utilization
          label: Issue Slots Busy
          value: >
            first(sm__inst_issued.avg.pct_of_peak_sustained_elapsed, sm__inst_issued.avg.pct_of_peak_sustained_active)
          about: Share of the issue slots that were used. Older versions of ncu count only active cycles.
        sm_busy:
          like: vector_utilization
          label: SM Busy
          value: >
            first(sm__instruction_throughput.avg.pct_of_peak_sustained_elapsed,
            sm__instruction_throughput.avg.pct_of_peak_sustained_active)
          about: The busiest of instruction issue and the arithmetic pipes. Older versions count only active cycles.

    - title: Busy Cycles by Pipe
      chart: peak
      sparse: true
      metrics:
        "{id}_pipe_active":
          like: vector_utilization
          label: "{label}"
          value: sm__pipe_{id}_cycles_active.avg.pct_of_peak_sustained_elapsed
          about: Share of the launch in which the pipe for {work} was busy.
          each:
            - {id: alu, label: ALU, work: integer and logic instructions}
            - {id: fma, label: FMA, work: FP32 arithmetic and integer multiplies}
            - {id: fmaheavy, label: FMA Heavy, work: "integer multiplies, one half of the FMA pipe,"}
            - {id: fp64, label: FP64, work: FP64 arithmetic}
            - {id: tensor, label: Tensor, work: matrix instructions}
            - {id: tma, label: TMA, work: bulk copies}

    - title: Instruction Rate by Pipe
      chart: peak
      sparse: true
      metrics:
        "{id}_pipe_rate":
          like: vector_utilization
          label: "{label}"
          value: sm__inst_executed_pipe_{id}.avg.pct_of_peak_sustained_active
          better: neither
          about: Instructions for {work}, against the most that their pipe takes while the SM has work.
          each:
            - {id: alu, label: ALU, work: integers and logic}
            - {id: fma, label: FMA, work: FP32 arithmetic and integer multiplies}
            - {id: fp16, label: FP16, work: FP16 arithmetic}
            - {id: fma_type_fp16, label: FMA (FP16), work: FP16 arithmetic on the FMA pipe}
            - {id: fp64, label: FP64, work: FP64 arithmetic}
            - {id: xu, label: XU, work: special functions and conversions}
            - {id: lsu, label: LSU, work: loads and stores}
            - {id: tex, label: TEX, work: textures and surfaces}
            - {id: tma, label: TMA, work: bulk copies}
            - {id: uniform, label: Uniform, work: values that a whole warp shares}
            - {id: adu, label: ADU, work: indexed constants and barriers}
            - {id: cbu, label: CBU, work: branches and reconvergence}

    - title: Tensor Pipes
      chart: peak
      sparse: true
      metrics:
        "tensor_{id}_active":
          like: vector_utilization
          label: Tensor ({name})
          value: sm__pipe_tensor_op_{id}_cycles_active.avg.pct_of_peak_sustained_active
          about: Share of an SM's active cycles in which its tensor cores ran {name} instructions.
          each: [{id: hmma, name: floating-point}, {id: imma, name: integer}, {id: dmma, name: FP64}]

    - title: Tensor Paths
      about: Reports count these from ncu 2025.1 on, or with the tensor roofline section.
      chart: peak
      sparse: true
      metrics:
        "tensor_{id}_rate":
          label: "{label}"
          count: ops_matrix_{id}
          per: seconds
          peak: peak_matrix_{id}
          unit: OP/s
          better: higher
          about: Tensor-core operations each second on {label} inputs, against the peak for dense matrices.
          each:
            - {id: fp16, label: FP16}
            - {id: bf16, label: BF16}
            - {id: tf32, label: TF32}
            - {id: fp64, label: FP64}
            - {id: fp8, label: FP8}
            - {id: fp6, label: FP6}
            - {id: fp4, label: FP4}
            - {id: int8, label: INT8}
            - {id: int4, label: INT4}
        "tensor_{id}_accumulate":
          label: FP16 into {name}
          count: tensor_fp16_to_{id}
          per: seconds
          unit: OP/s
          about: The part of the FP16 work that adds up its products in {name}.
          each: [{id: fp16, name: FP16}, {id: fp32, name: FP32}]
