"""A program whose work is known, for `doctor --self-test` to profile. Arguments: BYTES COPIES M N K GEMMS."""

import sys
from contextlib import suppress
from importlib import import_module

import torch


def main(size: int, copies: int, m: int, n: int, k: int, gemms: int) -> None:
    with suppress(ImportError):
        import_module("torch_npu")
    npu = getattr(torch, "npu", None)
    device = "cuda" if torch.cuda.is_available() else "npu" if npu and npu.is_available() else "cpu"
    dtype = torch.float32 if device == "cpu" else torch.float16

    # Operands come from the host's memory, so that the device runs no kernel but ours.
    def operand(*dims: int, dtype: torch.dtype) -> torch.Tensor:
        count = int(torch.Size(dims).numel())
        return torch.frombuffer(bytearray(count * dtype.itemsize), dtype=dtype).view(dims).to(device)

    source, a, b = operand(size // 4, dtype=torch.float32), operand(m, k, dtype=dtype), operand(k, n, dtype=dtype)
    target, product = torch.empty_like(source), torch.empty(m, n, dtype=dtype, device=device)
    for _ in range(copies):
        torch.neg(source, out=target)  # a plain copy is no kernel, and counters would not see it
    for _ in range(gemms):
        torch.mm(a, b, out=product)
    if device != "cpu":
        getattr(torch, device).synchronize()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
