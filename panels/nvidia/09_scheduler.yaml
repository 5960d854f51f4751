counters:
  - smsp__{warps_active,warps_eligible,issue_active}.avg.per_cycle_active
  - smsp__{issue_active,issue_inst0}.avg.pct_of_peak_sustained_active
  - smsp__average_{warp_latency_per_inst_issued,warps_active_per_inst_executed}.ratio
  - smsp__thread_inst_executed{,_pred_on}_per_inst_executed.ratio
  - >
    smsp__average_warps_issue_stalled_{barrier,branch_resolving,dispatch_stall,drain,gmma,imc_miss,lg_throttle,
    long_scoreboard,math_pipe_throttle,membar,mio_throttle,misc,no_instruction,not_selected,selected,short_scoreboard,
    sleeping,tex_throttle,wait}_per_issue_active.ratio

panel:
  number: 9
  id: scheduler
  title: Scheduler and Warp Stalls
  about: Whether the schedulers had a warp to issue, and what the warps waited for.
  tables:
    - title: Scheduler Statistics
      metrics:
        active_warps:
          label: Active Warps Per Scheduler
          value: smsp__warps_active.avg.per_cycle_active
          unit: warps
          better: higher
          about: Warps that a scheduler held, ready or not.
        eligible_warps:
          like: active_warps
          label: Eligible Warps Per Scheduler
          value: smsp__warps_eligible.avg.per_cycle_active
          about: Warps that were ready to issue in a cycle. Under one, issue slots go unused.
        issued_warps:
          like: active_warps
          label: Issued Warp Per Scheduler
          value: smsp__issue_active.avg.per_cycle_active
          peak: 1
          about: Warps that a scheduler issued in a cycle.
        some_eligible:
          like: vector_utilization
          label: One or More Eligible
          value: smsp__issue_active.avg.pct_of_peak_sustained_active
          about: Share of its active cycles in which a scheduler had a warp ready.
        no_eligible:
          like: some_eligible
          label: No Eligible
          value: smsp__issue_inst0.avg.pct_of_peak_sustained_active
          better: lower
          about: Share of its active cycles in which all of a scheduler's warps were waiting.

    - title: Warp State Statistics
      metrics:
        cycles_per_issue:
          label: Warp Cycles Per Issued Instruction
          value: smsp__average_warp_latency_per_inst_issued.ratio
          weight: smsp__inst_issued.sum
          unit: cycles/instr
          better: lower
          about: Cycles from one instruction of a warp to its next. The stall reasons add up to this.
        cycles_per_instruction:
          like: cycles_per_issue
          label: Warp Cycles Per Executed Instruction
          value: smsp__average_warps_active_per_inst_executed.ratio
          about: Cycles that a warp spent for each instruction that it completed.
        active_threads:
          label: Avg. Active Threads Per Warp
          value: smsp__thread_inst_executed_per_inst_executed.ratio
          weight: smsp__inst_executed.sum
          peak: 32
          unit: threads
          better: higher
          about: Threads that took part in an instruction. Divergence and partly filled warps lower it.
        unpredicated_threads:
          like: active_threads
          label: Avg. Not Predicated Off Threads Per Warp
          value: smsp__thread_inst_executed_pred_on_per_inst_executed.ratio
          about: Threads that took part in an instruction and were not masked by its predicate.

    - title: Warp Stalls
      about: Cycles that a warp spent in each state for each instruction that it issued.
      chart: bars
      sparse: true
      metrics:
        "stall_{id}":
          like: cycles_per_issue
          label: "{label}"
          value: smsp__average_warps_issue_stalled_{id}_per_issue_active.ratio
          about: Cycles for each instruction that a warp spent {doing}.
          each:
            - {id: long_scoreboard, label: Long Scoreboard, doing: waiting for data from global or local memory}
            - {id: short_scoreboard, label: Short Scoreboard, doing: waiting for shared memory or a special function}
            - {id: lg_throttle, label: LG Throttle, doing: behind a full queue of global and local accesses}
            - {id: mio_throttle, label: MIO Throttle, doing: behind a full queue of shared-memory and special work}
            - {id: tex_throttle, label: Tex Throttle, doing: behind a full texture queue}
            - {id: math_pipe_throttle, label: Math Pipe Throttle, doing: waiting for a busy arithmetic pipe}
            - {id: gmma, label: GMMA, doing: waiting for a warpgroup's matrix instructions}
            - {id: wait, label: Wait, doing: on the fixed latency of an earlier instruction}
            - {id: barrier, label: Barrier, doing: at a barrier that other warps had yet to reach}
            - {id: membar, label: Membar, doing: at a memory fence}
            - {id: branch_resolving, label: Branch Resolving, doing: waiting for the target of a branch}
            - {id: no_instruction, label: No Instruction, doing: waiting for its next instruction to be fetched}
            - {id: imc_miss, label: IMC Miss, doing: on a miss in the constant cache}
            - {id: dispatch_stall, label: Dispatch Stall, doing: held back by the dispatcher}
            - {id: drain, label: Drain, doing: waiting at its exit for stores to finish}
            - {id: sleeping, label: Sleeping, doing: asleep or yielding}
            - {id: misc, label: Misc, doing: waiting for reasons that the hardware does not name}
            - {id: not_selected, label: Not Selected, doing: ready while another warp was issued}
            - {id: selected, label: Selected, doing: "issuing, which is no stall"}
