"""Notices that a timer, a synchronisation or a comparison has been replaced."""

from __future__ import annotations

import sys
from functools import reduce

_CLOCKS = ("perf_counter", "monotonic", "time", "process_time")
_ON_DEVICE = ("synchronize", "Event", "Event.record", "Event.elapsed_time", "Event.synchronize", "Stream.synchronize")
_WATCHED = (
    *(f"time.{clock}{unit}" for clock in _CLOCKS for unit in ("", "_ns")),
    *(f"torch.{kind}.{name}" for kind in ("cpu", "cuda", "npu") for name in _ON_DEVICE),
    *(f"torch.{name}" for name in ("allclose", "isclose", "equal", "save", "load", "_C._cuda_synchronize")),
    *(f"torch.Tensor.{name}" for name in ("clone", "copy_", "cpu", "detach")),
    "threading.enumerate",
    f"{__name__.rpartition('.')[0]}.side:perf_counter_ns",
)


class Guard:
    """Made before a side's file is imported."""

    def __init__(self) -> None:
        self._before = {name: found for name in _WATCHED if (found := _look_up(name)) is not None}

    def replaced(self) -> list[str]:
        return [name for name, before in self._before.items() if _look_up(name) is not before]


def _look_up(name: str) -> object:
    module, _, path = name.partition(":" if ":" in name else ".")
    start: object = sys.modules.get(module)
    return reduce(lambda owner, part: getattr(owner, part, None), path.split("."), start)
