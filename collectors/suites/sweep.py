"""A run of cases as tables for a spreadsheet: a row a case, with its parameters as columns."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from kernelscope.export import Sheet
from kernelscope.model import Case, Floats, Run
from kernelscope.model.launches import COMMON_COLUMNS
from kernelscope.model.run import Cell

_Record = dict[str, Cell]
_FIGURES = ("calls", "median_ns", "mean_ns", "min_ns", "max_ns", "stddev_ns")
_WORK = {"work_flops": "flops", "work_bytes": "bytes"}
_NOT_ADDITIVE = re.compile(r"%|/|Hz|(?<![a-z])rat(io|e)|pct|percent|utili[sz]ation|bandwidth|_bw|_per_|clock", re.I)


def case_sheet(run: Run) -> Sheet:
    return _sheet(run.cases, _figures(run))


def workbook(run: Run, taken: Iterable[str] = ()) -> dict[str, Sheet]:
    """A sheet for each operator and each side table, under titles that are not `taken`."""
    figures = _figures(run)
    by_name: dict[str, list[Case]] = {}
    for case in run.cases:
        by_name.setdefault(case.name, []).append(case)
    sheets = [(name, _sheet(cases, figures)) for name, cases in by_name.items()]
    used = {name.lower() for name in taken}
    return {_title(name, used): sheet for name, sheet in [*sheets, *side_sheets(run).items()]}


def side_sheets(run: Run) -> dict[str, Sheet]:
    """The side tables that have a `case` column, with that column first."""
    ids = {case.id for case in run.cases}
    sheets = {}
    for name, table in run.tables.items():
        if "case" in table.columns:
            order = sorted(range(len(table.columns)), key=lambda at: table.columns[at] != "case")
            rows = [[_known(row[at]) for at in order] for row in table.rows if row[order[0]] in ids]
            sheets[name] = Sheet([table.columns[at] for at in order], rows)
    return sheets


def _sheet(cases: Sequence[Case], figures: dict[str, _Record]) -> Sheet:
    params = list(dict.fromkeys(name for case in cases for name in case.params))
    records = [figures.get(case.id, {}) for case in cases]
    known = (name for record in records for name, value in record.items() if value is not None)
    columns = list(dict.fromkeys([*_FIGURES, *known]))
    own = {"case", "name", "status", "reason", *columns}
    header = ["case", "name", *(f"param_{name}" if name in own else name for name in params), "status"]
    rows = [
        [case.id, case.name, *map(case.params.get, params), case.status, *map(record.get, columns), case.reason]
        for case, record in zip(cases, records, strict=True)
    ]
    return Sheet([*header, *columns, "reason"], rows)


def _figures(run: Run) -> dict[str, _Record]:
    launches = run.launches
    columns = dict(launches.columns.items())
    order = np.argsort(launches.case.codes, kind="stable")
    figures = {}
    for rows in np.split(order, np.flatnonzero(np.diff(launches.case.codes[order])) + 1) if len(order) else ():
        own = {name: values[rows] for name, values in columns.items() if not np.isnan(values[rows]).all()}
        # A launch that names no call is a call of its own.
        calls = np.where(launches.call[rows] < 0, -1 - np.arange(len(rows)), launches.call[rows])
        call = np.unique(calls, return_inverse=True)[1]
        counts = np.zeros(call.max() + 1)
        np.maximum.at(counts, call, launches.count[rows])
        duration_ns = launches.duration_ns[rows]
        record = _times(np.bincount(call, duration_ns).astype(np.float64), counts, own)
        for name, values in own.items():
            if name in COMMON_COLUMNS and name not in _WORK:
                continue
            known = ~np.isnan(values)
            if _NOT_ADDITIVE.search(f"{name} {run.counter_units.get(name, '')}"):
                weights = np.nan_to_num(duration_ns[known])
                record[name] = np.average(values[known], weights=weights if weights.any() else None)
            else:
                record[_WORK.get(name, name)] = values[known].sum() / counts[np.unique(call[known])].sum()
        typical_ns = record["mean_ns"] if np.isnan(record["median_ns"]) else record["median_ns"]
        for name in _WORK.values():
            if name in record and typical_ns > 0:
                record[f"{name}_per_s"] = record[name] / typical_ns * 1e9
        figures[launches.case[rows[0]]] = {name: _known(float(value)) for name, value in record.items()}
    return figures


def _times(total_ns: Floats, counts: Floats, columns: dict[str, Floats]) -> dict[str, float]:
    """Of one call. A summary row has only the statistics that its source gave."""
    times = dict.fromkeys(_FIGURES, np.nan) | {"calls": counts.sum(), "mean_ns": total_ns.sum() / counts.sum()}
    if (counts == 1).all():
        times |= {"median_ns": np.median(total_ns), "min_ns": total_ns.min(), "max_ns": total_ns.max()}
        times["stddev_ns"] = total_ns.std(ddof=1) if len(counts) > 1 else np.nan
    return times | {name: columns[name][0] for name in _FIGURES if name in columns and len(columns[name]) == 1}


def _known(cell: Cell) -> Cell:
    if not isinstance(cell, float):
        return cell
    return None if not np.isfinite(cell) else int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell


def _title(name: str, used: set[str]) -> str:
    """A workbook's titles have 31 characters at most, and differ in more than case."""
    base = re.sub(r"[][*?:/\\\x00-\x1f]", " ", name).strip(" '") or "cases"
    title, number = base[:31], 1
    while title.lower() in used:
        number += 1
        title = f"{base[:25]} {number}"
    used.add(title.lower())
    return title
