counters:
  - "{aic_,aiv_,}{l0a,l0b,l0c}_{read,write}_bw{,_cube}"
  - "{aic_,aiv_,}ub_{read,write}_bw_{vector,scalar}"
  - "aiv_{gm_to_ub,ub_to_gm}_bw"

panel:
  number: 16
  id: buffers
  title: Core Buffers
  about: The average core's bandwidth at the buffers that a kernel manages. Collect Memory, MemoryL0 or MemoryUB.
  tables:
    - title: L1 and L0
      metrics:
        "{id}_rate":
          label: "{Label}"
          value: first({core}_{counter}, {counter}) * {side}_only
          weight: "{side}_weight"
          unit: B/s
          better: higher
          about: Bytes each second that one core {job}.
          each:
            - {id: l1_read, Label: L1 reads, core: aic, side: aic, counter: l1_read_bw, job: read from its L1 buffer}
            - {id: l1_write, Label: L1 writes, core: aic, side: aic, counter: l1_write_bw, job: wrote to its L1 buffer}
            - {id: l0a_read, Label: L0A reads, core: aic, side: aic, counter: l0a_read_bw, job: read of left operands}
            - {id: l0a_write, Label: L0A writes, core: aic, side: aic, counter: l0a_write_bw,
               job: staged of left operands}
            - {id: l0b_read, Label: L0B reads, core: aic, side: aic, counter: l0b_read_bw, job: read of right operands}
            - {id: l0b_write, Label: L0B writes, core: aic, side: aic, counter: l0b_write_bw,
               job: staged of right operands}
            - {id: l0c_cube_read, Label: L0C reads by the cube, core: aic, side: aic, counter: l0c_read_bw_cube,
               job: read from the accumulator to add to it}
            - {id: l0c_cube_write, Label: L0C writes by the cube, core: aic, side: aic, counter: l0c_write_bw_cube,
               job: wrote to the accumulator from the cube}
            - {id: l0c_vector_read, Label: L0C reads by the vector, core: aiv, side: vec, counter: l0c_read_bw,
               job: read from the accumulator into the vector unit}
            - {id: l0c_vector_write, Label: L0C writes by the vector, core: aiv, side: vec, counter: l0c_write_bw,
               job: wrote to the accumulator from the vector unit}

    - title: Unified Buffer
      metrics:
        "ub_{id}_rate":
          label: "{Label}"
          value: first(aiv_{counter}, {plain}) * vec_only
          weight: vec_weight
          unit: B/s
          better: higher
          akin: [shared_rate]
          about: Bytes each second that one core {job} its Unified Buffer.
          each:
            - {id: read, Label: Reads, counter: ub_read_bw, plain: ub_read_bw, job: read from}
            - {id: write, Label: Writes, counter: ub_write_bw, plain: ub_write_bw, job: wrote to}
            - {id: load, Label: Loads from GM, counter: gm_to_ub_bw, plain: aiv_gm_to_ub_bw, job: loaded into}
            - {id: store, Label: Stores to GM, counter: ub_to_gm_bw, plain: aiv_ub_to_gm_bw, job: stored from}
        "ub_{unit}_{way}_rate":
          like: ub_read_rate
          label: "{Way} by the {unit} unit"
          value: first(aiv_ub_{way}_bw_{unit}, ub_{way}_bw_{unit}) * vec_only
          about: The rate of one {unit} unit's {way}s at its core's Unified Buffer.
          each:
            - {unit: vector, way: read, Way: Reads}
            - {unit: vector, way: write, Way: Writes}
            - {unit: scalar, way: read, Way: Reads}
            - {unit: scalar, way: write, Way: Writes}
