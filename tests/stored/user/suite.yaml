# Synthetic.
name: stored
max_cases: 100
defaults:
  sampling: {cache: cold}
  tags: nightly
cases:
  - op: index_select
    category: memory
    matrix:
      size: [{from: 1MiB, to: 2MiB, step: 1MiB}, 1GB]
    params: {dtype: float32}
    inputs: {distribution: uniform, low: -5, high: 5, seed: 0}
  - command: [./my_bench, "--n={n}"]
    format: google-benchmark
    matrix:
      n: {from: 256, to: 1024, factor: 2}
    requires: {vendor: nvidia}
    timeout: 120
