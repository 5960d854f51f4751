# Where panels 2, 3 and 15 to 18 differ from rocprofiler-compute 3.3 on purpose. amd_reference.py describes the keys.

- why: MI100 has no FP64 matrix instructions, so we give no peak for them.
  metrics: {"2.1": [MFMA FLOPs (F64)]}
  items: ["*mi100*"]
  stats: [Peak]

- why: >-
    The counters in the difference come from different passes. It is negative for some launches, which the reference
    averages in and we count as 0.
  metrics: {"17.6": [Read (64B), Write and Atomic (32B)]}
  items: [gemm-*-mi325x*]
  stats: [Avg]

- why: >-
    On gfx950 the reference divides the summed latency by waves, so a wave with two accesses shows twice the latency.
    We divide by accesses, as it does on the other architectures and in its memory chart.
  metrics: {"16.3": [L1 Access Latency]}
  items: [vcopy-mi350]
