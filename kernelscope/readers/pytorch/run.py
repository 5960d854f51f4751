"""Turns one trace into a run."""

from dataclasses import replace

import numpy as np
from msgspec import Struct

from ...errors import counted
from ...model import Device, Launches, Provenance, Run
from ..text import InputFile
from .decoding import optional
from .device import read_device
from .document import read_document
from .events import Events
from .nesting import Nesting
from .on_cpu import cpu_launches
from .on_device import OCCUPANCY, counter_launches, device_launches

_EMPTY = (
    "holds no kernels and no operators. Check that the profiled block ran something, "
    "and that the profiler's schedule reached an active step."
)


class _Distributed(Struct):
    rank: int | None = None


def read_trace(file: InputFile) -> Run:
    document, events, mended = read_document(file)
    nesting = Nesting(events.operators, events.origin_us)
    if len(events.activity) or len(events.ranges):
        is_counted = len(events.ranges) and len(events.activity) == len(events.copies)
        launches, warnings = (counter_launches if is_counted else device_launches)(events, nesting)
        device, doubts = read_device(document, events, launches.device.present())
        warnings += doubts
    elif len(events.operators):
        launches, warnings = cpu_launches(events, nesting)
        device = Device("cpu")
    else:
        raise file.fault(_EMPTY)
    distributed = optional(document.distributed_info, _Distributed) or _Distributed()
    return Run(
        name="",
        source="pytorch",
        device=device,
        launches=replace(launches, launch=np.arange(len(launches))),
        provenance=Provenance(rank=distributed.rank),
        warnings=(*mended, *warnings, *_gaps(events, launches)),
        counter_units={OCCUPANCY: "%"} if OCCUPANCY in launches.columns else {},
    )


def _gaps(events: Events, launches: Launches) -> list[str]:
    warnings = []
    if events.malformed:
        warnings.append(f"Left out {counted(events.malformed, 'event')} with a malformed name or time.")
    if untimed := int(np.isnan(events.activity.duration_ns).sum()):
        warnings.append(f"The duration of {counted(untimed, 'launch')} is missing or negative, and so unknown.")
    if launches.op.present() and not launches.shape.present():
        warnings.append("The trace has no shapes, so operators' work is unknown. Profile with record_shapes=True.")
    return warnings
