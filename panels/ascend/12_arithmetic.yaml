counters:
  - "{aic_,}mac_{fp16,int8}_ratio"
  - "{aiv_,}vec_{fp32,fp16,int32,int16,misc}_ratio"
  - "{aic_,aiv_,}{cube,vector}_fops"
  - "aic_cube_{total,fp,int}_instr_number"

terms:
  mac_by_type: first(aic_mac_fp16_ratio + aic_mac_int8_ratio, mac_fp16_ratio + mac_int8_ratio)
  vec_by_type: >
    first(aiv_vec_fp32_ratio + aiv_vec_fp16_ratio + aiv_vec_int32_ratio + aiv_vec_misc_ratio,
          vec_fp32_ratio + vec_fp16_ratio + vec_int32_ratio + vec_misc_ratio)
  counted_cube_ops: first(aic_cube_fops, cube_fops) * aic_only

panel:
  number: 12
  id: arithmetic
  title: Arithmetic
  about: What the cube and vector units worked on. Collect the ArithmeticUtilization group.
  tables:
    - title: Time by Data Type
      chart: peak
      metrics:
        "{pipe}_{type}_pct":
          label: "{Pipe} {Type}"
          value: 100 * first({core}_{stem}_{type}_ratio, {stem}_{type}_ratio) * {side}_only
          weight: "{side}_weight"
          peak: 100
          unit: "%"
          better: neither
          about: Share of the core's time that the {pipe} unit spent on {Type} instructions.
          each:
            - {pipe: cube, Pipe: Cube, core: aic, side: aic, stem: mac, type: fp16, Type: FP16}
            - {pipe: cube, Pipe: Cube, core: aic, side: aic, stem: mac, type: int8, Type: INT8}
            - {pipe: vector, Pipe: Vector, core: aiv, side: vec, stem: vec, type: fp32, Type: FP32}
            - {pipe: vector, Pipe: Vector, core: aiv, side: vec, stem: vec, type: fp16, Type: FP16}
            - {pipe: vector, Pipe: Vector, core: aiv, side: vec, stem: vec, type: int32, Type: INT32}
            - {pipe: vector, Pipe: Vector, core: aiv, side: vec, stem: vec, type: int16, Type: INT16}
            - {pipe: vector, Pipe: Vector, core: aiv, side: vec, stem: vec, type: misc, Type: other}

    - title: Operations
      metrics:
        cube_operations:
          label: Cube operations
          count: counted_cube_ops
          unit: OP
          better: neither
          akin: [total_flops]
          about: Operations that the cube executed, padding included. The roofline uses the shapes' count instead.
        cube_operation_rate:
          like: cube_operations
          label: Cube operation rate
          per: seconds
          unit: OP/s
          better: higher
          about: Operations that the cube executed each second, padding included.
        cube_work_ratio:
          label: Executed over needed
          count: counted_cube_ops if counted_cube_ops > 0 else None
          per: work_flops
          unit: x
          better: lower
          about: The cube's operations over those that the shapes call for. Padding to whole tiles raises it.
        vector_lane_operations:
          like: cube_operations
          label: Vector lane operations
          count: first(aiv_vector_fops, vector_fops) * vec_only
          about: Vector instructions times their lanes. Fills and moves count too, so it is not a count of FLOPs.
        "cube_{kind}_instructions":
          label: Cube instructions, {Kind}
          count: aic_cube_{kind}_instr_number * aic_only
          unit: instr
          better: lower
          about: "Cube instructions over all cores, as `msprof op` counts them: {Kind}."
          each: [{kind: total, Kind: all}, {kind: fp, Kind: floating-point}, {kind: int, Kind: integer}]
