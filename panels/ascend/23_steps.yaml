panel:
  number: 23
  id: steps
  title: Step Breakdown
  about: The profiler's own split of each step into computing, communication and free time, whatever is selected.
  tables:
    - {title: Time by Step, source: step_trace}
