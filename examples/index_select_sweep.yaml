# kernelscope bench examples/index_select_sweep.yaml -o runs/gather --export gather.xlsx
# Small enough for a CPU. On an accelerator, add {from: 1GiB, to: 64GiB, step: 1GiB}: what cannot fit is skipped.
name: index_select
cases:
  - op: index_select
    category: memory
    matrix:
      size:
        - {from: 1MiB, to: 2MiB, step: 1MiB}
        - {from: 4MiB, to: 12MiB, step: 4MiB}
      dtype: [float32, bfloat16]
    inputs: {distribution: uniform, low: -5, high: 5, seed: 0}
    sampling: {sample_s: 0.05}
