"""The work of aten's other operators. Numbers are positions in an operator's schema."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from ... import shapes
from ...shapes import UNKNOWN, Tensor, Work
from ...shapes.tensor import total_bytes
from .arguments import Arguments, NotRecordedError

Formula = Callable[[Arguments], Work]

# Names by (inputs, operations an element). A tensor after the inputs is `out=`, which is not read.
_ELEMENTWISE = {
    (1, 1): "abs neg exp exp2 expm1 log log2 log10 log1p sqrt rsqrt reciprocal sin cos tan tanh erf floor ceil round "
    "trunc sign sgn relu bitwise_not nan_to_num square",
    (1, 2): "leaky_relu hardtanh",
    (1, 3): "sigmoid logit elu softplus hardsigmoid",
    (1, 4): "silu hardswish",
    (1, 5): "gelu mish",
    (2, 1): "add sub rsub mul div pow remainder fmod floor_divide maximum minimum clamp_min clamp_max bitwise_and "
    "bitwise_or bitwise_xor threshold_backward",
    (2, 3): "sigmoid_backward tanh_backward logit_backward",
    (2, 8): "gelu_backward silu_backward",
    (3, 1): "where masked_fill",
    (3, 2): "clamp",
    (3, 3): "addcmul addcdiv lerp",
}
_PREDICATES = {1: "isnan isinf logical_not", 2: "eq ne lt le gt ge logical_and logical_or logical_xor"}
_ARITHMETIC = {name: counts for counts, names in _ELEMENTWISE.items() for name in names.split()}


def _without_repeats(work: Work, args: Arguments, positions: Iterable[int]) -> Work:
    return work if work.bytes is None else replace(work, bytes=work.bytes - sum(map(args.repeated_bytes, positions)))


def _elementwise(args: Arguments, inputs: int, flops: int, out_dtype: str | None = None) -> Work:
    tensors = [tensor for at in range(inputs) if (tensor := args.optional(at))]
    if any(tensor.dims for tensor in tensors):
        # A Python float arrives as a double without dimensions, and does not widen the result.
        tensors = [Tensor((), "fp32") if tensor == Tensor((), "fp64") else tensor for tensor in tensors]
    work = shapes.elementwise(tensors, flops_per_element=flops, out_dtype=out_dtype)
    return _without_repeats(work, args, range(inputs))


def _each(args: Arguments, inputs: int, flops: int, dtype: str | None) -> Work:
    lists = [tensors for at in range(inputs) if (tensors := args.tensor_list(at, dtype))]
    if not lists or len({len(tensors) for tensors in lists}) > 1:
        return UNKNOWN
    parts = [shapes.elementwise(tensors, flops_per_element=flops) for tensors in zip(*lists, strict=True)]
    return Work(_total(part.flops for part in parts), _total(part.bytes for part in parts), parts[0].pipe)


def _total(parts: Iterable[float | None]) -> float | None:
    known = list(parts)
    return None if None in known else sum(filter(None, known))


def _reduction(args: Arguments, axes_at: int = 1, flops: int = 1, out_dtype: str | None = None) -> Work:
    if args.optional(axes_at):  # max(a, b)
        return _elementwise(args, 2, 1)
    # sum(x, dtype) has no axes, where sum(x, axes, keepdim, dtype) has.
    axes = args.integers(axes_at) if len(args) > axes_at + 1 and args.is_given(axes_at) else None
    work = shapes.reduction(args.tensor(0), axes or None, flops_per_element=flops, out_dtype=out_dtype)
    return _without_repeats(work, args, [0])


def _normalization(args: Arguments, weight: int, bias: int | None, centered: bool = True) -> Work:
    return shapes.normalization(args.tensor(0), args.optional(weight), args.optional(bias), centered=centered)


def _softmax(args: Arguments) -> Work:
    widens = bool(args.values) and args.integer(2)
    return shapes.softmax(args.tensor(0), out_dtype="fp32" if widens else None)


def _copy(args: Arguments) -> Work:
    return _without_repeats(shapes.copy(args.tensor(1), args.tensor(0)), args, [1])


def _index_select(args: Arguments) -> Work:
    return shapes.gather(args.tensor(0), args.tensor(2), args.integer(1))


def _gather(args: Arguments) -> Work:
    return _without_repeats(shapes.gather(args.tensor(0), args.tensor(2), None), args, [2])


def _scatter(args: Arguments, accumulate: bool = False) -> Work:
    indices = args.tensor(2)
    work = shapes.scatter(Tensor(indices.dims, args.tensor(0).dtype), indices, accumulate=accumulate)
    return _without_repeats(work, args, [2])


def _concatenate(args: Arguments, dtype: str | None) -> Work:
    parts = args.tensor_list(0, dtype)
    if not parts:
        raise NotRecordedError
    return Work(0, total_bytes(*parts, *parts), None)


def list_formula(name: str, dtype: str | None) -> Formula | None:
    """For operators on lists of tensors, whose element type has to be learnt elsewhere."""
    if name in ("cat", "_cat"):
        return partial(_concatenate, dtype=dtype)
    if name.startswith("_foreach_") and (counts := _ARITHMETIC.get(name.removeprefix("_foreach_"))):
        return partial(_each, inputs=counts[0], flops=counts[1], dtype=dtype)
    return None


VECTOR_FORMULAS: dict[str, Formula] = {
    **{name: partial(_elementwise, inputs=inputs, flops=flops) for name, (inputs, flops) in _ARITHMETIC.items()},
    **{
        name: partial(_elementwise, inputs=inputs, flops=1, out_dtype="bool")
        for inputs, names in _PREDICATES.items()
        for name in names.split()
    },
    **dict.fromkeys(("sum", "nansum", "mean", "prod", "amax", "amin", "max", "min"), _reduction),
    **dict.fromkeys(("argmax", "argmin"), partial(_reduction, out_dtype="int64")),
    **dict.fromkeys(("all", "any"), partial(_reduction, out_dtype="bool")),
    "linalg_vector_norm": partial(_reduction, axes_at=2, flops=2),
    "cumsum": partial(_elementwise, inputs=1, flops=1),
    **dict.fromkeys(("layer_norm", "native_layer_norm"), partial(_normalization, weight=2, bias=3)),
    **dict.fromkeys(
        ("batch_norm", "native_batch_norm", "cudnn_batch_norm", "miopen_batch_norm", "native_group_norm"),
        partial(_normalization, weight=1, bias=2),
    ),
    **dict.fromkeys(("rms_norm", "_fused_rms_norm"), partial(_normalization, weight=2, bias=None, centered=False)),
    # Each reads a gradient and the forward pass's tensor, and writes a gradient.
    **dict.fromkeys(
        ("native_layer_norm_backward", "native_group_norm_backward", "native_batch_norm_backward"),
        partial(_elementwise, inputs=2, flops=11),
    ),
    **dict.fromkeys(
        ("cudnn_batch_norm_backward", "miopen_batch_norm_backward"), partial(_elementwise, inputs=2, flops=11)
    ),
    **dict.fromkeys(("_softmax_backward_data", "_log_softmax_backward_data"), partial(_elementwise, inputs=2, flops=4)),
    **dict.fromkeys(("_softmax", "_log_softmax"), _softmax),
    "copy": _copy,
    **dict.fromkeys(("fill", "zero"), lambda args: shapes.fill(args.tensor(0))),
    "embedding": lambda args: shapes.gather(args.tensor(0), args.tensor(1)),
    "index_select": _index_select,
    "gather": _gather,
    "scatter": _scatter,
    **dict.fromkeys(("scatter_add", "scatter_reduce"), partial(_scatter, accumulate=True)),
    "index_add": lambda args: shapes.scatter(args.tensor(3), args.tensor(2), accumulate=True),
    "index_copy": lambda args: shapes.scatter(args.tensor(3), args.tensor(2)),
}
