"""Lists the framework's operators that one call uses, and counts their FLOPs with torch's own formulas."""

from __future__ import annotations

from collections import Counter
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import flop_registry

_ALLOCATING = ("empty", "new_empty", "zeros", "new_zeros", "_unsafe_view", "_local_scalar_dense")
_PRECISIONS = {torch.float64: "fp64", torch.float32: "fp32", torch.float16: "fp16", torch.bfloat16: "bf16"}


class Census(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.operators: set[str] = set()
        self.flops: Counter[str] = Counter()  # by precision

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or every process would spend seconds importing the compiler

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if getattr(func, "namespace", None) != "aten":
            return result
        packet = func.overloadpacket
        if not func.is_view and not packet.__name__.startswith(_ALLOCATING):
            self.operators.add(packet.__name__)
        if packet.__name__ == "_scaled_dot_product_flash_attention_for_cpu":
            packet = torch.ops.aten._scaled_dot_product_flash_attention
        if packet in flop_registry:
            precision = _PRECISIONS.get(getattr(args[0], "dtype", torch.bool), "")
            self.flops[precision] += int(flop_registry[packet](*args, **(kwargs or {}), out_val=result))
        return result
