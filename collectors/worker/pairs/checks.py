"""Compares the two sides' tensors and clocks. It runs in the referee, which imports neither side."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

import torch

_SLACK_NS = 500_000


def difference(expected: Sequence[torch.Tensor], got: Sequence[torch.Tensor]) -> str | None:
    if len(got) != len(expected):
        return f"{len(got)} tensor(s), not {len(expected)}"
    return next(filter(None, map(_difference, expected, got)), None)


def are_same(first: Sequence[torch.Tensor], second: Sequence[torch.Tensor]) -> bool:
    return len(first) == len(second) and all(map(_is_same, first, second))


def hides_time(reference_ns: Sequence[int], candidate_ns: Sequence[int]) -> bool:
    """Each figure is how much longer the referee waited for a call than the side said that it took.

    A busy machine delays some replies. Only a clock that lies delays them all.
    """
    return min(candidate_ns) > 3 * median(reference_ns) + _SLACK_NS


def _is_same(first: torch.Tensor, second: torch.Tensor) -> bool:
    if (first.shape, first.dtype) != (second.shape, second.dtype):
        return False
    first, second = _comparable(first), _comparable(second)
    return torch.equal(first, second) or bool(((first == second) | (first.isnan() & second.isnan())).all())


def _comparable(tensor: torch.Tensor) -> torch.Tensor:
    tensor = tensor.to_dense()
    return tensor.float() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor


def _difference(expected: torch.Tensor, got: torch.Tensor) -> str | None:
    if got.shape != expected.shape:
        return f"shape {list(got.shape)}, not {list(expected.shape)}"
    if got.dtype != expected.dtype:
        return f"dtype {got.dtype}, not {expected.dtype}"
    if _is_same(expected, got):
        return None
    if not (expected.is_floating_point() or expected.is_complex()):
        return f"{int((got != expected).sum()):,} of {got.numel():,} values differ"
    tolerance = 1e-4 if expected.element_size() >= 4 else 1e-2
    expected, got = _comparable(expected), _comparable(got)
    # With a fixed absolute tolerance, zeros would pass for a wide softmax.
    scale = min(1.0, float(expected.abs().nan_to_num(0.0, 0.0).max()))
    wrong = ~torch.isclose(got, expected, rtol=tolerance, atol=tolerance * (scale or 1.0), equal_nan=True)
    if not wrong.any():
        return None
    worst = float((got[wrong] - expected[wrong]).abs().max())
    return f"{int(wrong.sum()):,} of {got.numel():,} values differ, by up to {worst:.3g} (tolerance {tolerance:g})"
