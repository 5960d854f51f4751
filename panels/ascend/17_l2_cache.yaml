counters:
  - "{aic_,aiv_,}{write,r0_read,r1_read}_cache_{hit,miss_allocate}"
  - "l2_cache_{hit,victim}_ratio"

metrics:
  "l2_{port}_{what}":
    label: L2 {port} {what}
    count: >
      first(aic_{port}_cache_{counter} + aiv_{port}_cache_{counter},
            aic_{port}_cache_{counter}, aiv_{port}_cache_{counter}, {port}_cache_{counter})
    per: launches
    unit: requests
    better: neither
    about: L2 {what} of a launch on the {port} channel, over both kinds of core.
    each:
      - {port: r0_read, what: hits, counter: hit}
      - {port: r1_read, what: hits, counter: hit}
      - {port: write, what: hits, counter: hit}
      - {port: r0_read, what: misses, counter: miss_allocate}
      - {port: r1_read, what: misses, counter: miss_allocate}
      - {port: write, what: misses, counter: miss_allocate}

terms:
  read_hits: l2_r0_read_hits + l2_r1_read_hits
  reads: read_hits + l2_r0_read_misses + l2_r1_read_misses
  writes: l2_write_hits + l2_write_misses

panel:
  number: 17
  id: l2_cache
  title: L2 Cache
  about: On A2 and A3, collect the L2Cache group; on other chips, l2_cache. Repeats on the same tensors find L2 warm.
  tables:
    - title: Hit Rates
      chart: peak
      metrics:
        l2_hit_rate:
          label: Hit rate
          value: 100 * first((read_hits + l2_write_hits) / (reads + writes), l2_cache_hit_ratio)
          weight: first(reads + writes, duration_ns)
          peak: 100
          unit: "%"
          better: higher
          about: Share of L2 requests served without going to memory.
        l2_read_hit_rate:
          label: Read hit rate
          count: read_hits
          per: reads
          peak: 100
          unit: "%"
          better: higher
          about: Share of the cores' reads that found their data in L2.
        l2_write_hit_rate:
          like: l2_read_hit_rate
          label: Write hit rate
          count: l2_write_hits
          per: writes
          about: Share of the cores' writes whose line was in L2 already.

    - title: Requests
      metrics:
        l2_reads:
          label: Reads
          count: reads
          unit: requests
          better: lower
          about: Read requests that the cores sent to L2.
        l2_writes: {like: l2_reads, label: Writes, count: writes, about: Write requests that the cores sent to L2.}
        l2_victims:
          label: Evictions
          value: l2_cache_victim_ratio
          unit: lines/request
          better: lower
          about: Lines that L2 replaced for each request. It can pass 1.
