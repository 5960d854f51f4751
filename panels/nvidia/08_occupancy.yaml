counters:
  - sm__warps_active.avg.{pct_of_peak_sustained_active,per_cycle_active}
  - sm__maximum_warps_{per_active_cycle_pct,avg_per_active_cycle}
  - launch__occupancy_limit_{registers,shared_mem,warps,blocks,barriers}
  - launch__{occupancy_cluster_pct,occupancy_cluster_gpu_pct,cluster_max_active,cluster_max_potential_size}

panel:
  number: 8
  id: occupancy_limits
  title: Occupancy
  about: How many warps an SM held, and which resource kept it from holding more.
  tables:
    - title: Occupancy
      chart: peak
      metrics:
        occupancy:
          like: vector_utilization
          label: Achieved Occupancy
          value: sm__warps_active.avg.pct_of_peak_sustained_active
          about: Share of an SM's warp slots that were filled while it had work.
        theoretical_occupancy:
          like: occupancy
          label: Theoretical Occupancy
          value: sm__maximum_warps_per_active_cycle_pct
          about: The most that the block size, registers and shared memory allow.
        warps_per_sm:
          label: Achieved Active Warps Per SM
          value: sm__warps_active.avg.per_cycle_active
          peak: max_waves_per_cu
          unit: warps
          better: higher
          about: Warps on an SM while it had work, on average.
        theoretical_warps_per_sm:
          like: warps_per_sm
          label: Theoretical Active Warps per SM
          value: sm__maximum_warps_avg_per_active_cycle
          about: Warps of this kernel that fit on an SM.

    - title: Blocks That Fit on an SM
      about: The smallest of these is what limits occupancy.
      metrics:
        block_limit:
          label: Block Limit
          value: >
            min(block_limit_registers, block_limit_shared_mem, block_limit_warps, block_limit_blocks,
                first(block_limit_barriers, block_limit_blocks))
          unit: blocks
          better: higher
          about: Blocks that fit on an SM, all limits considered.
        "block_limit_{id}":
          like: block_limit
          label: Block Limit {name}
          value: launch__occupancy_limit_{id}
          about: Blocks that would fit on an SM if only its {what} counted.
          each:
            - {id: registers, name: Registers, what: registers}
            - {id: shared_mem, name: Shared Mem, what: shared memory}
            - {id: warps, name: Warps, what: warp slots}
            - {id: blocks, name: SM, what: block slots}
            - {id: barriers, name: Barriers, what: barriers}

    - title: Clusters
      metrics:
        "{id}":
          label: "{label}"
          value: launch__{raw}
          unit: "{unit}"
          better: higher
          about: "{about}"
          each:
            - {id: cluster_occupancy, label: Cluster Occupancy, raw: occupancy_cluster_pct, unit: "%",
               about: Share of the block slots that whole clusters can fill; 0 without clusters.}
            - {id: overall_occupancy, label: Overall GPU Occupancy, raw: occupancy_cluster_gpu_pct, unit: "%",
               about: Theoretical occupancy less what the placing of clusters loses; 0 without clusters.}
            - {id: max_active_clusters, label: Max Active Clusters, raw: cluster_max_active, unit: clusters,
               about: Clusters of this launch that fit on the GPU at once.}
            - {id: max_cluster_size, label: Max Cluster Size, raw: cluster_max_potential_size, unit: blocks,
               about: The largest cluster that this kernel could be launched with.}
