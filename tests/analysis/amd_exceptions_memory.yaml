# Where panels 2, 3 and 15 to 18 differ from rocprofiler-compute 3.3 on purpose. amd_reference.py describes the keys.

- why: MI100 has no FP64 matrix instructions, so we give no peak for them.
  metrics: {"2.1": [MFMA FLOPs (F64)]}
  items: ["*mi100*"]
  stats: [Peak]
