"""NVIDIA's unit spellings, old and new, and their factors to base units."""

import re
from functools import cache

_NANOSECONDS = {"n": 1.0, "u": 1e3, "µ": 1e3, "μ": 1e3, "m": 1e6, "": 1e9}
_TIME = re.compile(r"([nuµμm]?)s(?:ec(?:ond)?s?)?")
_SIZE = re.compile(r"([kmgtp]?)(i?)(b|bytes?|hz)")


@cache
def in_base(unit: str) -> tuple[float, str]:
    """The factor and the base unit: times are in ns, and rates per second."""
    above, _, below = unit.strip().partition("/")
    factor, base = _simple(above)
    if not below:
        return factor, base
    divisor, per = _simple(below)
    if per == "ns":
        return factor * 1e9 / divisor, "hz" if base == "cycle" else f"{base}/s"
    return factor / divisor, f"{base}/{per}"


def _simple(unit: str) -> tuple[float, str]:
    if time := _TIME.fullmatch(unit.lower()):
        return _NANOSECONDS[time[1]], "ns"
    if size := _SIZE.fullmatch(unit.lower()):
        power = " kmgtp".index(size[1] or " ")
        return (1024.0 if size[2] else 1000.0) ** power, "hz" if size[3] == "hz" else "byte"
    return 1.0, unit
