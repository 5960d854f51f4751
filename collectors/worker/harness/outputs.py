"""Compares a kernel's output with the reference's."""

from __future__ import annotations

import sys
from typing import Any


def difference(want: Any, got: Any) -> str | None:
    """How an output departs from the reference's, if it does."""
    if isinstance(want, dict):
        if not isinstance(got, dict) or want.keys() - got.keys():
            return "some of its results are missing"
        return next(filter(None, (difference(want[key], got[key]) for key in want)), None)
    if isinstance(want, (list, tuple)):
        if not isinstance(got, (list, tuple)) or len(got) != len(want):
            return "it gives another number of values"
        return next(filter(None, map(difference, want, got)), None)
    if hasattr(want, "shape") and hasattr(want, "dtype"):
        return _array_difference(want, got)
    if isinstance(want, float) and isinstance(got, (int, float)):
        is_same = want == got or abs(want - got) <= 1e-3 * (1 + abs(want)) or (want != want and got != got)
    else:
        # Objects that have no equality of their own, such as launch handles, are not results.
        has_equality = any("__eq__" in vars(each) for each in type(want).__mro__[:-1])
        is_same = type(want) is type(got) and (not has_equality or want == got)
    return None if is_same else "its values differ from the reference's"


def _array_difference(want: Any, got: Any) -> str | None:
    if type(got) is not type(want):
        return f"it gives a {type(got).__name__}, not a {type(want).__name__}"
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return f"it gives {got.dtype} {list(got.shape)}, not {want.dtype} {list(want.shape)}"
    is_tensor = hasattr(want, "element_size")
    library = sys.modules["torch" if is_tensor else "numpy"]
    if "float" in str(want.dtype) or "complex" in str(want.dtype):
        is_narrow = (want.element_size() if is_tensor else want.itemsize) < 4
        if is_narrow and is_tensor:
            want, got = want.float(), got.float()
        tolerance = 1e-2 if is_narrow else 1e-3
        is_same = library.allclose(got, want, rtol=tolerance, atol=tolerance, equal_nan=True)
    else:
        is_same = (want == got).all()
    return None if is_same else "its values differ from the reference's"
