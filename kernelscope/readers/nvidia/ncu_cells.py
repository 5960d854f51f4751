"""The values in Nsight Compute's CSV as numbers in base units, many at a time."""

from collections.abc import Iterable, Iterator, Sequence
from math import nan
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...model import Floats, Ints, Mask
from ..text import NumberStyle, Table, arrow
from .metrics import Metrics
from .units import in_base

WHOLE_UNITS = ("ns", "nsecond", "byte", "cycle", "inst", "sector", "")
_MEASURES = ("ns", "hz", "byte", "byte/s", "cycle", "%")
_CELLS_AT_ONCE = 1 << 18


class Cells(NamedTuple):
    table: Table
    column: str
    values: Floats
    is_number: Mask  # or a word for unknown; the rest are settings, such as the cache configuration


def style_of(table: Table, names: Iterable[str], whole_cells: Iterator[str]) -> NumberStyle:
    """Judged by the values alone, since CC keeps its point in every locale."""
    columns = list(filter(table.find, names))
    if shown := NumberStyle.detect(cell for name in columns for cell in table.text(name).names):
        return shown
    # Where nothing else tells: ncu prints no count with three decimals, so `13.056` ns is in thousands.
    marks = (cell[-4] for cell in whole_cells if NumberStyle.is_ambiguous(cell))
    return table.style_of(columns, {".": NumberStyle(","), ",": NumberStyle(".")}.get(next(marks, "")))


def number(cell: str, style: NumberStyle) -> float | None:
    total = cell.partition(" (")[0]  # instances may follow in brackets
    if total.isascii() and total.isdigit():
        return float(total)
    return (
        nan
        if NumberStyle.is_missing(total) or total.lower().startswith(("no data", "(!)", "nan(", "-nan("))
        else style.number(total)
    )


def cells_of(table: Table, columns: Sequence[str], style: NumberStyle) -> Iterator[Cells]:
    step = max(1, _CELLS_AT_ONCE // max(1, len(table)))
    for batch in (columns[at : at + step] for at in range(0, len(columns), step)):
        joined = pa.chunked_array([chunk for name in batch for chunk in table.stored(name).chunks], pa.binary())
        values, is_number = _numbers(joined, style)
        for at, name in enumerate(batch):
            own = slice(at * len(table), (at + 1) * len(table))
            yield Cells(table, name, values[own], is_number[own])


def store(metrics: Metrics, metric: str, unit: str, cells: Cells, rows: Ints, owners: Ints) -> None:
    """Keeps the numbers among these rows. `owners` holds the launch of every row of the table."""
    table, (factor, base) = cells.table, in_base(unit)
    if metric.startswith("gpu__time_duration.") and base != "ns":
        for row in rows.tolist():
            if not NumberStyle.is_missing(table.text(cells.column)[row]):
                raise table.fault(row, f"'{unit[:20]}' is not a unit of time. Export it again with --print-units base.")
    is_number = cells.is_number[rows]
    if base in _MEASURES and not is_number.all():
        row = int(rows[np.argmin(is_number)])
        cell = table.text(cells.column)[row]
        raise table.fault(row, f"'{cell[:40]}' for {metric} is not a number. Mend or empty the cell.")
    if len(rows := rows[is_number]):
        metrics.put(metric, owners[rows], cells.values[rows] if factor == 1 else _scaled(cells.values[rows], factor))
        metrics.units[metric] = base


def _numbers(cells: pa.ChunkedArray, style: NumberStyle) -> tuple[Floats, Mask]:
    """Arrow converts the distinct cells that are written in the usual way, and Python the rest."""
    coded = pc.dictionary_encode(cells).combine_chunks()
    point, group = style.decimal_mark, "," if style.decimal_mark == "." else "."
    usual = rf"^-?(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d+)(?:[{point}]\d+)?$"
    matches = pc.match_substring_regex(coded.dictionary, usual)
    plain = pc.replace_substring(coded.dictionary.filter(matches), group, "")
    is_usual = arrow.flags(matches)
    values, is_number = np.empty(len(is_usual)), is_usual.copy()
    values[is_usual] = arrow.floats(plain if point == "." else pc.replace_substring(plain, point, "."))
    others = coded.dictionary.filter(pc.invert(matches)).to_pylist()
    found = [number(cell.decode("utf-8", "replace").strip(), style) for cell in others]
    values[~is_usual], is_number[~is_usual] = np.array(found, np.float64), [each is not None for each in found]
    codes = arrow.integers(coded.indices)
    return values[codes], is_number[codes]


def _scaled(values: Floats, factor: float) -> Floats:
    """Twelve digits drop the noise that scaling adds: 160.74 us is 160740 ns."""
    with np.errstate(all="ignore"):
        scaled = values * factor
        decimals = 11 - np.floor(np.log10(np.abs(scaled)))
        up, down = 10.0 ** np.maximum(decimals, 0), 10.0 ** np.maximum(-decimals, 0)
        return np.where(np.abs(decimals) <= 22, np.rint(scaled * up / down) * down / up, scaled)
