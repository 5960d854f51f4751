counters:
  - TCP_GATE_EN{1,2}_sum
  - TCP_TOTAL_{ACCESSES,READ,WRITE,ATOMIC_WITH_RET,ATOMIC_WITHOUT_RET,WRITEBACK_INVALIDATES}_sum
  - TCP_{PENDING,TCR_TCP,TCP_TA_ADDR,TCP_TA_DATA,LFIFO,RFIFO}_STALL_CYCLES_sum
  - TCP_{READ,WRITE,ATOMIC}_TAGCONFLICT_STALL_CYCLES_sum
  - TCP_{TCR_RDRET_STALL,TCP_LATENCY,TA_TCP_STATE_READ,CLIENT_UTCL1_INFLIGHT}_sum
  - TCP_TAGRAM{0,1,2,3}_REQ_sum
  - TCP_TCC_{READ,WRITE}_REQ_LATENCY_sum
  - TCP_TCC_{NC,UC,CC,RW}_{READ,WRITE,ATOMIC}_REQ_sum
  - TCP_UTCL1_{REQUEST,TRANSLATION_HIT,TRANSLATION_MISS,TRANSLATION_MISS_UNDER_MISS,PERMISSION_MISS}_sum
  - TCP_UTCL1_{SERIALIZATION_STALL,THRASHING_STALL,LFIFO_FULL}_sum
  - TCP_UTCL1_STALL_{INFLIGHT_MAX,MULTI_MISS,LFIFO_NO_RES,UTCL2_REQ_OUT_OF_CREDITS}_sum

terms:
  l1_lookups_served: max(0, TCP_TOTAL_CACHE_ACCESSES_sum - l1_to_l2_requests)

panel:
  number: 16
  id: vector_l1
  title: Vector L1 Data Cache
  about: The cache in each compute unit that every vector load, store and atomic goes through.
  tables:
    - title: vL1D Speed-of-Light
      chart: peak
      metrics:
        l1_hit_rate:
          label: Hit rate
          count: l1_lookups_served
          per: TCP_TOTAL_CACHE_ACCESSES_sum
          peak: 100
          unit: "%"
          better: higher
          about: Share of vector L1 lookups that sent no request to L2.
        l1_load:
          label: Bandwidth Utilization
          count: bytes_l1
          per: seconds * peak_l1
          peak: 100
          unit: "%"
          better: neither
          about: Lines looked up in the vector L1, as a share of what it can serve at the full clock.
        l1_utilization:
          like: l1_load
          label: Utilization
          count: TCP_GATE_EN2_sum
          per: TCP_GATE_EN1_sum
          about: Share of the vector L1's clocked cycles in which it had a request to work on.
        coalescing:
          like: l1_hit_rate
          label: Coalescing
          count: 16 * TA_TOTAL_WAVEFRONTS_sum  # at best, four of the 64 lanes share a request
          per: TCP_TOTAL_ACCESSES_sum
          about: >-
            Share of the best rate at which lanes merge into requests; 25% is a request a lane.
            Wide accesses read 25% even when they are contiguous.

    - title: vL1D cache stall metrics
      chart: bars
      metrics:
        "l1_stall_{key}":
          label: Stalled on {name}
          count: TCP_{NAME}_sum
          per: TCP_GATE_EN1_sum
          unit: "%"
          better: lower
          about: Share of the vector L1's clocked cycles in which {why}.
          each:
            - {key: l2_data, name: L2 Data, NAME: PENDING_STALL_CYCLES, why: it waited for a line on its way from L2}
            - {key: l2_request, name: L2 Req, NAME: TCR_TCP_STALL_CYCLES, why: the path to L2 would take no request}
            - {key: address, name: Address, NAME: TCP_TA_ADDR_STALL_CYCLES, why: it held up addresses, only: gfx950}
            - {key: data, name: Data, NAME: TCP_TA_DATA_STALL_CYCLES, why: it held up store data, only: gfx950}
            - {key: latency_queue, name: Latency FIFO, NAME: LFIFO_STALL_CYCLES,
               why: its queue of accesses in flight was full, only: gfx950}
            - {key: request_queue, name: Request FIFO, NAME: RFIFO_STALL_CYCLES,
               why: its queue of requests for L2 was full, only: gfx950}
            - {key: read_return, name: Read Return, NAME: TCR_RDRET_STALL,
               why: data coming back from L2 held it up, only: gfx950}
        "l1_stall_{what}_tags":
          like: l1_stall_l2_data
          label: Tag RAM Stall ({What})
          count: TCP_{NAME}_TAGCONFLICT_STALL_CYCLES_sum
          about: Share of the vector L1's clocked cycles lost to {what}s whose lines needed the same tag bank.
          each:
            - {what: read, What: Read, NAME: READ}
            - {what: write, What: Write, NAME: WRITE}
            - {what: atomic, What: Atomic, NAME: ATOMIC}

    - title: vL1D cache access metrics
      metrics:
        l1_requests:
          label: Total Req
          count: TCP_TOTAL_ACCESSES_sum
          unit: requests
          better: lower
          about: Requests that the address unit sent to the vector L1, after merging lanes.
        l1_reads:
          {like: l1_requests, label: Read Req, count: TCP_TOTAL_READ_sum, about: Vector L1 requests made by loads.}
        l1_writes:
          {like: l1_requests, label: Write Req, count: TCP_TOTAL_WRITE_sum, about: Vector L1 requests made by stores.}
        l1_atomics:
          like: l1_requests
          label: Atomic Req
          count: TCP_TOTAL_ATOMIC_WITH_RET_sum + TCP_TOTAL_ATOMIC_WITHOUT_RET_sum
          about: Vector L1 requests made by atomics, which it passes on to L2.
        l1_bandwidth:
          label: Cache BW
          count: bytes_l1
          per: seconds
          peak: cu_clocks_per_second * rate_l1
          unit: B/s
          better: higher
          about: Bytes looked up in the vector L1 each second, counted in whole lines.
        l1_hit_rate: Cache Hit Rate
        l1_lookups:
          like: l1_requests
          label: Cache Accesses
          count: TCP_TOTAL_CACHE_ACCESSES_sum
          about: Lines looked up in the vector L1. Scattered addresses need more of them for each instruction.
        l1_hits:
          like: l1_requests
          label: Cache Hits
          count: l1_lookups_served
          better: higher
          about: Vector L1 lookups that sent no request to L2.
        l1_invalidations:
          like: l1_requests
          label: Invalidations
          count: TCP_TOTAL_WRITEBACK_INVALIDATES_sum
          about: Times that a vector L1 was told to drop its contents, as a memory fence does.
        l1_to_l2_bandwidth:
          label: L1-L2 BW
          count: bytes_l2
          per: seconds
          unit: B/s
          better: neither
          about: Bytes that moved between the vector L1s and L2 each second, going by the size of each request.
        "l1_tag_bank_{n}_requests":
          like: l1_requests
          label: Tag RAM {n} Req
          count: TCP_TAGRAM{n}_REQ_sum
          better: neither
          about: Lookups in tag bank {n} of the vector L1. Uneven banks point to an unlucky stride.
          only: [gfx950]
          each: [{n: 0}, {n: 1}, {n: 2}, {n: 3}]
        "l1_to_l2_{what}_requests":
          like: l1_requests
          label: L1-L2 {What}
          count: "{formula}"
          about: Requests that the vector L1s sent to L2 for {cause}.
          each:
            - {what: read, What: Read, formula: l1_to_l2_reads, cause: loads that missed}
            - {what: write, What: Write, formula: TCP_TCC_WRITE_REQ_sum, cause: "stores, which always write through"}
            - {what: atomic, What: Atomic, formula: l1_to_l2_atomics, cause: atomics}
        l1_latency:
          label: L1 Access Latency
          count: TCP_TCP_LATENCY_sum
          per: TCP_TA_TCP_STATE_READ_sum
          unit: cycles
          better: lower
          about: How long a memory instruction spent in the vector L1, misses included.
        l2_read_latency:
          like: l1_latency
          label: L1-L2 Read Latency
          count: TCP_TCC_READ_REQ_LATENCY_sum
          per: l1_to_l2_reads + TCP_TCC_ATOMIC_WITH_RET_REQ_sum
          about: How long the vector L1 waited for L2 to answer a read, or an atomic that returns a value.
        l2_write_latency:
          like: l1_latency
          label: L1-L2 Write Latency
          count: TCP_TCC_WRITE_REQ_LATENCY_sum
          per: TCP_TCC_WRITE_REQ_sum + TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum
          about: How long the vector L1 waited for L2 to acknowledge a write, or an atomic that returns nothing.

    - title: L1D - L2 Transactions
      metrics:
        "l1_to_l2_{key}":
          label: "{TYPE} - {What}"
          count: TCP_TCC_{TYPE}_{NAME}_REQ_sum
          unit: requests
          better: neither
          about: "{What} requests from the vector L1s to L2 for memory mapped as {memory}."
          each:
            - {key: nc_reads, TYPE: NC, What: Read, NAME: READ, memory: non-coherent}
            - {key: uc_reads, TYPE: UC, What: Read, NAME: READ, memory: uncached}
            - {key: cc_reads, TYPE: CC, What: Read, NAME: READ, memory: coherently cached}
            - {key: rw_reads, TYPE: RW, What: Read, NAME: READ, memory: cached read-write}
            - {key: rw_writes, TYPE: RW, What: Write, NAME: WRITE, memory: cached read-write}
            - {key: nc_writes, TYPE: NC, What: Write, NAME: WRITE, memory: non-coherent}
            - {key: uc_writes, TYPE: UC, What: Write, NAME: WRITE, memory: uncached}
            - {key: cc_writes, TYPE: CC, What: Write, NAME: WRITE, memory: coherently cached}
            - {key: nc_atomics, TYPE: NC, What: Atomic, NAME: ATOMIC, memory: non-coherent}
            - {key: uc_atomics, TYPE: UC, What: Atomic, NAME: ATOMIC, memory: uncached}
            - {key: cc_atomics, TYPE: CC, What: Atomic, NAME: ATOMIC, memory: coherently cached}
            - {key: rw_atomics, TYPE: RW, What: Atomic, NAME: ATOMIC, memory: cached read-write}

    - title: L1 Unified Translation Cache (UTCL1)
      metrics:
        tlb_requests:
          like: l1_requests
          label: Req
          count: TCP_UTCL1_REQUEST_sum
          about: Virtual addresses that the vector L1 asked its TLB to translate.
        tlb_requests_in_flight:
          like: l1_requests
          label: Inflight Req
          count: TCP_CLIENT_UTCL1_INFLIGHT_sum
          about: Translations under way, added up over cycles. It grows with their number and with their delay.
          only: [gfx950]
        tlb_hit_rate:
          like: l1_hit_rate
          label: Hit Ratio
          count: TCP_UTCL1_TRANSLATION_HIT_sum
          per: TCP_UTCL1_REQUEST_sum
          about: Share of translations found in the TLB. Touching many pages at once lowers it.
        tlb_hits:
          like: l1_hits
          label: Hits
          count: TCP_UTCL1_TRANSLATION_HIT_sum
          about: Translations found in the TLB.
        "tlb_{key}":
          like: l1_requests
          label: "{name}"
          count: TCP_UTCL1_{NAME}_sum
          about: Translations that missed the TLB {how}.
          each:
            - {key: misses, name: Translation Misses, NAME: TRANSLATION_MISS, how: because the page was not in it}
            - {key: misses_under_miss, name: Misses under Translation Miss, NAME: TRANSLATION_MISS_UNDER_MISS,
               how: while an earlier miss was still open, only: gfx950}
            - {key: permission_misses, name: Permission Misses, NAME: PERMISSION_MISS,
               how: because its entry did not allow the access}

    - title: L1D Addr Translation Stalls
      metrics:
        "tlb_stall_{key}":
          label: "{name} Stall"
          count: TCP_UTCL1_{NAME}_sum
          unit: cycles
          better: lower
          about: Cycles in which address translation stopped because {why}.
          only: [gfx950]
          each:
            - {key: full, name: Cache Full, NAME: STALL_INFLIGHT_MAX, why: it had all the requests that it can hold}
            - {key: misses, name: Cache Miss, NAME: STALL_MULTI_MISS, why: several misses came at once}
            - {key: serial, name: Serialization, NAME: SERIALIZATION_STALL, why: requests had to go one at a time}
            - {key: thrashing, name: Thrashing, NAME: THRASHING_STALL, why: pages kept pushing each other out}
            - {key: latency_queue, name: Latency FIFO, NAME: LFIFO_FULL, why: its queue of waiting requests was full}
            - {key: not_resident, name: Resident Page Full, NAME: STALL_LFIFO_NO_RES,
               why: the oldest waiting request's entry had not arrived}
            - {key: next_level, name: UTCL2, NAME: STALL_UTCL2_REQ_OUT_OF_CREDITS,
               why: the second-level TLB would take no more requests}
