counters:
  - SQC_DCACHE_{MISSES_DUPLICATE,ATOMIC}
  - SQC_DCACHE_REQ_READ_{1,2,4,8,16}
  - SQC_TC_{DATA_READ_REQ,DATA_WRITE_REQ,DATA_ATOMIC_REQ,STALL}

terms:
  scalar_cache_to_l2: SQC_TC_DATA_READ_REQ + SQC_TC_DATA_WRITE_REQ + SQC_TC_DATA_ATOMIC_REQ

panel:
  number: 14
  id: scalar_cache
  title: Scalar L1 Data Cache
  about: The cache for data that a whole wave shares, such as kernel arguments and constants.
  tables:
    - title: Scalar L1D Speed-of-Light
      metrics:
        scalar_cache_utilization:
          like: icache_utilization
          count: SQC_DCACHE_REQ
          about: Scalar cache lookups as a share of the one each cycle that it can serve.
        scalar_cache_ready_rate:
          like: icache_ready_rate
          count: SQC_DCACHE_HITS
          per: SQC_DCACHE_HITS + SQC_DCACHE_MISSES + SQC_DCACHE_MISSES_DUPLICATE
          about: Share of requests that found their line there. Waiting for a line already on its way counts as a miss.
        scalar_cache_l2_utilization:
          like: icache_l2_utilization
          label: sL1D-L2 BW Utilization
          count: scalar_cache_to_l2
          about: Scalar traffic to L2 as a share of what that link can carry.

    - title: Scalar L1D cache accesses
      metrics:
        scalar_cache_requests:
          like: icache_requests
          count: SQC_DCACHE_REQ
          about: Requests that waves sent to the scalar data cache.
        scalar_cache_hits: {like: icache_hits, count: SQC_DCACHE_HITS, about: Requests whose line was in the cache.}
        scalar_cache_misses:
          like: icache_misses
          count: SQC_DCACHE_MISSES
          about: Requests that were the first to miss on a line, and sent for it.
        scalar_cache_repeat_misses:
          like: icache_misses
          label: Misses- Duplicated
          count: SQC_DCACHE_MISSES_DUPLICATE
          about: Requests that waited for a line which another had already sent for.
        scalar_cache_ready_rate: Cache Hit Rate
        scalar_cache_reads:
          like: icache_requests
          label: Read Req (Total)
          count: >-
            SQC_DCACHE_REQ_READ_1 + SQC_DCACHE_REQ_READ_2 + SQC_DCACHE_REQ_READ_4 + SQC_DCACHE_REQ_READ_8
            + SQC_DCACHE_REQ_READ_16
          about: Scalar loads of any width.
        scalar_cache_atomics:
          like: icache_requests
          label: Atomic Req
          count: SQC_DCACHE_ATOMIC
          about: Scalar atomics, which compilers seldom emit.
        "scalar_cache_reads_{size}b":
          like: icache_requests
          label: Read Req ({words} DWord)
          count: SQC_DCACHE_REQ_READ_{words}
          about: Scalar loads of {size} bytes.
          each: [{words: 1, size: 4}, {words: 2, size: 8}, {words: 4, size: 16}, {words: 8, size: 32},
                 {words: 16, size: 64}]

    - title: Scalar L1D Cache - L2 Interface
      metrics:
        scalar_cache_l2_bandwidth:
          like: icache_l2_bandwidth
          label: sL1D-L2 BW
          count: 64 * scalar_cache_to_l2
          about: Bytes that passed between the scalar data cache and L2 each second.
        "scalar_cache_l2_{id}":
          like: icache_misses
          label: "{Name} Req"
          count: SQC_TC_DATA_{NAME}_REQ
          about: "{Name} requests that the scalar data cache passed on to L2."
          each:
            - {id: reads, Name: Read, NAME: READ}
            - {id: writes, Name: Write, NAME: WRITE}
            - {id: atomics, Name: Atomic, NAME: ATOMIC}
        scalar_cache_l2_stall:
          label: Stall Cycles
          count: SQC_TC_STALL
          unit: cycles
          better: lower
          about: Cycles in which a request from this cache was ready and L2 could not take it.
