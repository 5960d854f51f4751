"""Operators made of matrix products. Only the products count as FLOPs: a bias, a scale or a softmax adds none."""

from collections.abc import Sequence
from math import prod

from .tensor import UNKNOWN, Dims, Tensor, Work, broadcast, is_complex, pipe_of, total_bytes


def matmul(
    a: Tensor, b: Tensor, *, bias: Tensor | None = None, scales: Sequence[Tensor] = (), out_dtype: str | None = None
) -> Work:
    """[..., m, k] times [..., k, n]. Batches broadcast, and either side may be a vector."""
    left, right = a.known_dims, b.known_dims
    if not left or not right:
        return UNKNOWN
    *left_batch, m, k = left if len(left) > 1 else (1, *left)
    *right_batch, right_k, n = right if len(right) > 1 else (*right, 1)
    batch = broadcast(tuple(left_batch), tuple(right_batch))
    if batch is None or k != right_k:
        return UNKNOWN
    out = Tensor((*batch, m, n), out_dtype or a.dtype)
    return _products(prod(batch) * m * n * k, a.dtype, total_bytes(a, b, bias, *scales, out))


def convolution(
    x: Tensor, weight: Tensor, out: Tensor, *, bias: Tensor | None = None, transposed: bool = False
) -> Work:
    """A direct convolution of [batch, channels, ...] in any number of dimensions.

    `weight` is [out channels, in channels / groups, ...], or [in channels, out channels / groups, ...] when transposed,
    so groups need no argument. The gradient of the input, and that of the weight, each cost the same again.
    """
    swept, filters = (x if transposed else out).known_dims, weight.known_dims
    if not swept or not filters or len(swept) != len(filters) or len(swept) < 3 or swept[1] != filters[0]:
        return UNKNOWN
    return _products(prod(swept) * prod(filters[1:]), x.dtype, total_bytes(x, weight, bias, out))


def convolution_output(
    x: Tensor,
    weight: Tensor,
    *,
    stride: Sequence[int] = (1,),
    padding: Sequence[int] = (0,),
    dilation: Sequence[int] = (1,),
    output_padding: Sequence[int] = (0,),
    groups: int = 1,
    transposed: bool = False,
) -> Tensor:
    """The result of a convolution, for sources that give no output shape. One value serves every dimension."""
    unknown = Tensor(None, x.dtype)
    dims, filters = x.known_dims, weight.known_dims
    if not dims or not filters or len(dims) != len(filters) or len(dims) < 3:
        return unknown
    rank = len(dims) - 2
    settings = [[*each] * rank if len(each) == 1 else each for each in (stride, padding, dilation, output_padding)]
    in_channels, out_channels = (filters[0], filters[1] * groups) if transposed else (filters[1] * groups, filters[0])
    if any(len(each) != rank for each in settings) or min(stride) < 1 or dims[1] != in_channels:
        return unknown
    sizes = []
    for size, taps, step, pad, gap, extra in zip(dims[2:], filters[2:], *settings, strict=True):
        span = gap * (taps - 1) + 1
        sizes.append((size - 1) * step - 2 * pad + span + extra if transposed else (size + 2 * pad - span) // step + 1)
    return Tensor((dims[0], out_channels, *sizes), x.dtype) if min(sizes) > 0 else unknown


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    mask: Tensor | None = None,
    causal: bool = False,
    backward: bool = False,
) -> Work:
    """Fused attention over [..., heads, length, width]. Key and value may have fewer heads than the query.

    `causal` counts only the pairs on or under the diagonal that starts at the first key. With fewer queries than
    keys, that is fewer than a diagonal ending at the last key gives: pass a one-token decoding step as not causal.
    The backward pass makes the scores again, so it has five products to the forward pass's two.
    """
    q, k, v = query.known_dims, key.known_dims, value.known_dims
    if not q or not k or not v or min(len(q), len(k)) < 2 or q[-1] != k[-1] or k[:-1] != v[:-1]:
        return UNKNOWN
    batch = _attention_batch(q[:-2], k[:-2])
    if batch is None:
        return UNKNOWN
    queries, keys, key_width, value_width = q[-2], k[-2], k[-1], v[-1]
    masked = min(queries, keys)
    pairs = masked * (masked + 1) // 2 + (queries - masked) * keys if causal else queries * keys
    per_pair = 3 * key_width + 2 * value_width if backward else key_width + value_width
    tensors = [query, key, value, Tensor((*batch, queries, value_width), query.dtype)]
    gradients = tensors if backward else []
    return _products(prod(batch) * pairs * per_pair, query.dtype, total_bytes(*tensors, *gradients, mask))


def _attention_batch(of_query: Dims, of_key: Dims) -> Dims | None:
    if of_query and of_key and of_key[-1] and of_query[-1] % of_key[-1] == 0:
        of_key = (*of_key[:-1], of_query[-1])
    return broadcast(of_query, of_key)


def _products(multiply_adds: int, dtype: str | None, moved: float | None) -> Work:
    return Work(multiply_adds * (8 if is_complex(dtype) else 2), moved, pipe_of("matrix", dtype))
