counters:
  - SQC_{ICACHE_MISSES_DUPLICATE,TC_INST_REQ}

terms:
  scalar_cache_clocks: seconds * clock_hz * scalar_caches  # there are as many instruction caches as scalar ones

panel:
  number: 13
  id: instruction_cache
  title: Instruction Cache
  about: The cache that feeds code to neighbouring compute units. Heavily unrolled kernels can outgrow it.
  tables:
    - title: L1I Speed-of-Light
      metrics:
        icache_utilization:
          label: Bandwidth Utilization
          count: SQC_ICACHE_REQ
          per: scalar_cache_clocks
          unit: "%"
          better: neither
          about: Instruction cache lookups as a share of the one each cycle that it can serve.
        icache_ready_rate:
          label: Cache Hit Rate
          count: SQC_ICACHE_HITS
          per: SQC_ICACHE_HITS + SQC_ICACHE_MISSES + SQC_ICACHE_MISSES_DUPLICATE
          unit: "%"
          better: higher
          about: Share of fetches that found their line there. Waiting for a line already on its way counts as a miss.
        icache_l2_utilization:
          like: icache_utilization
          label: L1I-L2 Bandwidth Utilization
          count: SQC_TC_INST_REQ
          per: 2 * scalar_cache_clocks
          better: lower
          about: Code read from L2 as a share of what that link can carry.

    - title: L1I cache accesses
      metrics:
        icache_requests:
          label: Req
          count: SQC_ICACHE_REQ
          unit: requests
          better: neither
          about: Fetches that waves sent to the instruction cache.
        icache_hits:
          like: icache_requests
          label: Hits
          count: SQC_ICACHE_HITS
          about: Fetches whose line was in the cache.
        icache_misses:
          like: icache_requests
          label: Misses - Non Duplicated
          count: SQC_ICACHE_MISSES
          better: lower
          about: Fetches that were the first to miss on a line, and sent for it.
        icache_repeat_misses:
          like: icache_misses
          label: Misses - Duplicated
          count: SQC_ICACHE_MISSES_DUPLICATE
          about: Fetches that waited for a line which another had already sent for.
        icache_ready_rate: Cache Hit Rate
        fetch_latency: Instruction Fetch Latency

    - title: L1I <-> L2 interface
      metrics:
        icache_l2_bandwidth:
          label: L1I-L2 Bandwidth
          count: 64 * SQC_TC_INST_REQ
          per: seconds
          unit: B/s
          better: lower
          about: Bytes of code read from L2 each second.
