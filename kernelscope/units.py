"""Numbers as people read them. Everything is stored in base units and scaled only here."""

import math
from dataclasses import dataclass

UNKNOWN = "–"
TIME_UNITS = {"s": 1e9, "ms": 1e6, "us": 1e3, "ns": 1.0}
_PREFIXES = ("", "k", "M", "G", "T", "P", "E")
_PREFIXED = ("B", "FLOP", "OP", "Hz")


def symbol_of(unit: str) -> str:
    """The part of a unit worth writing in a sentence that already names what is counted."""
    head, _, tail = unit.partition("/")
    if head not in ("%", "ns", "bytes", *_PREFIXED):
        return ""
    return head if tail == "launch" else unit


@dataclass(frozen=True)
class Notation:
    time_unit: str | None = None  # by default, whichever fits
    decimals: int | None = None  # by default, three significant digits

    def number(self, value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return UNKNOWN
        if self.decimals is not None:
            return f"{value:,.{self.decimals}f}"
        if value == round(value) or abs(value) >= 99.95:
            return f"{value + 0.0:,.0f}"
        return f"{value:.1e}" if abs(value) < 1e-3 else f"{value:#.3g}"

    def text(self, value: float | None, unit: str = "") -> str:
        """Such as `11.6 ms`, `1.80 TB/s` or `56%`."""
        if value is None or not math.isfinite(value):
            return UNKNOWN
        if unit == "%":
            return self._percent(value)
        divisor, scaled_unit = self.scale(value, unit)
        return f"{self.number(value / divisor)} {scaled_unit}".rstrip()

    def scale(self, value: float, unit: str) -> tuple[float, str]:
        """The divisor and unit that suit a value, so that a row of figures can share them."""
        size = abs(value) * 1.0005  # 999.7 rounds up to the next prefix
        head, slash, tail = unit.partition("/")
        if head == "ns":
            name = self.time_unit or next((name for name, ns in TIME_UNITS.items() if size >= ns), "ns")
            return TIME_UNITS[name], f"{name}{slash}{tail}"
        if unit == "bytes" and size >= 1024:  # a capacity, as against traffic
            power = min(int(math.log2(size) // 10), 4)
            return 1024.0**power, f"{' KMGT'[power]}iB"
        power = min(int(math.log10(size) // 3), len(_PREFIXES) - 1) if size >= 1000 else 0
        if head in _PREFIXED and unit != "FLOP/B":
            return 1000.0**power, f"{_PREFIXES[power]}{unit}"
        if power >= 2 and unit != "%":
            return 1000.0**power, f"{_PREFIXES[power]} {unit}".rstrip()
        return 1.0, unit

    def _percent(self, value: float) -> str:
        if self.decimals is not None:
            return f"{self.number(value)}%"
        if 0 < value < 0.05:
            return "<0.1%"
        return f"{value:.1f}%" if 0 < abs(value) < 9.95 else f"{value:,.0f}%"
