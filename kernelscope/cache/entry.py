"""One run as a folder of the cache: a record, and the column files that it points into."""

import hashlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from ..model import Case, Columns, Device, Floats, Ints, Labels, Launches, Machine, Provenance, Run, SideTable
from ..model.columns import Bounded
from ..model.launches import LABEL_COLUMNS, NUMBER_COLUMNS
from .columns import ColumnFile, MappedColumn, Place, mapped
from .stamps import Stamps

RECORD = "run.record"
_DIGEST_BYTES = 32


class Damaged(Exception):
    """An entry is not as it was written."""


class _Record(msgspec.Struct):
    stamps: Stamps
    integers: dict[str, tuple[str, bytes]]  # each with its type
    names: dict[str, tuple[str, ...]]  # of the labels, whose codes are among the integers
    numbers: dict[str, Place]
    columns: dict[str, Place]
    # The rest are fields of a Run.
    name: str
    source: str
    device: Device
    cases: tuple[Case, ...]
    tables: dict[str, SideTable]
    provenance: Provenance
    warnings: tuple[str, ...]
    counter_units: dict[str, str]
    work_basis: Literal["shapes", "reported"]
    status: Literal["complete", "partial"]
    machine: Machine


_RUN_FIELDS = [field.name for field in fields(Run) if field.name not in ("launches", "path")]


def write_entry(folder: Path, run: Run, stamps: Stamps) -> None:
    """Within `kept_in(folder)`. Columns that the reader has already put there are not written again."""
    launches = run.launches
    sources = {**launches.columns.sources}
    places = {name: each.place for name, each in sources.items() if isinstance(each, MappedColumn) and each.place.file}
    others = [name for name in sources if name not in places]
    with closing(ColumnFile(len(NUMBER_COLUMNS) + len(others), len(launches))) as file:
        for at, name in enumerate([*NUMBER_COLUMNS, *others]):
            values = getattr(launches, name) if at < len(NUMBER_COLUMNS) else launches.columns[name]
            file.append(np.asarray(values, np.float64)[np.newaxis], at)
        written = [column.place for column in file.columns()]
    places |= zip(others, written[len(NUMBER_COLUMNS) :], strict=True)
    labels: dict[str, Labels] = {name: getattr(launches, name) for name in LABEL_COLUMNS}
    integers = {"launch": launches.launch, "call": launches.call} | {name: each.codes for name, each in labels.items()}
    record = _Record(
        stamps,
        {name: _packed(values) for name, values in integers.items()},
        {name: each.names for name, each in labels.items()},
        dict(zip(NUMBER_COLUMNS, written, strict=False)),
        {name: places[name] for name in sources},
        **{name: getattr(run, name) for name in _RUN_FIELDS},
    )
    content = msgspec.msgpack.encode(record, enc_hook=lambda number: number.item())
    (folder / RECORD).write_bytes(hashlib.sha256(content).digest() + content)


def read_entry(folder: Path, afresh: Callable[[], Run]) -> tuple[Run, Stamps]:
    """Raises Damaged or OSError. A counter is checked when first used, and comes from `afresh` if it is damaged."""
    content = (folder / RECORD).read_bytes()
    if hashlib.sha256(content[_DIGEST_BYTES:]).digest() != content[:_DIGEST_BYTES]:
        raise Damaged
    try:
        record = msgspec.msgpack.decode(content[_DIGEST_BYTES:], type=_Record)
        files = {}
        for name in {place.file for place in (*record.numbers.values(), *record.columns.values())}:
            with (folder / name).open("rb") as stream:
                files[name] = mapped(stream)
        numbers, columns = (
            {name: MappedColumn(place, files[place.file]) for name, place in places.items()}
            for places in (record.numbers, record.columns)
        )
    except (msgspec.MsgspecError, ValueError) as error:
        raise Damaged from error
    if not all(column.is_intact() for column in numbers.values()):
        raise Damaged
    known: dict[str, Any] = {
        name: np.frombuffer(raw, kind).astype(np.int64) for name, (kind, raw) in record.integers.items()
    }
    known |= {name: Labels(known[name], names) for name, names in record.names.items()}
    known |= {name: np.array(column()) for name, column in numbers.items()}
    checked = Columns({name: _Checked(name, column, afresh) for name, column in columns.items()})
    run = Run(launches=Launches(columns=checked, **known), **{name: getattr(record, name) for name in _RUN_FIELDS})
    return run, record.stamps


class _Checked(Bounded):
    def __init__(self, name: str, column: MappedColumn, afresh: Callable[[], Run]) -> None:
        self.low, self.high = column.low, column.high
        self._name, self._column, self._afresh = name, column, afresh
        self._is_intact: bool | None = None

    def __call__(self) -> Floats:
        if self._is_intact is None:
            self._is_intact = self._column.is_intact()
        return self._column() if self._is_intact else self._afresh().launches.columns[self._name]


def _packed(values: Ints) -> tuple[str, bytes]:
    largest = max(-int(values.min(initial=0)), int(values.max(initial=0)))
    kind = next((kind for kind in ("i1", "i2", "i4") if largest <= np.iinfo(kind).max), "i8")
    return kind, values.astype(kind).tobytes()
