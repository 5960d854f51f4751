counters:
  - "{aiv_,}vec_{total,bankgroup,bank,resc,mte}_cflt_ratio"
  - "{aic_,aiv_,}{mac,vec,mte1,mte2,mte3}_wait_ratio"

panel:
  number: 19
  id: conflicts
  title: Conflicts and Waits
  about: What held up the pipes. Collect the ResourceConflictRatio group.
  tables:
    - title: Vector Conflicts
      chart: bars
      metrics:
        "{id}_conflict_pct":
          label: "{Label}"
          value: 100 * first(aiv_vec_{counter}_cflt_ratio, vec_{counter}_cflt_ratio) * vec_only
          weight: vec_weight
          unit: "%"
          better: lower
          akin: [lds_conflicts]
          about: Share of the core's time in which vector instructions were held up by {cause}.
          each:
            - {id: any, Label: All conflicts, counter: total, cause: a conflict of any kind}
            - {id: bank, Label: Bank, counter: bank, cause: operands in the same bank of the Unified Buffer}
            - {id: bank_group, Label: Bank group, counter: bankgroup, cause: strides that land in one group of banks}
            - {id: resource, Label: Execution unit, counter: resc, cause: a busy execution unit}
            - {id: transfer, Label: Transfers, counter: mte, cause: a transfer that used the same memory}

    - title: Waits
      chart: bars
      metrics:
        "{id}_wait_pct":
          label: "{Pipe}"
          value: 100 * first({counter}_wait_ratio, {plain}_wait_ratio) * {side}_only
          weight: "{side}_weight"
          unit: "%"
          better: lower
          about: Share of the core's time in which this pipe was blocked, waiting for another.
          each:
            - {id: cube, Pipe: Cube, side: aic, counter: aic_mac, plain: mac}
            - {id: vector, Pipe: Vector, side: vec, counter: aiv_vec, plain: vec}
            - {id: aic_mte1, Pipe: "MTE1, AI core", side: aic, counter: aic_mte1, plain: mte1}
            - {id: aic_mte2, Pipe: "MTE2, AI core", side: aic, counter: aic_mte2, plain: mte2}
            - {id: aic_mte3, Pipe: "MTE3, AI core", side: aic, counter: aic_mte3, plain: mte3}
            - {id: aiv_mte2, Pipe: "MTE2, vector core", side: aiv, counter: aiv_mte2, plain: aiv_mte2}
            - {id: aiv_mte3, Pipe: "MTE3, vector core", side: aiv, counter: aiv_mte3, plain: aiv_mte3}
