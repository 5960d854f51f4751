"""The work of aten's matrix products, convolutions and attention. Numbers are positions in an operator's schema."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ... import shapes
from ...shapes import UNKNOWN, Tensor, Work
from .arguments import Arguments, NotRecordedError


def _product(args: Arguments, first: int = 0) -> Work:
    return shapes.matmul(args.tensor(first), args.tensor(first + 1), bias=args.optional(0) if first else None)


def _linear(args: Arguments) -> Work:
    weight = args.tensor(1)
    return shapes.matmul(args.tensor(0), Tensor((weight.dims or ())[::-1], weight.dtype), bias=args.optional(2))


def _scaled_product(args: Arguments) -> Work:
    a, b = args.tensor(0), args.tensor(1)
    small = [tensor for at in range(2, 6) if (tensor := args.optional(at))]
    # Before PyTorch 2.5 the result's type came fourth, ahead of the scales.
    type_at = 3 if args.is_given(3) and args.optional(3) is None else 6
    try:
        return shapes.matmul(a, b, scales=small, out_dtype=args.dtype(type_at))
    except NotRecordedError:
        return replace(shapes.matmul(a, b), bytes=None)


def _convolution(
    args: Arguments,
    stride: int,
    padding: int,
    dilation: int,
    groups: int,
    *,
    bias: int | None = 2,
    output_padding: int | None = None,
) -> Work:
    """It is transposed where there is an `output_padding`."""
    x, weight, transposed = args.tensor(0), args.tensor(1), output_padding is not None
    out = shapes.convolution_output(
        x,
        weight,
        stride=args.integers(stride),
        padding=args.integers(padding),
        dilation=args.integers(dilation),
        output_padding=(0,) if output_padding is None else args.integers(output_padding),
        groups=args.integer(groups),
        transposed=transposed,
    )
    return shapes.convolution(x, weight, out, bias=args.optional(bias), transposed=transposed)


def _any_convolution(args: Arguments) -> Work:
    return _convolution(args, 3, 4, 5, 8, output_padding=7 if args.integer(6) else None)


def _convolution_backward(args: Arguments) -> Work:
    gradient, x, weight = args.tensor(0), args.tensor(1), args.tensor(2)
    one = shapes.convolution(x, weight, gradient, transposed=bool(args.integer(7)))
    wanted = sum(args.integers(10)[:2])
    if one.flops is None or one.bytes is None or not wanted:
        return UNKNOWN
    return Work(one.flops * wanted, one.bytes * wanted - (gradient.bytes or 0) * (wanted - 1), one.pipe)


def _convolution_input_gradient(args: Arguments) -> Work:
    gradient = args.tensor(1)
    return shapes.convolution(Tensor(None, gradient.dtype), args.tensor(2), gradient)


def _attention(
    args: Arguments,
    causal: int,
    *,
    mask: int | None = None,
    backward: bool = False,
    length_first: bool = False,
    unless: tuple[int, ...] = (),
) -> Work:
    """`unless` names the arguments, such as packed lengths or a window, with which shapes do not settle the work."""
    if any(args.is_given(at) and (args.optional(at) or args.integer(at) >= 0) for at in unless):
        return UNKNOWN
    query, key, value = (args.tensor(at + backward) for at in range(3))
    is_causal = bool(args.integer(causal))
    if length_first:
        query, key, value = map(_heads_first, (query, key, value))
        queries, keys = (query.dims or ())[2], (key.dims or ())[2]
        # These kernels may end the diagonal at the last key, which differs only where the lengths do.
        if is_causal and queries != keys:
            return UNKNOWN
    work = shapes.attention(query, key, value, mask=args.optional(mask), causal=is_causal, backward=backward)
    if mask is None or work.bytes is None:
        return work
    return replace(work, bytes=work.bytes - args.repeated_bytes(mask))


def _heads_first(tensor: Tensor) -> Tensor:
    if tensor.dims is None or len(tensor.dims) != 4:
        raise NotRecordedError
    batch, length, heads, width = tensor.dims
    return Tensor((batch, heads, length, width), tensor.dtype)


_backward = partial(_attention, backward=True)

MATRIX_FORMULAS: dict[str, Callable[[Arguments], Work]] = {
    **dict.fromkeys(("mm", "bmm", "matmul", "mv", "dot"), _product),
    **dict.fromkeys(("addmm", "baddbmm", "addmv", "_addmm_activation"), partial(_product, first=1)),
    "linear": _linear,
    "_scaled_mm": _scaled_product,
    "_int_mm": lambda args: shapes.matmul(args.tensor(0), args.tensor(1), out_dtype="int32"),
    **dict.fromkeys(("convolution", "_convolution"), _any_convolution),
    **dict.fromkeys(("conv1d", "conv2d", "conv3d"), lambda args: _convolution(args, 3, 4, 5, 6)),
    **dict.fromkeys(
        ("mkldnn_convolution", "miopen_convolution", "miopen_depthwise_convolution"),
        lambda args: _convolution(args, 4, 3, 5, 6),
    ),
    "cudnn_convolution": lambda args: _convolution(args, 3, 2, 4, 5, bias=None),
    "cudnn_convolution_transpose": lambda args: _convolution(args, 4, 2, 5, 6, bias=None, output_padding=3),
    "convolution_backward": _convolution_backward,
    "cudnn_convolution_backward_input": _convolution_input_gradient,
    "scaled_dot_product_attention": partial(_attention, causal=5, mask=3),
    "_scaled_dot_product_flash_attention": partial(_attention, causal=4),
    "_scaled_dot_product_flash_attention_backward": partial(_backward, causal=11),
    "_scaled_dot_product_flash_attention_for_cpu": partial(_attention, causal=4, mask=5),
    "_scaled_dot_product_flash_attention_for_cpu_backward": partial(_backward, causal=7, mask=8),
    "_scaled_dot_product_efficient_attention": partial(_attention, causal=6, mask=3),
    "_scaled_dot_product_efficient_attention_backward": partial(_backward, causal=11, mask=4),
    "_scaled_dot_product_cudnn_attention": partial(_attention, causal=6, mask=3),
    "_scaled_dot_product_cudnn_attention_backward": partial(_backward, causal=14, mask=8),
    "_flash_attention_forward": partial(_attention, causal=8, length_first=True, unless=(3, 11, 13)),
    "_flash_attention_backward": partial(_backward, causal=11, length_first=True, unless=(6, 15)),
    "_efficient_attention_forward": partial(_attention, causal=9, mask=3, length_first=True, unless=(4, 12, 13)),
    "_efficient_attention_backward": partial(_backward, causal=14, mask=4, length_first=True, unless=(6, 18)),
    "_cudnn_attention_forward": partial(_attention, causal=10, mask=3, unless=(4,)),
    "_cudnn_attention_backward": partial(_backward, causal=14, mask=8, unless=(9,)),
}
