panel:
  number: 30
  id: raw_counters
  title: Other Counters
  about: What the capture holds and no panel uses. Any counter can also be named with -b.
  tables:
    - {title: Other Counters, source: counters}
