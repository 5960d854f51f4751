"""The shape and work of each task, worked out once for each distinct signature."""

from collections.abc import Sequence

import numpy as np

from ...model import Columns, Labels
from ...shapes import UNKNOWN, Work, describe
from ..columns import known_columns
from .operators import model_of
from .tensors import operands

SIGNATURE = ("in_shapes", "in_types", "in_formats", "out_shapes", "out_types", "out_formats", "hf32")
_MOST_OPERATIONS = 1e30
_LARGEST_KEY = 2**62


def work_of(op: Labels, signature: Sequence[Labels]) -> tuple[Labels, Labels, Columns]:
    """The `shape` and `work` labels, and the columns work_flops and work_bytes."""
    group, size = op.codes, len(op.names)
    for part in signature:
        if size * len(part.names) > _LARGEST_KEY:  # sorting is slow, so it waits until the key would overflow
            distinct, group = np.unique(group, return_inverse=True)
            size = len(distinct)
        group, size = group.astype(np.int64) * len(part.names) + part.codes, size * len(part.names)
    distinct, group = np.unique(group, return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[group] = np.arange(len(group))
    found = [_one(op[row], [part[row] for part in signature]) for row in examples]
    amounts = {
        "work_flops": np.array([work.flops for _, work in found], np.float64)[group],
        "work_bytes": np.array([work.bytes for _, work in found], np.float64)[group],
    }
    return (
        Labels.of(shape for shape, _ in found).take(group),
        Labels.of(work.pipe or "" for _, work in found).take(group),
        known_columns(amounts),
    )


def _one(op: str, cells: Sequence[str]) -> tuple[str, Work]:
    inputs, outputs = operands(*cells[:3]), operands(*cells[3:6])
    model = model_of(op)
    is_sized = all((each.stored.elements or 0) < _MOST_OPERATIONS for each in (*inputs, *outputs))
    work = model(inputs, outputs) if model and inputs and is_sized else UNKNOWN
    if work.pipe == "matrix_fp32" and cells[6].upper() == "YES":
        work = Work(work.flops, work.bytes, "matrix_tf32")
    shown = [each.logical for each in inputs]
    while len(shown) > 1 and shown[-1].dims == ():  # mostly optional inputs that were not given
        shown.pop()
    return describe(shown), work
