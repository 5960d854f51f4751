"""The arguments that an operator was called with, as far as the trace recorded them."""

import json
from dataclasses import dataclass
from math import prod
from typing import Any

import msgspec

from ...shapes import Tensor, canonical_dtype

# "Int", "Bool" and "Double" are how traces of 2021 spell plain values; tensors' types are in lower case.
_NOT_TENSORS = {"", "Scalar", "ScalarList", "GenericList", "TensorList", "Int", "Bool", "Double", "None", "String"}
_NOT_TENSORS |= {"Device", "Tuple", "Object", "Generator", "Storage", "GenericDict", "SymInt"}
_SCALAR_TYPES = {0: "uint8", 1: "int8", 2: "int16", 3: "int32", 4: "int64", 5: "fp16", 6: "fp32", 7: "fp64"}
_SCALAR_TYPES |= {11: "bool", 15: "bf16", 23: "fp8", 24: "fp8", 25: "fp8", 26: "fp8"}
_MOST_DIMS = 256  # with 64-bit sizes, this keeps the products in formulas quick


class NotRecordedError(Exception):
    """A formula needs an argument that the trace lacks."""


@dataclass(frozen=True)
class Arguments:
    """Each list has one entry an argument, or is empty where the trace leaves it out."""

    dims: list[Any]
    types: list[str]
    values: list[Any]
    strides: list[Any]

    def __len__(self) -> int:
        return min(len(self.dims), len(self.types))

    def optional(self, at: int | None) -> Tensor | None:
        if at is None or at >= len(self) or self.types[at] in _NOT_TENSORS:
            return None
        return Tensor(_sizes(self.dims[at]), canonical_dtype(self.types[at]))

    def tensor(self, at: int) -> Tensor:
        tensor = self.optional(at)
        if tensor is None or tensor.known_dims is None:
            raise NotRecordedError
        return tensor

    def tensor_list(self, at: int, dtype: str | None = None) -> list[Tensor]:
        """The trace does not give the type of a list's elements, nor the sizes in a long list."""
        if at >= len(self) or self.types[at] != "TensorList" or not isinstance(self.dims[at], list):
            return []
        return [Tensor(_sizes(dims), dtype) for dims in self.dims[at]]

    def tensors(self) -> list[Tensor]:
        singles = ((at, self.optional(at)) for at in range(len(self)))
        return [each for at, single in singles for each in ([single] if single else self.tensor_list(at))]

    def is_given(self, at: int) -> bool:
        return at < len(self) and self.types[at] not in ("", "None")

    def value(self, at: int) -> Any:
        try:
            return json.loads(self.values[at].lower())
        except (IndexError, AttributeError, ValueError, RecursionError) as error:
            raise NotRecordedError from error

    def integers(self, at: int) -> list[int]:
        value = self.value(at)
        values = value if isinstance(value, list) else [value]
        if len(values) > _MOST_DIMS or not all(isinstance(each, int) for each in values):
            raise NotRecordedError
        return values

    def integer(self, at: int) -> int:
        values = self.integers(at)
        if len(values) != 1:
            raise NotRecordedError
        return values[0]

    def dtype(self, at: int) -> str | None:
        """A `dtype=` argument, or None where it was left out."""
        if not self.is_given(at):
            return None
        if self.integer(at) not in _SCALAR_TYPES:
            raise NotRecordedError
        return _SCALAR_TYPES[self.integer(at)]

    def repeated_bytes(self, at: int) -> float:
        """The bytes that an expanded tensor seems to have but does not: a stride of 0 repeats its data."""
        tensor = self.optional(at)
        strides = _sizes(self.strides[at]) if at < len(self.strides) else None
        if tensor is None or not tensor.bytes or not tensor.dims or not strides or len(strides) != len(tensor.dims):
            return 0
        repeats = prod(size for size, stride in zip(tensor.dims, strides, strict=True) if stride == 0)
        return tensor.bytes - tensor.bytes / repeats


def _sizes(dims: object) -> tuple[int, ...] | None:
    try:
        sizes = msgspec.convert(dims, tuple[int, ...], strict=False)  # other tools save 128 again as 128.0 or "128"
    except msgspec.ValidationError:
        return None
    return sizes if len(sizes) <= _MOST_DIMS and all(abs(size) <= 1 << 63 for size in sizes) else None
