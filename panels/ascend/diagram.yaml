diagram:
  panel: memory
  about: MTE1, MTE2, MTE3 and FixPipe are the pipes that move data; their busy time includes waiting.
  boxes:
    cube:
      label: Cube
      column: 0
      rows: 3
      used: cube_side_used
      units: [Cube, Scalar]
      figures: {matrix_utilization: busy, cube_side_scalar_load: scalar busy}
    l0a: {label: L0A, detail: left operand, column: 1, used: cube_side_used}
    l0b: {label: L0B, detail: right operand, column: 1, row: 1, used: cube_side_used}
    l0c: {label: L0C, detail: accumulator, column: 1, row: 2, used: cube_side_used}
    l1: {label: L1, column: 2, rows: 2, used: cube_side_used}
    vector:
      label: Vector
      column: 0
      row: 3
      used: vector_side_used
      units: [Vector, Scalar]
      figures: {vector_utilization: busy, vector_side_scalar_load: scalar busy}
    ub: {label: UB, detail: Unified Buffer, column: 1, row: 3, used: vector_side_used}
    gm:
      label: Global memory
      detail: L2 and HBM
      column: 3
      rows: 4
      units: [GM]
      figures: {l2_hit_rate: L2 hit, gm_load: busy}
  links:
    - {between: [cube, l0a], read: {l0a_read_rate: per core}}
    - {between: [cube, l0b], read: {l0b_read_rate: per core}}
    - {between: [cube, l0c], read: {l0c_cube_read_rate: per core}, write: {l0c_cube_write_rate: per core}}
    - between: [vector, ub]
      read: {ub_vector_read_rate: per core}
      write: {ub_vector_write_rate: per core}
    - {between: [l0a, l1], units: [MTE1], read: {l0a_write_rate: per core, mte1_utilization: MTE1 busy}}
    - {between: [l0b, l1], units: [MTE1], read: {l0b_write_rate: per core, mte1_utilization: MTE1 busy}}
    - between: [l1, gm]
      units: [MTE2]
      read: {gm_to_l1_bytes: "", cube_side_mte2_load: MTE2 busy, aic_main_mem_read_rate: per core}
    - between: [l0c, gm]
      units: [FixPipe]
      write: {l0c_to_gm_bytes: "", fixpipe_utilization: FixPipe busy, aic_main_mem_write_rate: per core}
      not_on: [davinci-combined]
    - between: [ub, gm]
      units: [MTE2, MTE3]
      read: {gm_to_ub_bytes: "", vector_side_mte2_load: MTE2 busy, aiv_main_mem_read_rate: per core}
      write: {ub_to_gm_bytes: "", vector_side_mte3_load: MTE3 busy, aiv_main_mem_write_rate: per core}

terms:
  has_one_kind_of_core: known(vec_ratio) or known(total_cycles)

metrics:
  "{side}_side_used":
    label: Launches on the {side} side
    count: counted * first({only_if}, 0)
    per: launches
    unit: "%"
    better: neither
    about: Share of launches that ran on cores with a {side} unit.
    each: [{side: cube, only_if: aic_only}, {side: vector, only_if: vec_only}]
  "cube_side_{pipe}_load":
    like: scalar_utilization
    label: "{Pipe}, cube side"
    count: aic_{pipe}_busy * duration_ns
    about: Share of the chip's time in which {Pipe} was busy on the cores with a cube unit.
    each: [{pipe: scalar, Pipe: Scalar}, {pipe: mte2, Pipe: MTE2}]
  "vector_side_{pipe}_load":
    like: scalar_utilization
    label: "{Pipe}, vector side"
    count: (aic_{pipe}_busy if has_one_kind_of_core else aiv_{pipe}_busy) * duration_ns
    about: Share of the chip's time in which {Pipe} was busy on the cores with a vector unit.
    each: [{pipe: scalar, Pipe: Scalar}, {pipe: mte2, Pipe: MTE2}, {pipe: mte3, Pipe: MTE3}]
