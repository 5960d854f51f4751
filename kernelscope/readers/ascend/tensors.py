"""Operands as the profiler lists them: by storage shape, padding included."""

import re
from dataclasses import dataclass

from ...shapes import Tensor, canonical_dtype

_DIMS = re.compile(r"-?\d{1,18}(,-?\d{1,18}){0,15}")


@dataclass(frozen=True)
class Operand:
    stored: Tensor
    layout: str

    @property
    def logical(self) -> Tensor:
        """The tensor that a blocked layout stands for. A FRACTAL_Z weight hides its filter size, so it stays."""
        dims = self.stored.known_dims or ()
        if self.layout.startswith("FRACTAL_NZ") and len(dims) >= 4:
            *batch, n1, m1, m0, n0 = dims
            return Tensor((*batch, m1 * m0, n1 * n0), self.stored.dtype)
        if self.layout == "NC1HWC0" and len(dims) == 5:
            n, c1, h, w, c0 = dims
            return Tensor((n, c1 * c0, h, w), self.stored.dtype)
        return self.stored


def operands(shapes: str, dtypes: str, layouts: str) -> list[Operand]:
    """From parallel `;` lists. An empty shape is a scalar, or an absent input that still has a type."""
    if not shapes and not dtypes:
        return []
    sizes, types, formats = (cell.strip('"').replace(" ", "").upper().split(";") for cell in (shapes, dtypes, layouts))
    if len(types) != len(sizes):
        types = [""] * len(sizes)
    if len(formats) != len(sizes):
        formats = [""] * len(sizes)
    return [
        Operand(Tensor(_dims(size), canonical_dtype(dtype)), layout.removeprefix("FORMAT_").partition(":")[0])
        for size, dtype, layout in zip(sizes, types, formats, strict=True)
        if not dtype.endswith("UNDEFINED") and not (layout.endswith("NULL") and not size)
    ]


def _dims(text: str) -> tuple[int, ...] | None:
    if not text:
        return ()
    return tuple(map(int, text.split(","))) if _DIMS.fullmatch(text) else None
