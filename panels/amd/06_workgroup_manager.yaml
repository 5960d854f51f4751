counters:
  - GRBM_SPI_BUSY
  - SQ_BUSY_CYCLES
  - SPI_CS{N,0,1,2,3}_{BUSY,WAVE,NUM_THREADGROUPS}
  - SPI_CS{0,1,2,3}_CRAWLER_STALL
  - SPI_CSQ_P{0,1,2,3}_OCCUPANCY
  - SPI_{CSC_WAVE_CNT_BUSY,VWC_CSC_WR,SWC_CSC_WR,VWC0_VDATA_VALID_WR,VWC1_VDATA_VALID_WR}
  - SPI_RA_REQ_NO_ALLOC{,_CSN}
  - SPI_RA_{RES,TMP,WVLIM}_STALL_CSN
  - SPI_RA_{WAVE_SIMD,VGPR_SIMD,SGPR_SIMD,LDS_CU,BAR_CU,TGLIM_CU}_FULL_CSN

terms:
  spi_cycles: GRBM_SPI_BUSY / xcds
  spi_pipe_busy_cycles: SPI_CSN_BUSY
  spi_workgroups: SPI_CSN_NUM_THREADGROUPS
  spi_waves: SPI_CSN_WAVE
  spi_vgpr_write_cycles: 4 * SPI_VWC_CSC_WR

architectures:
  gfx950:  # counts each scheduler pipe apart
    terms:
      spi_pipe_busy_cycles: SPI_CS0_BUSY + SPI_CS1_BUSY + SPI_CS2_BUSY + SPI_CS3_BUSY
      spi_workgroups: >-
        SPI_CS0_NUM_THREADGROUPS + SPI_CS1_NUM_THREADGROUPS + SPI_CS2_NUM_THREADGROUPS + SPI_CS3_NUM_THREADGROUPS
      spi_waves: SPI_CS0_WAVE + SPI_CS1_WAVE + SPI_CS2_WAVE + SPI_CS3_WAVE
      spi_vgpr_write_cycles: SPI_VWC0_VDATA_VALID_WR + SPI_VWC1_VDATA_VALID_WR

panel:
  number: 6
  id: workgroup_manager
  title: Workgroup Manager (SPI)
  about: How workgroups were placed on the compute units, and what kept more of them from fitting.
  tables:
    - title: Workgroup manager utilizations
      metrics:
        scheduler_pipe_waves:
          label: Schedule-Pipe Wave Occupancy
          count: SPI_CSQ_P0_OCCUPANCY + SPI_CSQ_P1_OCCUPANCY + SPI_CSQ_P2_OCCUPANCY + SPI_CSQ_P3_OCCUPANCY
          per: launches
          unit: waves
          better: neither
          only: [gfx950]
          about: The wave occupancy counters of the four scheduler pipes' queues, added up.
        gpu_utilization:
          label: Accelerator Utilization
          count: GRBM_GUI_ACTIVE
          per: GRBM_COUNT
          unit: "%"
          better: higher
          about: Share of the measured cycles in which any part of the GPU had work.
        scheduler_pipe_utilization:
          like: gpu_utilization
          label: Scheduler-Pipe Utilization
          count: spi_pipe_busy_cycles
          per: cycles * pipes * shader_engines
          better: neither
          about: Share of cycles in which the scheduler pipes had work. A launch uses one pipe of the four.
        scheduler_pipe_wave_utilization:
          like: scheduler_pipe_utilization
          label: Scheduler-Pipe Wave Utilization
          count: SPI_CSC_WAVE_CNT_BUSY
          only: [gfx950]
          about: Share of cycles in which the scheduler pipes had waves in flight.
        workgroup_manager_utilization:
          like: scheduler_pipe_utilization
          label: Workgroup Manager Utilization
          count: spi_cycles
          per: cycles
          about: Share of cycles in which a workgroup manager had work.
        shader_engine_utilization:
          like: gpu_utilization
          label: Shader Engine Utilization
          count: SQ_BUSY_CYCLES
          per: cycles * shader_engines
          about: Share of cycles in which a shader engine held a wave. Small grids and long tails lower it.
        simd_utilization:
          like: gpu_utilization
          label: SIMD Utilization
          count: SQ_BUSY_CU_CYCLES
          per: cu_cycles
          about: Share of cycles in which a compute unit's SIMDs held a wave, whether it ran or waited.
        dispatched_workgroups:
          label: Dispatched Workgroups
          count: spi_workgroups
          per: launches
          unit: workgroups
          better: neither
          about: Workgroups that the hardware started in a launch.
        dispatched_waves:
          like: dispatched_workgroups
          label: Dispatched Wavefronts
          count: spi_waves
          unit: waves
          about: Waves that the hardware started in a launch.
        vgpr_setup_cycles:
          label: VGPR Writes
          count: spi_vgpr_write_cycles
          per: spi_waves
          unit: cycles/wave
          better: lower
          about: Cycles spent filling a new wave's vector registers with its thread ids.
        sgpr_setup_cycles:
          like: vgpr_setup_cycles
          label: SGPR Writes
          count: SPI_SWC_CSC_WR
          about: Cycles spent filling a new wave's scalar registers with its pointers and workgroup id.

    - title: Workgroup Manager - Resource Allocation
      metrics:
        unscheduled_by_manager:
          label: Not-scheduled Rate (Workgroup Manager)
          count: SPI_RA_REQ_NO_ALLOC_CSN
          per: spi_cycles * shader_engines
          unit: "%"
          better: lower
          about: Share of scheduling cycles in which a workgroup waited on the workgroup manager itself.
        unscheduled_by_pipe:
          like: unscheduled_by_manager
          label: Not-scheduled Rate (Scheduler-Pipe)
          count: SPI_RA_REQ_NO_ALLOC
          about: Share of scheduling cycles in which a scheduler pipe asked for a place and got none.
        scheduler_queue_full:
          like: unscheduled_by_manager
          label: Scheduler-Pipe FIFO Full Rate
          count: SPI_CS0_CRAWLER_STALL + SPI_CS1_CRAWLER_STALL + SPI_CS2_CRAWLER_STALL + SPI_CS3_CRAWLER_STALL
          only: [gfx950]
          about: Share of scheduling cycles in which a pipe's queue of waves and events had no room.
        scheduler_stall:
          like: unscheduled_by_manager
          label: Scheduler-Pipe Stall Rate
          count: SPI_RA_RES_STALL_CSN
          about: Share of scheduling cycles in which no compute unit had room. The rows below say what ran out.
        scheduler_scratch_stall:
          like: unscheduled_by_manager
          label: Scratch Stall Rate
          count: SPI_RA_TMP_STALL_CSN
          about: Share of scheduling cycles in which a workgroup waited for scratch memory.
        "blocked_by_{id}":
          like: unscheduled_by_manager
          label: Insufficient SIMD {Name}
          count: SPI_RA_{NAME}_SIMD_FULL_CSN
          per: cu_cycles
          about: Share of SIMD cycles in which a waiting workgroup was turned away for lack of {what}.
          each:
            - {id: wave_slots, Name: Waveslots, NAME: WAVE, what: wave slots}
            - {id: vgprs, Name: VGPRs, NAME: VGPR, what: vector registers}
            - {id: sgprs, Name: SGPRs, NAME: SGPR, what: scalar registers}
        "blocked_by_{limit}":
          like: unscheduled_by_manager
          label: "{label}"
          count: 4 * SPI_RA_{NAME}_CSN  # the scheduler tries once in four cycles
          per: cu_cycles
          about: Share of compute unit cycles in which a waiting workgroup was turned away {why}.
          each:
            - {limit: lds, label: Insufficient CU LDS, NAME: LDS_CU_FULL, why: for lack of LDS}
            - {limit: barriers, label: Insufficient CU Barriers, NAME: BAR_CU_FULL, why: for lack of barriers}
            - {limit: workgroup_cap, label: Reached CU Workgroup Limit, NAME: TGLIM_CU_FULL, why: by a cap on them}
            - {limit: wave_cap, label: Reached CU Wavefront Limit, NAME: WVLIM_STALL, why: by a cap on waves}
