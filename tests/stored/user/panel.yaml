# Synthetic.
vendor: amd
counters: ["STORED_{READS,WRITES}"]
terms:
  stored_lookups: TCC_HIT_sum + TCC_MISS_sum
thresholds:
  stored_many: 2e1
panel:
  number: 90
  id: stored
  title: Stored panel
  tables:
    - title: L2
      chart: bars
      metrics:
        stored_miss_rate: &rate
          label: Miss rate
          count: TCC_MISS_sum
          per: stored_lookups
          unit: "%"
          better: lower
        stored_hit_rate: {<<: *rate, label: Hit rate, count: TCC_HIT_sum, better: higher}
        stored_again: {like: stored_miss_rate, label: Again}
        "stored_{id}":
          count: "max({counter}, 0) if 0 < duration_ns < 1e9 else None"
          unit: requests
          each: [{id: hits, counter: TCC_HIT_sum}, {id: misses, counter: TCC_MISS_sum}]
        l2_hit_rate: Built-in hit rate
findings:
  stored_misses:
    when: stored_miss_rate > stored_many
    text: "{stored_miss_rate} of L2 requests miss."
    advice: Tile the loop.
