panel:
  number: 4
  id: roofline
  title: Roofline
  about: The work that was done, against the most that this device can do.
  tables:
    - title: Work
      sparse: true
      metrics:
        total_flops:
          label: FLOPs, all pipes
          count: flops
          unit: FLOP
          about: Floating-point operations on the vector and matrix pipes. A multiply-add counts as two.
        "{pipe}_{type}_ops":
          label: "{Pipe} {Type}"
          count: ops_{pipe}_{type}
          unit: "{unit}"
          about: Operations in {Type} on the {pipe} pipe.
          each: &work
            - {pipe: matrix, Pipe: Matrix, type: fp64, Type: FP64, unit: FLOP}
            - {pipe: matrix, Pipe: Matrix, type: fp32, Type: FP32, unit: FLOP}
            - {pipe: matrix, Pipe: Matrix, type: tf32, Type: TF32, unit: FLOP}
            - {pipe: matrix, Pipe: Matrix, type: fp16, Type: FP16, unit: FLOP}
            - {pipe: matrix, Pipe: Matrix, type: bf16, Type: BF16, unit: FLOP}
            - {pipe: matrix, Pipe: Matrix, type: fp8, Type: FP8, unit: FLOP}
            - {pipe: matrix, Pipe: Matrix, type: fp6, Type: FP6, unit: FLOP}
            - {pipe: matrix, Pipe: Matrix, type: fp4, Type: FP4, unit: FLOP}
            - {pipe: matrix, Pipe: Matrix, type: int8, Type: INT8, unit: OP}
            - {pipe: matrix, Pipe: Matrix, type: int4, Type: INT4, unit: OP}
            - {pipe: vector, Pipe: Vector, type: fp64, Type: FP64, unit: FLOP}
            - {pipe: vector, Pipe: Vector, type: fp32, Type: FP32, unit: FLOP}
            - {pipe: vector, Pipe: Vector, type: fp16, Type: FP16, unit: FLOP}
            - {pipe: vector, Pipe: Vector, type: bf16, Type: BF16, unit: FLOP}
            - {pipe: vector, Pipe: Vector, type: int64, Type: INT64, unit: OP}
            - {pipe: vector, Pipe: Vector, type: int32, Type: INT32, unit: OP}
        "{level}_traffic":
          label: "{Level} traffic"
          count: bytes_{level}
          unit: B
          better: lower
          about: Bytes read and written at {Level}. From shapes, it is the least that the operator must move.
          each: &levels
            - {level: dram, Level: DRAM}
            - {level: l2, Level: L2}
            - {level: l1, Level: L1}
            - {level: shared, Level: Shared memory}

    - title: Rates Against Roofs
      sparse: true
      chart: peak
      metrics:
        "{level}_rate":
          label: "{Level} bandwidth"
          count: bytes_{level}
          per: work_seconds
          peak: roof_{level}
          unit: B/s
          better: higher
          about: Bytes moved at {Level} each second, against its roof.
          each: *levels
        "{pipe}_{type}_rate":
          label: "{Pipe} {Type}"
          count: ops_{pipe}_{type}
          per: work_seconds
          peak: roof_{pipe}_{type}
          unit: "{unit}/s"
          better: higher
          about: "{Type} operations on the {pipe} pipe each second, against the roof for that precision."
          each: *work

    - title: Arithmetic Intensity
      sparse: true
      metrics:
        "{level}_intensity":
          label: "{Level} intensity"
          count: flops
          per: bytes_{level}
          unit: FLOP/B
          better: higher
          about: FLOPs for each byte moved at {Level}. The lower it is, the sooner that level's bandwidth is the limit.
          each: *levels

    - {title: Roofs, source: roofs}
