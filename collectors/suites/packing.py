"""A finished case as bytes, for the journal and for the wire."""

from typing import Any, Literal

import msgspec
import numpy as np

from kernelscope.model import Case, Columns, Device, Labels, Launches, Provenance, Run, SideTable
from kernelscope.model.launches import LABEL_COLUMNS, NUMBER_COLUMNS

from .task import Finished, Task


class _Packed(msgspec.Struct):
    task: Task
    files: dict[str, bytes]
    source: str
    device: Device
    provenance: Provenance
    cases: tuple[Case, ...]
    tables: dict[str, SideTable]
    warnings: tuple[str, ...]
    counter_units: dict[str, str]
    work_basis: Literal["shapes", "reported"]
    labels: dict[str, list[str]]
    numbers: dict[str, list[float]]
    calls: list[int]
    columns: dict[str, list[float]]


_OF_THE_RUN = ("source", "device", "provenance", "cases", "tables", "warnings", "counter_units", "work_basis")


def pack(finished: Finished) -> bytes:
    launches = finished.run.launches
    packed = _Packed(
        finished.task,
        finished.files,
        labels={name: getattr(launches, name).tolist() for name in LABEL_COLUMNS},
        numbers={name: getattr(launches, name).tolist() for name in NUMBER_COLUMNS},
        calls=launches.call.tolist(),
        columns={name: values.tolist() for name, values in launches.columns.items()},
        **{name: getattr(finished.run, name) for name in _OF_THE_RUN},
    )
    return msgspec.msgpack.encode(packed)


def unpack(data: bytes) -> Finished:
    """Raises msgspec.DecodeError where the bytes are cut off or damaged."""
    packed = msgspec.msgpack.decode(data, type=_Packed)
    fields: dict[str, Any] = {name: np.array(values, np.float64) for name, values in packed.numbers.items()}
    fields |= {name: Labels.of(texts) for name, texts in packed.labels.items()}
    columns = Columns({name: np.array(values, np.float64) for name, values in packed.columns.items()})
    launches = Launches.of(call=np.array(packed.calls, np.int64), columns=columns, **fields)
    run = Run(name=packed.task.name, launches=launches, **{name: getattr(packed, name) for name in _OF_THE_RUN})
    return Finished(packed.task, run, packed.files)
