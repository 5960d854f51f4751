# Synthetic.
"gemm*": 60%
"re:^copy": 2us
