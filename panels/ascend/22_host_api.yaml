panel:
  number: 22
  id: host_api
  title: Host API Statistics
  about: Time on the host, for the whole capture. Calls nest and overlap the kernels, so do not add these times up.
  tables:
    - {title: Host API Calls, source: api_statistic}
