"""Metrics launch by launch, as one wide table."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..export import Sheet
from ..formula import Missing
from ..metrics.series import Normalization
from ..model import Floats
from .panels import instance_scopes
from .view import View

_LABELS = ("kernel", "op", "device", "stream", "step")


def launch_sheet(views: Sequence[View], blocks: Sequence[str], normalization: Normalization) -> Sheet:
    """A row for each selected launch, and a column for each metric that has a value, under its id."""
    tables = [_columns(view, blocks, normalization) for view in views]
    names = list(dict.fromkeys(name for table in tables for name in table))
    rows: list[list[Any]] = []
    for table in tables:
        blank = [None] * len(table["launch"])
        rows += map(list, zip(*(table.get(name, blank) for name in names), strict=True))
    return Sheet(names, rows)


def _columns(view: View, blocks: Sequence[str], normalization: Normalization) -> dict[str, list[Any]]:
    launches = view.subject.run.launches.take(view.scope.rows)
    labels = {name: getattr(launches, name) for name in _LABELS}
    numbers = {"start_ns": launches.start_ns, "duration_ns": launches.duration_ns}
    return {
        "run": [view.subject.run.name] * len(launches),
        "launch": launches.launch.tolist(),
        **{name: column.tolist() for name, column in labels.items() if column.present()},
        **{name: _cells(values) for name, values in (*numbers.items(), *_metrics(view, blocks, normalization))},
    }


def _metrics(view: View, blocks: Sequence[str], normalization: Normalization) -> Iterator[tuple[str, Floats]]:
    for table in (table for panel in view.chosen_panels(blocks) for table in panel.tables):
        for scope in instance_scopes(table, view.scope):
            for metric in table.metrics:
                series = scope.series(metric, normalization)
                if not isinstance(series, Missing):
                    names = [f"{metric.id}[{index}]" for index in scope.instances] or [metric.id]
                    yield from zip(names, np.broadcast_to(series.values, (len(names), len(scope.rows))), strict=True)


def _cells(values: Floats) -> list[Any]:
    cells: list[Any] = np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]
    return cells
