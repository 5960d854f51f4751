"""An operator's shape and work, from its name and recorded inputs."""

import re
from typing import Any, NamedTuple

from msgspec import Raw

from ...shapes import UNKNOWN, Work, canonical_dtype, describe
from .arguments import Arguments, NotRecordedError
from .decoding import optional
from .matrix_ops import MATRIX_FORMULAS
from .recorded import Inputs
from .vector_ops import VECTOR_FORMULAS, list_formula

_FORMULAS = {**MATRIX_FORMULAS, **VECTOR_FORMULAS}
_LIST_ELEMENT = re.compile(r"(?:OpaqueType<(\d)u?>)|\b(?:c10::(?:BFloat16|Half)|float|double|long)\b(?=\s*[,>])")
_ABSURD_WORK = 1e100  # sums of less cannot overflow
_TYPE_OF_SIZE = {"1": "uint8", "2": "uint16", "4": "uint32", "8": "uint64"}


class Signature(NamedTuple):
    shape: str = ""
    work: Work = UNKNOWN


def signature_of(operator: str, recorded: bytes, list_dtype: str | None) -> Signature:
    found = optional(recorded, Inputs)
    if found is None:
        return Signature()
    dims, types = _list(found.dims) or _list(found.old_dims), optional(found.types, list[str]) or []
    arguments = Arguments(dims, types, _list(found.values), _list(found.strides))
    return Signature(describe(arguments.tensors()), work_of(operator, arguments, list_dtype))


def has_formula(operator: str) -> bool:
    name = _plain(operator)
    return name in _FORMULAS or list_formula(name, None) is not None


def work_of(operator: str, arguments: Arguments, list_dtype: str | None = None) -> Work:
    name = _plain(operator)
    formula = _FORMULAS.get(name) or list_formula(name, list_dtype)
    try:
        work = formula(arguments) if formula else UNKNOWN
    except (NotRecordedError, OverflowError):
        return UNKNOWN
    return work if max(abs(work.flops or 0), abs(work.bytes or 0)) < _ABSURD_WORK else UNKNOWN


def list_dtype_in(kernel: str) -> str | None:
    """The element type of a list of tensors, which only the kernel's template arguments give."""
    if "CatArrayBatchedCopy" not in kernel and "multi_tensor_apply_kernel" not in kernel:
        return None
    found = _LIST_ELEMENT.search(kernel)
    return found and (_TYPE_OF_SIZE.get(found[1]) if found[1] else canonical_dtype(found[0]))


def _plain(operator: str) -> str:
    """Return "add" for "aten::add_". An operator of another library has no formula, whatever it is called."""
    return operator.removeprefix("aten::").removesuffix("_") if operator.startswith("aten::") else ""


def _list(raw: Raw) -> list[Any]:
    return optional(raw, list[Any]) or []
