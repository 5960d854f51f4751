"""Names the operation and the problem of a ckProfiler result, in words that do not depend on the winner."""

import math
import re
from collections.abc import Sequence

from ...model import Params

_TENSOR = re.compile(r"([\w\[\]]+) ?: ?dim \d+, lengths \{([\d, ]*)\}, strides \{([\d, ]*)\}")
_SETTING = re.compile(r"(\w+) = +(.*?)(?=[ ,]+\w+ = |[ ,:]*$)")
_KEYS = {"datatype": "dtype"}
# Words of a kernel's or a file's name, without case or underscores, and the operation that they stand for.
_OPERATIONS = {
    name.replace("_", ""): name
    for name in (
        *("gemm", "gemm_splitk", "gemm_bilinear", "gemm_universal", "gemm_streamk", "grouped_gemm", "batched_gemm"),
        *("batched_gemm_multi_d", "contraction_bilinear", "contraction_scale", "conv2d_fwd", "conv_fwd_bias_relu"),
        *("conv_fwd", "conv_bwd_data", "grouped_conv_fwd", "grouped_conv_bwd_data", "grouped_conv_bwd_weight"),
        *("image_to_column", "column_to_image", "permute_scale", "reduce", "softmax", "layernorm", "groupnorm"),
    )
} | {"resnet50": "conv_fwd_bias_relu", "reduction": "reduce", "splitkgemm": "gemm_splitk"}
_PRODUCTS = {
    ("StridesA",): "contraction",
    ("StrideE", "KBatch"): "gemm_multiply_multiply",
    ("StrideE",): "gemm_ab_scale",
    ("Stream-K",): "gemm_universal_streamk",
    ("StreamK",): "gemm_streamk",
    ("KBatch", "UniversalReduce"): "gemm_universal_reduce",
    ("KBatch", "Universal"): "gemm_universal",
    ("KBatch",): "gemm_splitk",
}
_WINNERS_CHOICE = re.compile(r" (?:KBatch|Grid_size|Stream-K selection strategy) = +-?\d+")


def tensors(line: str) -> Params:
    found: Params = {}
    group = member[1] if (member := re.match(r"\s*\w+(\[\d+\]) \w", line)) else ""
    for name, *lists in _TENSOR.findall(line):
        lengths, strides = ([int(each) for each in re.findall(r"\d+", numbers)] for numbers in lists)
        is_packed = strides == [math.prod(lengths[at + 1 :]) for at in range(len(lengths))]
        layout = "" if is_packed else f"/{','.join(map(str, strides))}"
        found[name + group] = "x".join(map(str, lengths)) + layout
    return found


def stated(problem: str) -> Params:
    """The settings of a long Best line, without those that the winner chose."""
    pairs = _SETTING.findall(_WINNERS_CHOICE.sub("", problem).replace("reduce dims", "reduce_dims ="))
    settings: Params = {_KEYS.get(key, key): int(value) if value.isdecimal() else value for key, value in pairs}
    sizes = {key: settings[key] for key in ("dtype", "M", "N", "K") if key in settings}
    return sizes | settings


def operation_stated(problem: str, kernel: str) -> str | None:
    """From a long Best line. Several operations print the same one, and are told by their family of kernels."""
    if "reduce dims" in problem:
        return "softmax"
    if " M = " not in problem:
        return None
    line = f"{problem} {kernel.partition('<')[0]}"
    return next((name for signs, name in _PRODUCTS.items() if all(sign in line for sign in signs)), "gemm")


def operation_mentioned(names: Sequence[str]) -> str:
    """The most specific operation that one of these names mentions."""
    words = " ".join(re.sub(r"[^a-z0-9]", "", name.partition("<")[0].lower()) for name in names)
    return max((name for word, name in _OPERATIONS.items() if word in words), key=len, default="ckprofiler")
