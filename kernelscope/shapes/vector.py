"""Operators that do a few operations on each element. An exponential or a division counts as one."""

from collections.abc import Sequence

from .tensor import DTYPE_BITS, UNKNOWN, Tensor, Work, broadcast, is_complex, pipe_of, total_bytes


def elementwise(inputs: Sequence[Tensor], *, flops_per_element: float | None = 1, out_dtype: str | None = None) -> Work:
    """Inputs broadcast, and each is read once however far it is stretched."""
    dims = broadcast(*(tensor.known_dims for tensor in inputs))
    if not inputs or dims is None:
        return UNKNOWN
    dtype = _promoted(inputs)
    out = Tensor(dims, out_dtype or dtype)
    return _per_element(Tensor(dims, dtype), flops_per_element, total_bytes(*inputs, out))


def reduction(
    x: Tensor, axes: Sequence[int] | None = None, *, flops_per_element: float | None = 1, out_dtype: str | None = None
) -> Work:
    """A sum, maximum or the like along `axes`; None means all of them."""
    dims = x.known_dims
    if dims is None:
        return UNKNOWN
    rank = max(len(dims), 1)
    if any(not -rank <= axis < rank for axis in axes or ()):
        return UNKNOWN
    reduced = range(rank) if axes is None else {axis % rank for axis in axes}
    out = Tensor(tuple(size for axis, size in enumerate(dims) if axis not in reduced), out_dtype or x.dtype)
    return _per_element(x, flops_per_element, total_bytes(x, out))


def normalization(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, *, centered: bool = True
) -> Work:
    """Layer, group or batch normalisation; RMS normalisation when not `centered`.

    Each element is squared, summed and scaled. Centring adds a sum and a subtraction; weight and bias one each.
    """
    flops = 3 + 2 * centered + (weight is not None) + (bias is not None)
    return _per_element(x, flops, total_bytes(x, weight, bias, x))


def softmax(x: Tensor, *, out_dtype: str | None = None) -> Work:
    """Five operations an element: maximum, subtraction, exponential, sum and division."""
    return _per_element(x, 5, total_bytes(x, Tensor(x.dims, out_dtype or x.dtype)))


def _per_element(x: Tensor, flops: float | None, moved: float | None) -> Work:
    elements = x.elements
    total = None if elements is None or flops is None else elements * flops * (2 if is_complex(x.dtype) else 1)
    return Work(total, moved, pipe_of("vector", x.dtype))


def _promoted(inputs: Sequence[Tensor]) -> str | None:
    """The highest kind of number wins, then a tensor over a scalar, then the wider type."""
    dtypes = [tensor.dtype or "" for tensor in inputs]
    if any(dtype not in DTYPE_BITS for dtype in dtypes):
        return None
    ranks = [(_kind(dtype), bool(tensor.dims), DTYPE_BITS[dtype]) for tensor, dtype in zip(inputs, dtypes, strict=True)]
    winners = {dtype for dtype, rank in zip(dtypes, ranks, strict=True) if rank == max(ranks)}
    return "fp32" if winners == {"fp16", "bf16"} else min(winners)


def _kind(dtype: str) -> int:
    return 0 if dtype == "bool" else 1 if "int" in dtype else 3 if is_complex(dtype) else 2
