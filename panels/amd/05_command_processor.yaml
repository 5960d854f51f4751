counters:
  - CPF_CPF_{STAT,TCIU}_{BUSY,IDLE,STALL}
  - CPC_CPC_{STAT,TCIU,UTCL2IU}_{BUSY,IDLE}
  - "{CPF_CMP,CPC}_UTCL1_STALL_ON_TRANSLATION"
  - CPC_{CPC_STAT_STALL,ME1_BUSY_FOR_PACKET_DECODE,ME1_DC0_SPI_BUSY}
  - CPC_{SYNC_FIFO_FULL,SYNC_WRREQ_FIFO_BUSY,CANE_STALL,CANE_BUSY,TG_SEND,GD_BUSY}

panel:
  number: 5
  id: command_processor
  title: Command Processor (CPC/CPF)
  about: The front end that reads launches from the queues. It matters when launches are short and many.
  tables:
    - title: Command processor fetcher (CPF)
      metrics:
        cpf_utilization:
          label: CPF Utilization
          count: CPF_CPF_STAT_BUSY
          per: CPF_CPF_STAT_BUSY + CPF_CPF_STAT_IDLE
          unit: "%"
          better: neither
          about: Share of cycles in which the fetcher, which reads commands from the queues, had work.
        cpf_stall:
          label: CPF Stall
          count: CPF_CPF_STAT_STALL
          per: CPF_CPF_STAT_BUSY
          unit: "%"
          better: lower
          about: Share of the fetcher's busy cycles in which it could not move on.
        cpf_l2_utilization:
          like: cpf_utilization
          label: CPF-L2 Utilization
          count: CPF_CPF_TCIU_BUSY
          per: CPF_CPF_TCIU_BUSY + CPF_CPF_TCIU_IDLE
          about: Share of cycles in which the fetcher's link to L2 was in use.
        cpf_l2_stall:
          like: cpf_stall
          label: CPF-L2 Stall
          count: CPF_CPF_TCIU_STALL
          per: CPF_CPF_TCIU_BUSY
          about: Share of that link's busy cycles in which it waited for L2.
        cpf_translation_stall:
          like: cpf_stall
          label: CPF-UTCL1 Stall
          count: CPF_CMP_UTCL1_STALL_ON_TRANSLATION
          about: Share of the fetcher's busy cycles spent waiting for an address to be translated.

    - title: Command processor packet processor (CPC)
      metrics:
        cpc_sync_queue_full:
          like: cpf_stall
          label: CPC SYNC FIFO Full Rate
          count: CPC_SYNC_FIFO_FULL
          per: CPC_SYNC_WRREQ_FIFO_BUSY
          only: [gfx950]
          about: Share of the synchronisation queue's busy cycles in which it had no room.
        cpc_cane_stall:
          like: cpf_stall
          label: CPC CANE Stall Rate
          count: CPC_CANE_STALL
          per: CPC_CANE_BUSY
          only: [gfx950]
          about: Share of the busy cycles of the packet processor's CANE bus in which that bus was held up.
        cpc_dispatcher_utilization:
          like: cpf_utilization
          label: CPC ADC Utilization
          count: CPC_TG_SEND
          per: CPC_GD_BUSY
          only: [gfx950]
          about: Share of the dispatcher's busy cycles in which it sent out a workgroup.
        cpc_utilization:
          like: cpf_utilization
          label: CPC Utilization
          count: CPC_CPC_STAT_BUSY
          per: CPC_CPC_STAT_BUSY + CPC_CPC_STAT_IDLE
          about: Share of cycles in which the packet processor, which turns commands into launches, had work.
        cpc_stall:
          like: cpf_stall
          label: CPC Stall Rate
          count: CPC_CPC_STAT_STALL
          per: CPC_CPC_STAT_BUSY
          about: Share of the packet processor's busy cycles in which it could not move on.
        cpc_decoding:
          like: cpf_utilization
          label: CPC Packet Decoding Utilization
          count: CPC_ME1_BUSY_FOR_PACKET_DECODE
          per: CPC_CPC_STAT_BUSY
          about: Share of the packet processor's busy cycles spent decoding commands.
        cpc_dispatching:
          like: cpc_decoding
          label: CPC-Workgroup Manager Utilization
          count: CPC_ME1_DC0_SPI_BUSY
          about: Share of the packet processor's busy cycles spent handing workgroups to the workgroup managers.
        cpc_l2_utilization:
          like: cpf_utilization
          label: CPC-L2 Utilization
          count: CPC_CPC_TCIU_BUSY
          per: CPC_CPC_TCIU_BUSY + CPC_CPC_TCIU_IDLE
          about: Share of cycles in which the packet processor's link to L2 was in use.
        cpc_translation_stall:
          like: cpc_stall
          label: CPC-UTCL1 Stall
          count: CPC_UTCL1_STALL_ON_TRANSLATION
          about: Share of the packet processor's busy cycles spent waiting for an address to be translated.
        cpc_translation_utilization:
          like: cpf_utilization
          label: CPC-UTCL2 Utilization
          count: CPC_CPC_UTCL2IU_BUSY
          per: CPC_CPC_UTCL2IU_BUSY + CPC_CPC_UTCL2IU_IDLE
          about: Share of cycles in which the packet processor was using the second-level translation cache.
