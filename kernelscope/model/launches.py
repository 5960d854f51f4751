"""The table of what ran."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from .columns import Columns, Floats, Ints, Labels, Mask

KINDS = ("compute", "communication", "copy")
LABEL_COLUMNS = ("case", "kernel", "op", "device", "stream", "step", "kind", "shape", "work")
NUMBER_COLUMNS = ("duration_ns", "start_ns", "count")

# Numeric columns that mean the same for every vendor. Any other column is a vendor's counter.
COMMON_COLUMNS: Mapping[str, str] = {
    "grid_size": "threads in the whole launch",
    "block_size": "threads in one block or workgroup",
    "blocks": "blocks or workgroups launched",
    "shared_bytes": "shared memory (LDS) of one block",
    "scratch_bytes": "private (scratch) memory of one thread",
    "registers": "vector registers of one thread",
    "accum_registers": "accumulation registers of one thread",
    "scalar_registers": "scalar registers of one wave",
    "work_flops": "operations of the whole call, from shapes or as reported",
    "work_bytes": "bytes that the whole call must move, from shapes or as reported",
    "round": "the round of a paired run in which the sample was taken, from 0",
    "min_ns": "shortest launch of a summary row",
    "median_ns": "median launch of a summary row",
    "max_ns": "longest launch of a summary row",
    "stddev_ns": "standard deviation of a summary row",
}


@dataclass(frozen=True, eq=False)
class Launches:
    """One row a launch, or one row for `count` launches where the source gives only a summary.

    Unknown is NaN in numbers, "" in text and -1 in `call`.
    """

    launch: Ints  # the id that the source gives; not a row number, and not always unique
    kernel: Labels
    duration_ns: Floats  # of the whole row
    start_ns: Floats  # from the start of the run
    count: Floats
    case: Labels  # `Case.id`
    call: Ints  # shared by the launches of one call of a case or operator; unique within the run
    op: Labels
    shape: Labels  # the operator's inputs, as text
    work: Labels  # the pipe and precision of `work_flops`, such as "matrix_bf16"
    kind: Labels  # one of KINDS; unknown is settled from the kernel's name
    device: Labels
    stream: Labels
    step: Labels
    columns: Columns  # COMMON_COLUMNS and counters. A call's work stands on its longest launch alone.

    @classmethod
    def of(cls, kernel: Labels, duration_ns: Floats, **known: Any) -> Launches:
        """Build the table from the fields that the source has."""
        rows = len(kernel)
        unknown = {
            "launch": np.arange(rows),
            "start_ns": np.full(rows, np.nan),
            "count": np.ones(rows),
            "call": np.full(rows, -1),
            "columns": Columns(),
            **{name: Labels.constant("", rows) for name in LABEL_COLUMNS},
        }
        return cls(**{**unknown, **known, "kernel": kernel, "duration_ns": duration_ns})

    def __len__(self) -> int:
        return len(self.launch)

    @cached_property
    def is_timed(self) -> Mask:
        """The rows that are one launch, with a start and a duration."""
        is_timed: Mask = ~np.isnan(self.start_ns + self.duration_ns) & np.equal(self.count, 1)
        return is_timed

    @cached_property
    def by_start(self) -> Ints:
        """The timed rows in order of start; of those that start together, the longest first."""
        order = np.lexsort((self.launch, -self.duration_ns, self.start_ns))
        rows: Ints = order[self.is_timed[order]]
        return rows

    def calls(self, rows: Ints) -> tuple[Ints, Ints]:
        """Where among these rows each call begins, and each row's call. A launch outside any is a call of its own."""
        call = self.call[rows]
        return np.unique(np.where(call >= 0, call, -1 - rows), return_index=True, return_inverse=True)[1:]

    def take(self, rows: Ints | Mask) -> Launches:
        picked = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Launches(**{field.name: getattr(self, field.name).take(picked) for field in fields(self)})
