# kernelscope bench examples/gemm_sweep.yaml -o runs/gemm --export gemm.csv
name: gemm
defaults:
  category: matrix
  params: {dtype: float32}
  sampling: {cache: warm, sample_s: 0.05}
cases:
  - op: matmul
    name: square
    matrix:
      n: {from: 64, to: 512, factor: 2}
  - op: matmul
    name: skinny
    tags: [decode]
    params: {n: 1024, k: 1024}
    matrix:
      m: [1, 8, 32]
  - op: matmul
    name: large
    requires: {vendor: [amd, nvidia, ascend]}
    params: {n: 8192, dtype: bfloat16}
