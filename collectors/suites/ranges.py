"""The values of one parameter: a value, a range, or a list of either. Sizes become numbers of bytes."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, islice
from typing import Any

from msgspec import field

from kernelscope.errors import ConfigError
from kernelscope.limits import SUITE_CASES
from kernelscope.model.run import Cell
from kernelscope.yaml_files import Strict, validate

_SIZE = re.compile(r"(\d{1,20}(?:\.\d{1,20})?) ?(?:([KMGTkmgt])(i?))?B", re.ASCII)
_LARGEST = 2**63 - 1


class _Range(Strict):
    start: int | float | str = field(name="from")
    to: int | float | str
    step: int | float | str | None = None
    factor: int | float | None = None


def values_of(written: Any, most: int) -> list[Cell]:
    """In the order written, each once. Stops after `most` + 1, so that a mistaken range costs nothing."""
    found: dict[tuple[bool, Cell], Cell] = {}
    values = chain.from_iterable(
        _range(item) if isinstance(item, dict) else [value_of(item)] for item in _items(written)
    )
    for value in islice(values, SUITE_CASES.most + 1):
        found[isinstance(value, bool), value] = value
        if len(found) > most:
            return list(found.values())
    for _ in values:
        raise ConfigError(f"with its repeats, it {SUITE_CASES.passed}. Use ranges that do not overlap.")
    if not found:
        raise ConfigError("has no values.")
    return list(found.values())


def fewest_values(written: Any) -> int:
    """How many values there are at least, found without making any."""
    ranges = (_bounds(item) for item in _items(written) if isinstance(item, dict))
    return max(((end - start) // step + 1 for start, end, step, _ in ranges if step), default=1)


def _items(written: Any) -> list[Any]:
    return written if isinstance(written, list) else [written]


def value_of(written: Any) -> Cell:
    if isinstance(written, str) and (size := _SIZE.fullmatch(written)):
        power = "KMGT".index(size[2].upper()) + 1 if size[2] else 0
        written = round(Fraction(size[1]) * (1024 if size[3] else 1000) ** power)
    if written is None or isinstance(written, str | bool):
        return written
    if not isinstance(written, int | float):
        raise ConfigError(f"{str(written)[:40]} is not a number, a size or text. Put it in quotes to make it text.")
    if not abs(written) <= _LARGEST:
        raise ConfigError(f"{str(written)[:40]} is not a number that a case can take.")
    return written


def _bounds(written: dict[str, Any]) -> tuple[Fraction, Fraction, Fraction, Fraction]:
    """A range's start, end, step and factor."""
    given = validate(written, _Range, "range")
    if (given.step is None) == (given.factor is None):
        raise ConfigError("a range needs one of 'step' and 'factor'.")
    value, end = _number(given.start), _number(given.to)
    step = _number(0 if given.step is None else given.step)
    factor = _number(1 if given.factor is None else given.factor)
    if end < value:
        raise ConfigError(f"the range from {given.start} to {given.to} is empty. Put the smaller end first.")
    if given.factor is None and step <= 0:
        raise ConfigError("'step' must be above 0.")
    if given.step is None and (factor < Fraction("1.001") or value <= 0):
        raise ConfigError("'factor' must be 1.001 or more, and 'from' above 0.")
    return value, end, step, factor


def _range(written: dict[str, Any]) -> Iterator[Cell]:
    value, end, step, factor = _bounds(written)
    is_whole = value.denominator == step.denominator == 1
    while value <= end:
        yield math.floor(value + Fraction(1, 2)) if is_whole else float(value)
        value = value * factor + step
        if value.denominator > 10**60:
            value = Fraction(float(value))


def _number(written: int | float | str) -> Fraction:
    """Exact, so that steps of 0.1 reach their end."""
    value = value_of(written)
    if isinstance(value, str):
        raise ConfigError(f"'{written}' is not a number or a size. Write sizes as in 512KiB, 8MiB or 1.5GB.")
    return Fraction(str(value))
