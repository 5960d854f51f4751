"""Joins runs of cases, such as the result files of one folder, into one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .columns import Columns, Floats, Labels
from .launches import LABEL_COLUMNS, NUMBER_COLUMNS, Launches
from .run import Run, SideTable


def merge(runs: Sequence[Run]) -> Run:
    """The first run gives the device and provenance. Case ids must differ between the runs.

    Launches and calls are numbered anew, and side tables of one name are stacked.
    """
    names = dict.fromkeys(name for run in runs for name in run.tables)
    return replace(
        runs[0],
        launches=_concatenated([run.launches for run in runs]),
        cases=tuple(case for run in runs for case in run.cases),
        tables={name: _stacked([run.tables[name] for run in runs if name in run.tables]) for name in names},
        warnings=tuple(dict.fromkeys(warning for run in runs for warning in run.warnings)),
        counter_units={name: unit for run in runs for name, unit in run.counter_units.items()},
    )


def _concatenated(parts: Sequence[Launches]) -> Launches:
    first_calls = np.cumsum([0, *(part.call.max(initial=-1) + 1 for part in parts)])
    calls = [np.where(part.call < 0, -1, part.call + first) for part, first in zip(parts, first_calls, strict=False)]
    names = dict.fromkeys(name for part in parts for name in part.columns)
    fields: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in NUMBER_COLUMNS}
    fields |= {name: Labels.concatenate([getattr(part, name) for part in parts]) for name in LABEL_COLUMNS}
    columns = Columns({name: partial(_column, parts, name) for name in names})
    return Launches.of(call=np.concatenate(calls), columns=columns, **fields)


def _column(parts: Sequence[Launches], name: str) -> Floats:
    return np.concatenate(
        [part.columns[name] if name in part.columns else np.full(len(part), np.nan) for part in parts]
    )


def _stacked(tables: Sequence[SideTable]) -> SideTable:
    columns = list(dict.fromkeys(column for table in tables for column in table.columns))
    records = (dict(zip(table.columns, row, strict=True)) for table in tables for row in table.rows)
    return SideTable(tables[0].title, columns, [[record.get(column) for column in columns] for record in records])
