counters:
  - TCC_{HIT,MISS,REQ,READ,WRITE,ATOMIC,BUBBLE,TOO_MANY_EA_WRREQS_STALL}
  - TCC_EA0_{RDREQ,WRREQ,ATOMIC}{,_LEVEL}
  - TCC_EA0_RDREQ_128B
  - TCC_EA0_{RDREQ,WRREQ}_{IO,GMI,DRAM}_CREDIT_STALL

panel:
  number: 18
  id: l2_channels
  title: L2 Cache (per Channel)
  about: Addresses are spread over L2's channels. A few busy channels among idle ones point to an unlucky stride.
  tables:
    - title: Aggregate Stats (All channels)
      metrics:
        all_channels_hit_rate:
          like: l2_hit_rate
          label: L2 Cache Hit Rate
          count: TCC_HIT[all]
          per: TCC_HIT[all] + TCC_MISS[all]
          about: Share of L2 requests served without going to memory, over the channels that the capture has.

    - title: L2 Cache Hit Rate (pct)
      instances: Channel
      metrics:
        channel_hit_rate:
          label: Hit Rate
          count: TCC_HIT[i]
          per: TCC_HIT[i] + TCC_MISS[i]
          unit: "%"
          better: higher
          about: Share of this channel's requests served without going to memory.

    - title: L2 Requests (per normUnit)
      instances: Channel
      metrics:
        channel_requests:
          label: Requests
          count: TCC_REQ[i]
          unit: requests
          better: lower
          about: Requests of every kind that this channel took.

    - title: L2 Requests (per normUnit)
      instances: Channel
      metrics:
        "channel_{what}s":
          like: channel_requests
          label: L2 {What}
          count: TCC_{NAME}[i]
          about: "{What} requests that this channel took."
          each:
            - {what: read, What: Read, NAME: READ}
            - {what: write, What: Write, NAME: WRITE}
            - {what: atomic, What: Atomic, NAME: ATOMIC}

    - title: L2-Fabric Requests (per normUnit)
      instances: Channel
      metrics:
        "channel_fabric_{what}s":
          like: channel_requests
          label: L2-Fabric {What}
          count: TCC_EA0_{NAME}[i]
          about: "{What} requests that this channel sent on to memory or another device."
          each:
            - {what: read, What: Read, NAME: RDREQ}
            - {what: write, What: Write and Atomic, NAME: WRREQ}
            - {what: atomic, What: Atomic, NAME: ATOMIC}

    - title: L2-Fabric Read Latency (Cycles)
      instances: Channel
      metrics:
        channel_read_latency:
          like: fabric_read_latency
          count: TCC_EA0_RDREQ_LEVEL[i]
          per: TCC_EA0_RDREQ[i]
          about: How long a read that missed this channel waited for its data.

    - title: L2-Fabric Write and Atomic Latency (Cycles)
      instances: Channel
      metrics:
        channel_write_latency:
          like: fabric_write_latency
          count: TCC_EA0_WRREQ_LEVEL[i]
          per: TCC_EA0_WRREQ[i]
          about: How long a write that left this channel waited to be acknowledged.

    - title: L2-Fabric Atomic Latency (Cycles)
      instances: Channel
      metrics:
        channel_atomic_latency:
          like: fabric_atomic_latency
          count: TCC_EA0_ATOMIC_LEVEL[i]
          per: TCC_EA0_ATOMIC[i]
          about: How long an atomic that left this channel took to complete.

    - title: L2-Fabric Read Stall (Cycles per normUnit)
      instances: Channel
      metrics:
        "channel_read_stall_{key}":
          label: "{link}"
          count: TCC_EA0_RDREQ_{NAME}_CREDIT_STALL[i]
          unit: cycles
          better: lower
          about: Cycles in which a read from this channel waited for its turn at {target}.
          each: &links
            - {key: pcie, link: PCIe, NAME: IO, target: the PCIe link}
            - {key: peer, link: Infinity Fabric, NAME: GMI, target: the links to other processors}
            - {key: hbm, link: HBM, NAME: DRAM, target: this device's memory}

    - title: L2-Fabric Write and Atomic Stall (Cycles per normUnit)
      instances: Channel
      metrics:
        "channel_write_stall_{key}":
          like: channel_read_stall_hbm
          label: "{link}"
          count: TCC_EA0_WRREQ_{NAME}_CREDIT_STALL[i]
          about: Cycles in which a write from this channel waited for its turn at {target}.
          each: *links
        channel_write_starvation:
          like: channel_read_stall_hbm
          label: Starvation
          count: TCC_TOO_MANY_EA_WRREQS_STALL[i]
          about: Cycles in which this channel had as many writes in flight as it can.

    - title: L2-Fabric (128B read requests per normUnit)
      number: 12
      instances: Channel
      metrics:
        "channel_{key}":
          like: channel_requests
          label: Read (128B)
          count: TCC_{NAME}[i]
          better: neither
          about: Reads of 128 bytes that this channel sent on to memory or another device.
          each:
            - {key: full_line_reads, NAME: BUBBLE, only: gfx906 gfx908 gfx90a gfx940 gfx941 gfx942}
            - {key: 128b_reads, NAME: EA0_RDREQ_128B, only: gfx950}  # where TCC_BUBBLE stays at 0
