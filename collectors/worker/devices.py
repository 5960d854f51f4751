"""Finds a torch device, says what it is, and times calls with its events."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any

import torch

_HOLD_CYCLES = 1_000_000  # some hundreds of microseconds, which is longer than torch takes to queue a call
_HOLD_SIZE, _HOLD_CALLS = 2048, 4


class Target:
    """`module` is torch.cuda or torch.npu, which share the calls used here, and None for the CPU."""

    def __init__(self, device: str = "cpu", module: Any = None) -> None:
        self.device = device
        self._module = module
        self._ballast: torch.Tensor | None = None
        self.timer = self._time if module else None

    def describe(self) -> dict[str, Any]:
        if not self._module:
            return {"device": "cpu", "vendor": "cpu"}
        index = self._module.current_device()
        properties = self._module.get_device_properties(index)
        arch, units = None, getattr(properties, "multi_processor_count", None)
        if self.device.startswith("npu"):
            vendor, units = "ascend", getattr(properties, "cube_core_num", None)
        elif getattr(torch.version, "hip", None):
            vendor, arch = "amd", getattr(properties, "gcnArchName", "").partition(":")[0] or None
            # On RDNA, HIP counts workgroup processors, which are two compute units each.
            if units and arch and arch.startswith("gfx1"):
                units *= 2
        else:
            vendor, arch = "nvidia", f"sm_{properties.major}{properties.minor}"
        figures = {
            "compute_units": units,
            "memory_size": properties.total_memory,
            "l2_size": getattr(properties, "L2_cache_size", None),
        }
        return {
            "device": self.device,
            "vendor": vendor,
            "name": properties.name,
            "arch": arch,
            "figures": {name: value for name, value in figures.items() if value},
            "free_bytes": self._module.mem_get_info(index)[0] if hasattr(self._module, "mem_get_info") else None,
        }

    def properties(self) -> Any:
        return self._module.get_device_properties(self._module.current_device()) if self._module else None

    def synchronize(self) -> None:
        if self._module:
            self._module.synchronize()

    def release_memory(self) -> None:
        if self._module:
            self._module.empty_cache()

    @contextmanager
    def rounding(self, *, tf32: bool) -> Iterator[None]:
        """Allow or forbid rounded inputs to float32 products and convolutions, whatever the default is."""
        if not self._module:
            yield
            return
        if self.device.startswith("npu"):
            flag, owners = "allow_hf32", (self._module.matmul, self._module.conv)
        else:
            flag, owners = "allow_tf32", (torch.backends.cuda.matmul, torch.backends.cudnn)
        with ExitStack() as stack:
            for owner in owners:
                stack.callback(setattr, owner, flag, getattr(owner, flag))
                setattr(owner, flag, tf32)
            yield

    def _time(self, call: Callable[[], object]) -> int:
        start, end = self._module.Event(enable_timing=True), self._module.Event(enable_timing=True)
        self._hold()
        start.record()
        call()
        end.record()
        self._module.synchronize()
        return round(float(start.elapsed_time(end)) * 1e6)

    def _hold(self) -> None:
        """Keep the device busy while the call is queued, or the events would time the host's dispatch too."""
        if hasattr(self._module, "_sleep"):
            self._module._sleep(_HOLD_CYCLES)
            return
        if self._ballast is None:
            self._ballast = torch.zeros(2, _HOLD_SIZE, _HOLD_SIZE, dtype=torch.float16, device=self.device)
        for _ in range(_HOLD_CALLS):
            torch.mm(self._ballast[0], self._ballast[0], out=self._ballast[1])


def open_target(name: str) -> Target:
    """`name` is cpu, cuda[:N], npu[:N], N for whichever accelerator there is, or auto, which falls back to the CPU."""
    if name == "cpu":
        return Target()
    kind, _, number = (f":{name}" if name.isdecimal() else name).partition(":")
    index = int(number or 0)
    for each in ("cuda", "npu") if kind in ("", "auto") else (kind,):
        module = _module_of(each)
        if module and module.is_available():
            if index >= module.device_count():
                raise LookupError(f"torch sees {module.device_count()} {each} device(s), numbered from 0")
            module.set_device(index)
            return Target(f"{each}:{index}", module)
    if kind == "auto":
        return Target()
    raise LookupError(f"torch {torch.__version__} sees no {f'{kind} device' if kind else 'accelerator'}")


def _module_of(kind: str) -> Any:
    if kind == "npu":
        with suppress(ImportError):
            import_module("torch_npu")  # adds torch.npu
    return getattr(torch, kind, None)
