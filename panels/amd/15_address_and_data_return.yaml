counters:
  - TA_{TA_BUSY,ADDR_STALLED_BY_TC_CYCLES,DATA_STALLED_BY_TC_CYCLES,ADDR_STALLED_BY_TD_CYCLES}_sum
  - TA_TOTAL_WAVEFRONTS_sum
  - TA_{FLAT,BUFFER}{,_READ,_READ_LDS,_WRITE,_ATOMIC}_WAVEFRONTS_sum
  - TA_BUFFER_{TOTAL,COALESCED_READ,COALESCED_WRITE}_CYCLES_sum
  - TD_{TD_BUSY,TC_STALL,SPI_STALL}_sum
  - TD_{COALESCABLE,LOAD,STORE,ATOMIC,WRITE_ACKT}_WAVEFRONT_sum
  - SQ_VMEM_{TA_ADDR,TA_CMD,WR_TA_DATA}_FIFO_FULL

panel:
  number: 15
  id: address_and_data_return
  title: Address Processing Unit and Data Return Path (TA/TD)
  about: The units on either side of the vector L1. One turns lanes' addresses into requests, the other hands data back.
  tables:
    - title: Busy and stall metrics
      metrics:
        address_unit_busy:
          label: Address Processing Unit Busy
          count: TA_TA_BUSY_sum
          per: cu_cycles
          unit: "%"
          better: neither
          about: Share of cycles in which the address unit held a vector memory instruction.
        address_unit_address_stall:
          like: address_unit_busy
          label: Address Stall
          count: TA_ADDR_STALLED_BY_TC_CYCLES_sum
          better: lower
          about: Share of cycles in which the vector L1 would take no more addresses.
        address_unit_data_stall:
          like: address_unit_address_stall
          label: Data Stall
          count: TA_DATA_STALLED_BY_TC_CYCLES_sum
          about: Share of cycles in which the vector L1 would take no more data from stores and atomics.
        address_unit_return_stall:
          like: address_unit_address_stall
          label: Data-Processor → Address Stall
          count: TA_ADDR_STALLED_BY_TD_CYCLES_sum
          about: Share of cycles in which addresses waited because the data-return unit was behind.
        "address_unit_{what}_queue_full":
          label: Sequencer → TA {What} Stall
          count: SQ_VMEM_{NAME}_FIFO_FULL
          unit: cycles
          better: lower
          about: Cycles in which a memory instruction could not issue because the address unit's {what} queue was full.
          only: [gfx90a, gfx940, gfx941, gfx942, gfx950]
          each:
            - {what: address, What: Address, NAME: TA_ADDR}
            - {what: command, What: Command, NAME: TA_CMD}
            - {what: data, What: Data, NAME: WR_TA_DATA}

    - title: Instruction counts
      metrics:
        address_unit_instructions:
          label: Total Instructions
          count: TA_TOTAL_WAVEFRONTS_sum
          unit: instr
          better: lower
          about: Vector memory instructions of every kind. Wider loads and stores move the same bytes in fewer.
        "address_unit_global_{key}":
          like: address_unit_instructions
          label: Global/Generic {name}
          count: TA_FLAT_{NAME}_sum
          about: "{what} through a global or generic pointer."
          each: &kinds_of_access
            - {key: instructions, name: Instructions, NAME: WAVEFRONTS, what: "Loads, stores and atomics"}
            - {key: reads, name: Read Instructions, NAME: READ_WAVEFRONTS, what: Loads}
            - {key: reads_to_lds, name: Read Instructions for LDS, NAME: READ_LDS_WAVEFRONTS,
               what: Loads straight into the LDS, only: gfx950}
            - {key: writes, name: Write Instructions, NAME: WRITE_WAVEFRONTS, what: Stores}
            - {key: atomics, name: Atomic Instructions, NAME: ATOMIC_WAVEFRONTS, what: Atomics}
        "address_unit_buffer_{key}":
          like: address_unit_instructions
          label: Spill/Stack {name}
          count: TA_BUFFER_{NAME}_sum
          about: "{what} through a buffer descriptor. Spills can use these, but so do tuned kernels on purpose."
          each: *kinds_of_access

    - title: Spill and stack metrics
      metrics:
        buffer_cycles:
          label: Spill/Stack Total Cycles
          count: TA_BUFFER_TOTAL_CYCLES_sum
          unit: cycles
          better: lower
          about: Cycles that the address unit spent on buffer instructions.
        "buffer_coalesced_{what}_cycles":
          label: Spill/Stack Coalesced {What}
          count: TA_BUFFER_COALESCED_{NAME}_CYCLES_sum
          unit: cycles
          better: neither
          about: The part of the buffer cycles spent on {what}s whose lanes could be merged.
          each: [{what: read, What: Read, NAME: READ}, {what: write, What: Write, NAME: WRITE}]

    - title: Vector L1 data-return path or Texture Data (TD)
      metrics:
        data_return_busy:
          like: address_unit_busy
          label: Data-Return Busy
          count: TD_TD_BUSY_sum
          about: Share of cycles in which the data-return unit was handing data to waves, or waiting for it.
        data_return_cache_stall:
          like: address_unit_address_stall
          label: Cache RAM → Data-Return Stall
          count: TD_TC_STALL_sum
          about: Share of cycles in which the data-return unit waited for the vector L1. Misses raise it.
        data_return_launch_stall:
          like: address_unit_address_stall
          label: Workgroup manager → Data-Return Stall
          count: TD_SPI_STALL_sum
          about: Share of cycles in which returning data waited while new waves' registers were being set up.
        data_return_coalescable:
          label: Coalescable Instructions
          count: TD_COALESCABLE_WAVEFRONT_sum
          unit: instr
          better: higher
          about: Memory instructions whose lanes the address unit was able to merge.
        data_return_reads:
          like: address_unit_instructions
          label: Read Instructions
          # The LOAD counter takes in stores and atomics too.
          count: max(0, TD_LOAD_WAVEFRONT_sum - TD_STORE_WAVEFRONT_sum - TD_ATOMIC_WAVEFRONT_sum)
          about: Loads that passed through the data-return unit.
        "data_return_{key}":
          like: address_unit_instructions
          label: "{name} Instructions"
          count: TD_{NAME}_WAVEFRONT_sum
          about: "{what} that passed through the data-return unit."
          each:
            - {key: writes, name: Write, NAME: STORE, what: Stores}
            - {key: atomics, name: Atomic, NAME: ATOMIC, what: Atomics}
            - {key: write_acks, name: Write Ack, NAME: WRITE_ACKT, what: Acknowledgements of stores, only: gfx950}
