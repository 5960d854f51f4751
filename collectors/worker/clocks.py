"""Reads a device's clock, and whether it is being throttled. What cannot be read is None."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Optional

Reading = tuple[Optional[float], Optional[bool]]  # noqa: UP045 (Hz, and whether throttled)
_NVML_SM_CLOCK = 1
_NVML_SLOWDOWNS = 0x4 | 0x8 | 0x20 | 0x40 | 0x80  # power cap, hardware slowdown, two thermal ones, power brake


def reader(properties: Any, root: Path = Path("/")) -> Callable[[], Reading]:
    """`properties` are torch's of the device, or None for the CPU."""
    if properties is None:
        return _Cpu(root).read
    with suppress(AttributeError, StopIteration):
        bus = f"{properties.pci_domain_id:04x}:{properties.pci_bus_id:02x}:{properties.pci_device_id:02x}.0"
        clock = next((root / "sys/bus/pci/devices" / bus).glob("hwmon/hwmon*/freq1_input"))
        return lambda: (_number(clock), None)
    with suppress(AttributeError, OSError):
        nvml, handle = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.c_void_p()
        uuid = f"GPU-{properties.uuid}".encode()
        if not nvml.nvmlInit_v2() and not nvml.nvmlDeviceGetHandleByUUID(uuid, ctypes.byref(handle)):
            return partial(_ask_nvml, nvml, handle)
    return lambda: (None, None)


def _ask_nvml(nvml: Any, handle: ctypes.c_void_p) -> Reading:
    mhz, reasons = ctypes.c_uint(), ctypes.c_ulonglong()
    has_clock = not nvml.nvmlDeviceGetClockInfo(handle, _NVML_SM_CLOCK, ctypes.byref(mhz))
    ask_reasons = getattr(nvml, "nvmlDeviceGetCurrentClocksThrottleReasons", None)
    has_reasons = ask_reasons and not ask_reasons(handle, ctypes.byref(reasons))
    return mhz.value * 1e6 if has_clock else None, bool(reasons.value & _NVML_SLOWDOWNS) if has_reasons else None


class _Cpu:
    """The first core that we may use stands for all."""

    def __init__(self, root: Path) -> None:
        first = min(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
        self._folder = root / f"sys/devices/system/cpu/cpu{first}"
        self._events: float | None = None

    def read(self) -> Reading:
        khz = _number(self._folder / "cpufreq/scaling_cur_freq")
        before, self._events = self._events, _number(self._folder / "thermal_throttle/core_throttle_count")
        return khz * 1e3 if khz else None, None if before is None or self._events is None else self._events > before


def _number(path: Path) -> float | None:
    try:
        return float(path.read_text())
    except (OSError, ValueError):
        return None
