panel:
  number: 0
  id: top_kernels
  title: Top Kernels
  about: Where the time went.
  tables:
    - {title: Top Kernels, source: kernels}
    - {title: Launches, source: launches}
