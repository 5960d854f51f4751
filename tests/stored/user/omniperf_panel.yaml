# Synthetic.
Panel Config:
  id: 9100
  title: Stored sheet
  data source:
    - metric_table:
        id: 9101
        title: Requests
        header: {metric: Metric, avg: Avg, max: Max, unit: Unit, tips: Tips}
        metric:
          Hits:
            avg: AVG((TCC_HIT_sum / $denom) if (TCC_MISS_sum != None) else None)
            max: MAX(TCC_HIT_sum / $denom)
            unit: (Req + $normUnit)
            tips: Requests that hit.
    - metric_table:
        id: 9102
        title: Channels
        header: {metric: Channel, expr: Expression}
        cli_style: simple_box
        metric:
          "::_1": {expr: "TO_INT(TCC_HIT[::_1])"}
          placeholder_range: {"::_1": 2}
    - raw_csv_table: {id: 9103, source: pmc_kernel_top.csv}
