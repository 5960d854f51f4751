panel:
  number: 21
  id: advice
  title: Nsight Compute's Advice
  about: The results of ncu's own rules, as the report or details page holds them.
  tables:
    - {title: Rule Results, source: rules}
