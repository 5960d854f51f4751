counters:
  - TCC_{BUSY,READ,WRITE,ATOMIC,PROBE,WRITEBACK}_sum
  - TCC_{STREAMING,BYPASS,IB,NC,UC,CC,RW}_REQ_sum
  - TCC_{READ,WRITE,ATOMIC}_SECTORS_sum
  - TCC_{NORMAL_WRITEBACK,ALL_TC_OP_WB_WRITEBACK,NORMAL_EVICT,ALL_TC_OP_INV_EVICT}_sum
  - TCC_{LATENCY_FIFO_FULL,SRC_FIFO_FULL,IB_STALL,TOO_MANY_EA_WRREQS_STALL}_sum
  - TCC_EA0_{ATOMIC,ATOMIC_LEVEL,RD_UNCACHED_32B,WR_UNCACHED_32B,WRREQ_STALL}_sum
  - TCC_EA0_{RDREQ,WRREQ,WRREQ_ATOMIC}_DRAM_sum
  - TCC_EA0_{RDREQ,WRREQ}_{IO,GMI,DRAM}_CREDIT_STALL_sum
  - TCC_EA0_{RDREQ,WRREQ_WRITE,WRREQ_ATOMIC}_{IO,GMI,DRAM}_32B_sum

# The two sides of a difference may come from different passes, so it can dip below zero.
terms:
  fabric_reads_elsewhere: max(0, TCC_EA0_RDREQ_sum - TCC_EA0_RDREQ_DRAM_sum)
  fabric_writes_elsewhere: max(0, TCC_EA0_WRREQ_sum - TCC_EA0_WRREQ_DRAM_sum)

panel:
  number: 17
  id: l2
  title: L2 Cache
  about: The cache that compute units share, and its traffic over the fabric to memory and to other devices.
  tables:
    - title: L2 Speed-of-Light
      chart: peak
      metrics:
        l2_utilization:
          label: Utilization
          count: TCC_BUSY_sum
          per: l2_channels * cycles
          peak: 100
          unit: "%"
          better: neither
          about: Share of cycles in which an L2 channel had a request to work on.
        l2_request_load:
          like: l2_utilization
          label: Peak Bandwidth
          count: TCC_REQ_sum
          per: seconds * clock_hz * l2_channels
          about: L2 requests as a share of one for each channel in each cycle of the full clock.
        l2_hit_rate:
          like: l1_hit_rate
          label: Hit Rate
          count: TCC_HIT_sum
          per: TCC_HIT_sum + TCC_MISS_sum
          about: Share of L2 requests served without going to memory.
        fabric_read_bandwidth:
          like: l1_bandwidth
          label: L2-Fabric Read BW
          count: fabric_read_bytes
          peak: peak_dram
          about: Bytes that L2 read each second from memory, the Infinity Cache or another device.
        fabric_write_bandwidth:
          like: fabric_read_bandwidth
          label: L2-Fabric Write and Atomic BW
          count: fabric_write_bytes
          about: Bytes that L2 wrote out each second. Writes still in L2 when a launch ends do not show.
        hbm_peak_bandwidth:
          label: HBM Bandwidth
          value: peak_dram
          unit: B/s
          better: neither
          about: The most that the device's memory can move each second, in theory. It is not a measurement.
        dram_utilization:
          like: l2_utilization
          label: HBM Utilization
          count: bytes_dram
          per: seconds * peak_dram
          better: higher
          about: Traffic beyond L2 as a share of the memory's theoretical peak. Infinity Cache hits count too.

    - title: L2-Fabric interface metrics
      metrics:
        fabric_read_bandwidth: Read BW
        hbm_read_share:
          label: HBM Read Traffic
          count: TCC_EA0_RDREQ_DRAM_sum
          per: TCC_EA0_RDREQ_sum
          unit: "%"
          better: higher
          about: Share of the reads leaving L2 that went to this device's own memory.
        remote_read_share:
          like: hbm_read_share
          label: Remote Read Traffic
          count: fabric_reads_elsewhere
          better: lower
          about: Share of the reads leaving L2 that went to the host or another device, which is much slower.
        uncached_read_share:
          like: remote_read_share
          label: Uncached Read Traffic
          count: TCC_EA0_RD_UNCACHED_32B_sum
          about: Reads of uncached memory against all reads leaving L2. Each 32 bytes counts, so it can pass 100%.
        fabric_write_bandwidth: Write and Atomic BW
        hbm_write_share:
          like: hbm_read_share
          label: HBM Write and Atomic Traffic
          count: TCC_EA0_WRREQ_DRAM_sum
          per: TCC_EA0_WRREQ_sum
          about: Share of the writes and atomics leaving L2 that went to this device's own memory.
        remote_write_share:
          like: hbm_write_share
          label: Remote Write and Atomic Traffic
          count: fabric_writes_elsewhere
          better: lower
          about: Share of the writes and atomics leaving L2 that went to the host or another device.
        fabric_atomic_share:
          like: remote_write_share
          label: Atomic Traffic
          count: TCC_EA0_ATOMIC_sum
          about: Share of the writes leaving L2 that were atomics it could not do itself, as on fine-grained memory.
        uncached_write_share:
          like: remote_write_share
          label: Uncached Write and Atomic Traffic
          count: TCC_EA0_WR_UNCACHED_32B_sum
          about: Writes to uncached memory against all writes leaving L2. Each 32 bytes counts, so it can pass 100%.
        "fabric_{key}_latency":
          label: "{name} Latency"
          count: TCC_EA0_{NAME}_LEVEL_sum
          per: TCC_EA0_{NAME}_sum
          unit: cycles
          better: lower
          about: How long {what}.
          each:
            - {key: read, name: Read, NAME: RDREQ, what: a read that missed L2 waited for its data}
            - {key: write, name: Write and Atomic, NAME: WRREQ, what: a write that left L2 waited to be acknowledged}
            - {key: atomic, name: Atomic, NAME: ATOMIC, what: an atomic that left L2 took to complete}
        fabric_read_stall:
          label: Read Stall
          count: >-
            TCC_EA0_RDREQ_IO_CREDIT_STALL_sum + TCC_EA0_RDREQ_GMI_CREDIT_STALL_sum + TCC_EA0_RDREQ_DRAM_CREDIT_STALL_sum
          per: TCC_BUSY_sum
          unit: "%"
          better: lower
          about: Share of L2's busy cycles in which the fabric would take no more reads.
          only: [gfx950]
        fabric_write_stall:
          like: fabric_read_stall
          label: Write Stall
          count: TCC_EA0_WRREQ_STALL_sum
          about: Share of L2's busy cycles in which the fabric would take no more writes or atomics.

    - title: L2 Cache Accesses
      metrics:
        l2_bandwidth:
          like: l1_bandwidth
          label: Bandwidth
          count: l2_line_size * TCC_REQ_sum
          peak: clock_hz * l2_channels * rate_l2
          about: Bytes looked up in L2 each second, counted in whole lines.
        "l2_{what}_bandwidth":
          like: l1_to_l2_bandwidth
          label: "{What} Bandwidth"
          count: 32 * TCC_{NAME}_SECTORS_sum
          about: Bytes that {what}s touched in L2 each second, counted in 32-byte sectors.
          only: [gfx950]
          each:
            - {what: read, What: Read, NAME: READ}
            - {what: write, What: Write, NAME: WRITE}
            - {what: atomic, What: Atomic, NAME: ATOMIC}
        "l2_{key}":
          like: l1_requests
          label: "{name}"
          count: TCC_{NAME}_sum
          about: L2 requests {which}.
          each:
            - {key: requests, name: Req, NAME: REQ, which: "from the vector, scalar and instruction caches together"}
            - {key: reads, name: Read Req, NAME: READ, which: that read data or instructions}
            - {key: writes, name: Write Req, NAME: WRITE, which: that wrote data}
            - {key: atomics, name: Atomic Req, NAME: ATOMIC, which: "for atomics, with or without a returned value"}
        "l2_{key}_requests":
          like: l1_requests
          label: "{name} Req"
          count: TCC_{NAME}_sum
          better: neither
          about: L2 requests {which}.
          each:
            - {key: streaming, name: Streaming, NAME: STREAMING_REQ, which: "marked non-temporal, to be evicted early"}
            - {key: bypass, name: Bypass, NAME: BYPASS_REQ, which: that went past the cache, only: gfx950}
            - {key: probe, name: Probe, NAME: PROBE, which: from outside that checked a line to keep it coherent}
            - {key: input_buffer, name: Input Buffer, NAME: IB_REQ, which: counted as they arrived, only: gfx950}
        l2_hit_rate: Cache Hit
        l2_hits:
          like: l1_hits
          label: Hits
          count: TCC_HIT_sum
          about: L2 requests that found their line, even one that was still on its way from memory.
        l2_misses:
          {like: l1_requests, label: Misses, count: TCC_MISS_sum, about: L2 requests that did not find their line.}
        "l2_lines_{key}":
          label: "{name}"
          count: TCC_{NAME}_sum
          unit: lines
          better: lower
          about: Lines that L2 {what}.
          each:
            - {key: written_back, name: Writeback, NAME: WRITEBACK, what: "wrote to memory, for any reason"}
            - {key: written_back_for_room, name: Writeback (Internal), NAME: NORMAL_WRITEBACK,
               what: "wrote to memory of its own accord, as when it needed room"}
            - {key: written_back_on_request, name: Writeback (vL1D Req), NAME: ALL_TC_OP_WB_WRITEBACK,
               what: "wrote to memory when told to, as by a fence"}
            - {key: evicted_for_room, name: Evict (Internal), NAME: NORMAL_EVICT, what: dropped to make room}
            - {key: evicted_on_request, name: Evict (vL1D Req), NAME: ALL_TC_OP_INV_EVICT,
               what: "dropped when told to, as by a fence"}
        "l2_{type}_requests":
          like: l2_probe_requests
          label: "{TYPE} Req"
          count: TCC_{TYPE}_REQ_sum
          about: L2 requests for memory mapped as {memory}.
          each:
            - {type: nc, TYPE: NC, memory: non-coherent}
            - {type: uc, TYPE: UC, memory: uncached}
            - {type: cc, TYPE: CC, memory: coherently cached}
            - {type: rw, TYPE: RW, memory: cached read-write}

    - title: L2 Cache Stalls
      metrics:
        "l2_stall_{key}":
          label: "{name}"
          count: TCC_{NAME}_sum
          unit: cycles
          better: lower
          about: Cycles, over all channels, in which {why}.
          only: [gfx950]
          each:
            - {key: latency_queue, name: Stalled on Latency FIFO, NAME: LATENCY_FIFO_FULL,
               why: L2's queue of requests in flight was full}
            - {key: write_queue, name: Stalled on Write Data FIFO, NAME: SRC_FIFO_FULL,
               why: L2's queue of data to be written was full}
            - {key: input, name: Input Buffer Stalled on L2, NAME: IB_STALL, why: arriving requests could not enter L2}

    - title: L2 - Fabric Interface stalls
      chart: bars
      metrics:
        "fabric_read_stall_{key}":
          like: fabric_read_stall
          label: Read - {link} Stall
          count: TCC_EA0_RDREQ_{NAME}_CREDIT_STALL_sum
          about: Share of L2's busy cycles in which a read waited for its turn at {target}.
          only: [gfx950]
          each: &links
            - {key: pcie, link: PCIe, mark: "", NAME: IO, target: the PCIe link}
            - {key: peer, link: Infinity Fabric, mark: ™, NAME: GMI, target: the links to other processors}
            - {key: hbm, link: HBM, mark: "", NAME: DRAM, target: this device's memory}
        "fabric_write_stall_{key}":
          like: fabric_read_stall
          label: Write - {link} Stall
          count: TCC_EA0_WRREQ_{NAME}_CREDIT_STALL_sum
          about: Share of L2's busy cycles in which a write waited for its turn at {target}.
          only: [gfx950]
          each: *links
        fabric_write_starvation:
          like: fabric_read_stall
          label: Write - Credit Starvation
          count: TCC_TOO_MANY_EA_WRREQS_STALL_sum
          about: Share of L2's busy cycles in which it had as many writes in flight as it can.

    - title: L2 - Fabric interface detailed metrics
      metrics:
        "fabric_{size}b_reads":
          like: l2_probe_requests
          label: Read ({size}B)
          count: "{formula}"
          about: Reads of {size} bytes that left L2.
          each:
            - {size: 32, formula: TCC_EA0_RDREQ_32B_sum}
            - {size: 64, formula: "max(0, fabric_reads_64b)"}
            - {size: 128, formula: fabric_reads_128b, only: gfx940 gfx941 gfx942 gfx950}
        fabric_uncached_reads:
          like: l1_requests
          label: Read (Uncached)
          count: TCC_EA0_RD_UNCACHED_32B_sum
          about: Reads of uncached memory that left L2, in pieces of 32 bytes.
        hbm_reads:
          like: l1_requests
          label: HBM Read
          count: TCC_EA0_RDREQ_DRAM_sum
          about: Reads of any size that L2 sent to this device's own memory.
        remote_reads:
          like: l1_requests
          label: Remote Read
          count: fabric_reads_elsewhere
          about: Reads of any size that L2 sent to the host or another device.
        "{key}_read_bandwidth":
          like: l1_to_l2_bandwidth
          label: Read Bandwidth - {link}{mark}
          count: 32 * TCC_EA0_RDREQ_{NAME}_32B_sum
          about: Bytes that L2 read each second from {target}.
          only: [gfx950]
          each: *links
        fabric_32b_writes:
          like: l2_probe_requests
          label: Write and Atomic (32B)
          count: max(0, TCC_EA0_WRREQ_sum - TCC_EA0_WRREQ_64B_sum)
          about: Writes and atomics of 32 bytes that left L2. Many of them point to partly written lines.
        fabric_uncached_writes:
          like: l1_requests
          label: Write and Atomic (Uncached)
          count: TCC_EA0_WR_UNCACHED_32B_sum
          about: Writes and atomics to uncached memory that left L2, in pieces of 32 bytes.
        fabric_64b_writes:
          like: l2_probe_requests
          label: Write and Atomic (64B)
          count: TCC_EA0_WRREQ_64B_sum
          about: Writes and atomics of 64 bytes that left L2.
        hbm_writes:
          like: l1_requests
          label: HBM Write and Atomic
          count: TCC_EA0_WRREQ_DRAM_sum
          about: Writes and atomics of any size that L2 sent to this device's own memory.
        remote_writes:
          like: l1_requests
          label: Remote Write and Atomic
          count: fabric_writes_elsewhere
          about: Writes and atomics of any size that L2 sent to the host or another device.
        "{key}_write_bandwidth":
          like: l1_to_l2_bandwidth
          label: Write Bandwidth - {link}{mark}
          count: 32 * TCC_EA0_WRREQ_WRITE_{NAME}_32B_sum
          about: Bytes that L2 wrote each second to {target}.
          only: [gfx950]
          each: *links
        fabric_atomics:
          like: l1_requests
          label: Atomic
          count: TCC_EA0_ATOMIC_sum
          about: Atomics that L2 could not do itself and sent on, as it must for fine-grained memory.
        hbm_atomics:
          like: l1_requests
          label: Atomic - HBM
          count: TCC_EA0_WRREQ_ATOMIC_DRAM_sum
          about: Atomics that L2 sent on to this device's own memory.
          only: [gfx950]
        "{key}_atomic_bandwidth":
          like: l1_to_l2_bandwidth
          label: Atomic Bandwidth - {link}{mark}
          count: 32 * TCC_EA0_WRREQ_ATOMIC_{NAME}_32B_sum
          about: Bytes of atomics that L2 sent each second to {target}.
          only: [gfx950]
          each: *links
