"""An operator's shape and work, worked out once for each distinct name and arguments."""

import re
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct

from ...shapes import UNKNOWN, Work, canonical_dtype, describe
from .arguments import Arguments, NotRecordedError
from .document import optional
from .matrix_ops import MATRIX_FORMULAS
from .vector_ops import VECTOR_FORMULAS, list_formula

_FORMULAS = {**MATRIX_FORMULAS, **VECTOR_FORMULAS}
_LIST_ELEMENT = re.compile(r"(?:OpaqueType<(\d)u?>)|\b(?:c10::(?:BFloat16|Half)|float|double|long)\b(?=\s*[,>])")
_TYPE_OF_SIZE = {"1": "uint8", "2": "uint16", "4": "uint32", "8": "uint64"}


class _Recorded(Struct, gc=False):
    dims: Raw = msgspec.field(default=Raw(), name="Input Dims")
    old_dims: Raw = msgspec.field(default=Raw(), name="Input dims")
    types: Raw = msgspec.field(default=Raw(), name="Input type")
    values: Raw = msgspec.field(default=Raw(), name="Concrete Inputs")
    strides: Raw = msgspec.field(default=Raw(), name="Input Strides")


class Signature(NamedTuple):
    shape: str = ""
    work: Work = UNKNOWN


class Signatures:
    """`distinct[0]` is that of an operator of which nothing is known."""

    def __init__(self) -> None:
        self.distinct = [Signature()]
        self._codes: dict[tuple[object, ...], int] = {}
        self._decode = msgspec.json.Decoder(_Recorded).decode

    def code(self, operator: str, args: Raw, list_dtype: str | None) -> int:
        try:
            found = self._decode(args)
        except msgspec.ValidationError:
            return 0
        dims = found.dims or found.old_dims
        key = (operator, list_dtype, bytes(dims), bytes(found.types), bytes(found.values), bytes(found.strides))
        if key not in self._codes:
            arguments = Arguments(
                _list(dims), optional(found.types, list[str]) or [], _list(found.values), _list(found.strides)
            )
            self._codes[key] = len(self.distinct)
            self.distinct.append(Signature(describe(arguments.tensors()), work_of(operator, arguments, list_dtype)))
        return self._codes[key]


def has_formula(operator: str) -> bool:
    name = _plain(operator)
    return name in _FORMULAS or list_formula(name, None) is not None


def work_of(operator: str, arguments: Arguments, list_dtype: str | None = None) -> Work:
    name = _plain(operator)
    formula = _FORMULAS.get(name) or list_formula(name, list_dtype)
    try:
        return formula(arguments) if formula else UNKNOWN
    except NotRecordedError:
        return UNKNOWN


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
