"""The torch call behind each built-in operator. It takes the job's inputs, then its output if it has one."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch.nn import functional

CALLS: dict[str, Callable[..., torch.Tensor]] = {
    "matmul": lambda a, b, out: torch.mm(a, b, out=out),
    # The 8-bit kernels want their second operand in column order.
    "int8_matmul": lambda a, b, out: torch._int_mm(a, b.t(), out=out),
    "fp8_matmul": lambda a, b, scale: torch._scaled_mm(a, b.t(), scale, scale, out_dtype=torch.bfloat16),
    "add": lambda a, b, out: torch.add(a, b, out=out),
    "mul": lambda a, b, out: torch.mul(a, b, out=out),
    "relu": lambda x, out: torch.clamp_min(x, 0, out=out),
    "gelu": lambda x, out: torch.ops.aten.gelu.out(x, out=out),
    "silu": lambda x, out: torch.ops.aten.silu.out(x, out=out),
    "batched_matmul": lambda a, b, out: torch.bmm(a, b, out=out),
    "copy": lambda x, out: out.copy_(x),
    "fill": lambda out: out.fill_(1),
    "negate": lambda out: out.neg_(),
    "sum": lambda x, out: torch.sum(x, dim=tuple(range(x.dim())), out=out),
    "softmax": lambda x, out: torch.softmax(x, -1, out=out),
    "index_select": lambda table, rows, out: torch.index_select(table, 0, rows, out=out),
    # These have no kernel that writes to a given tensor.
    "layer_norm": lambda x, weight, bias: functional.layer_norm(x, weight.shape, weight, bias),
    "rms_norm": lambda x, weight: functional.rms_norm(x, weight.shape, weight),
    "convolution": functional.conv2d,
    "attention": functional.scaled_dot_product_attention,
}
