panel:
  number: 21
  id: operators
  title: Operator Statistics
  about: The profiler's own totals for the whole capture, whatever is selected. They leave out communication.
  tables:
    - {title: Time by Operator Type, source: op_statistic}
