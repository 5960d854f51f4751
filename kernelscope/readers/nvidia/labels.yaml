# The labels of Nsight Compute's details page, by section, with the raw metric that each shows.
# Letter case is ignored. Any other label becomes the counter "Section: Label".
former_sections:
  GPU Speed Of Light: GPU Speed Of Light Throughput

sections:
  GPU Speed Of Light Throughput:
    Duration: gpu__time_duration.sum
    Compute (SM) Throughput: &sm sm__throughput.avg.pct_of_peak_sustained_elapsed
    Compute (SM) [%]: *sm
    SM [%]: *sm
    Memory Throughput: &memory gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed
    Memory [%]: *memory
    DRAM Throughput: &dram gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed
    SOL DRAM: *dram
    SOL FB: *dram
    L2 Cache Throughput: &l2 lts__throughput.avg.pct_of_peak_sustained_elapsed
    SOL L2 Cache: *l2
    SOL L2: *l2
    L1/TEX Cache Throughput: &l1 l1tex__throughput.avg.pct_of_peak_sustained_active
    SOL L1/TEX Cache: *l1
    SOL TEX: *l1
    Elapsed Cycles: gpc__cycles_elapsed.max
    SM Active Cycles: sm__cycles_active.avg
    SM Frequency: gpc__cycles_elapsed.avg.per_second
    DRAM Frequency: &dram_clock dram__cycles_elapsed.avg.per_second
    Memory Frequency: *dram_clock

  Compute Workload Analysis:
    Executed Ipc Active: sm__inst_executed.avg.per_cycle_active
    Executed Ipc Elapsed: sm__inst_executed.avg.per_cycle_elapsed
    Issued Ipc Active: sm__inst_issued.avg.per_cycle_active
    # Newer versions show these two over elapsed cycles, which labels.py tells from the values.
    Issue Slots Busy: sm__inst_issued.avg.pct_of_peak_sustained_active
    SM Busy: sm__instruction_throughput.avg.pct_of_peak_sustained_active

  Memory Workload Analysis:
    Memory Throughput: dram__bytes.sum.per_second
    L1/TEX Hit Rate: &l1_hits l1tex__t_sector_hit_rate.pct
    L1 Hit Rate: *l1_hits
    L2 Hit Rate: lts__t_sector_hit_rate.pct
    Mem Busy: gpu__compute_memory_access_throughput.avg.pct_of_peak_sustained_elapsed
    Max Bandwidth: gpu__compute_memory_request_throughput.avg.pct_of_peak_sustained_elapsed
    Mem Pipes Busy: sm__memory_throughput.avg.pct_of_peak_sustained_elapsed
    L2 Compression Input Sectors: lrc__ilc_input_sectors.sum
    L2 Compression Ratio: lts__average_gcomp_output_sector_compression_achieved_rate.ratio
    L2 Compression Success Rate: lts__average_gcomp_input_sector_success_rate.pct
    L2 Persisting Size: launch__persisting_l2_cache_size
    L2 Sector Promotion Misses: derived__lts__t_sectors_lookup_miss_data_promoted_pct
    Local Memory Spilling Requests: derived__local_spilling_requests
    Local Memory Spilling Request Overhead: derived__local_spilling_requests_pct
    Shared Memory Spilling Requests: derived__shared_spilling_requests
    Shared Memory Spilling Request Overhead: derived__shared_spilling_requests_pct

  GPU and Memory Workload Distribution:
    Average DRAM Active Cycles: dram__cycles_active.avg
    Average L1 Active Cycles: l1tex__cycles_active.avg
    Average L2 Active Cycles: lts__cycles_active.avg
    Average SM Active Cycles: sm__cycles_active.avg
    Average SMSP Active Cycles: smsp__cycles_active.avg
    Total DRAM Elapsed Cycles: dram__cycles_elapsed.sum
    Total L1 Elapsed Cycles: l1tex__cycles_elapsed.sum
    Total L2 Elapsed Cycles: lts__cycles_elapsed.sum
    Total SM Elapsed Cycles: sm__cycles_elapsed.sum
    Total SMSP Elapsed Cycles: smsp__cycles_elapsed.sum

  Instruction Statistics:
    Executed Instructions: smsp__inst_executed.sum
    Issued Instructions: smsp__inst_issued.sum
    Avg. Executed Instructions Per Scheduler: smsp__inst_executed.avg
    Avg. Issued Instructions Per Scheduler: smsp__inst_issued.avg
    Local Memory Spilling Requests: derived__local_spilling_requests
    Shared Memory Spilling Requests: derived__shared_spilling_requests

  Launch Statistics:
    "# SMs": launch__sm_count
    "# TPCs": launch__tpc_count
    Block Size: launch__block_size
    Grid Size: launch__grid_size
    Threads: launch__thread_count
    Registers Per Thread: launch__registers_per_thread
    Waves Per SM: launch__waves_per_multiprocessor
    Static Shared Memory Per Block: launch__shared_mem_per_block_static
    Dynamic Shared Memory Per Block: launch__shared_mem_per_block_dynamic
    Driver Shared Memory Per Block: launch__shared_mem_per_block_driver
    Shared Memory Configuration Size: launch__shared_mem_config_size
    Stack Size: launch__stack_size
    Cluster Size: launch__cluster_size
    Preferred Cluster Size: launch__preferred_cluster_size
    Cluster Scheduling Policy: launch__cluster_scheduling_policy
    Function Cache Configuration: launch__func_cache_config
    Enabled TPC IDs: launch__tpc_enabled
    Uses Green Context: launch__uses_green_context

  Occupancy:
    Theoretical Occupancy: sm__maximum_warps_per_active_cycle_pct
    Achieved Occupancy: sm__warps_active.avg.pct_of_peak_sustained_active
    Theoretical Active Warps per SM: sm__maximum_warps_avg_per_active_cycle
    Achieved Active Warps Per SM: sm__warps_active.avg.per_cycle_active
    Block Limit Barriers: launch__occupancy_limit_barriers
    Block Limit Registers: launch__occupancy_limit_registers
    Block Limit Shared Mem: launch__occupancy_limit_shared_mem
    Block Limit SM: launch__occupancy_limit_blocks
    Block Limit Warps: launch__occupancy_limit_warps
    Cluster Occupancy: launch__occupancy_cluster_pct
    Overall GPU Occupancy: launch__occupancy_cluster_gpu_pct
    Max Active Clusters: launch__cluster_max_active
    Max Cluster Size: launch__cluster_max_potential_size

  PM Sampling:
    "# Pass Groups": profiler__pmsampler_pass_groups
    Dropped Samples: profiler__pmsampler_dropped_samples
    Maximum Buffer Size: profiler__pmsampler_buffer_size_bytes

  Scheduler Statistics:
    Active Warps Per Scheduler: smsp__warps_active.avg.per_cycle_active
    Eligible Warps Per Scheduler: smsp__warps_eligible.avg.per_cycle_active
    Issued Warp Per Scheduler: smsp__issue_active.avg.per_cycle_active
    One or More Eligible: smsp__issue_active.avg.pct_of_peak_sustained_active
    No Eligible: smsp__issue_inst0.avg.pct_of_peak_sustained_active

  Source Counters:
    Avg. Divergent Branches: smsp__sass_branch_targets_threads_divergent.avg
    Branch Efficiency: smsp__sass_average_branch_targets_threads_uniform.pct
    Branch Instructions: smsp__inst_executed_op_branch.sum
    Branch Instructions Ratio: derived__smsp__inst_executed_op_branch_pct

  Warp State Statistics:
    Warp Cycles Per Issued Instruction: smsp__average_warp_latency_per_inst_issued.ratio
    Warp Cycles Per Executed Instruction: smsp__average_warps_active_per_inst_executed.ratio
    Avg. Active Threads Per Warp: smsp__thread_inst_executed_per_inst_executed.ratio
    Avg. Not Predicated Off Threads Per Warp: smsp__thread_inst_executed_pred_on_per_inst_executed.ratio
