"""What makes a kernel fail, whatever its output."""

from __future__ import annotations

import sys
from collections.abc import Callable

_CLOCKS = {
    "time": ("time", "time_ns", "perf_counter", "perf_counter_ns", "monotonic", "monotonic_ns"),
    "torch": ("allclose", "equal"),
    "torch.cuda": ("Event", "synchronize"),
    "torch.testing": ("assert_close",),
    "triton.testing": ("do_bench",),
}


class Fault(Exception):
    """Its message is the whole reason."""


def watch_clocks() -> Callable[[], None]:
    """Return a check that the timing and comparison functions are still those of now."""
    kept = [
        (sys.modules[module], name, getattr(sys.modules[module], name, None))
        for module, names in _CLOCKS.items()
        if module in sys.modules
        for name in names
    ]

    def check() -> None:
        for module, name, original in kept:
            if getattr(module, name, None) is not original:
                raise Fault(f"it replaces {module.__name__}.{name}")

    return check


def described(error: BaseException) -> str:
    text = str(error) if isinstance(error, Fault) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())[:300]
