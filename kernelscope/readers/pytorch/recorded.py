"""What is kept of events' arguments, in forms far smaller than their text."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from math import nan, prod
from operator import attrgetter

import msgspec
import numpy as np
from msgspec import Raw, Struct

from ...model.columns import Floats, Ints
from .decoding import as_array, optional

GEOMETRY = ("grid", "block", "shared")
OF_CALLS = ("correlation", *GEOMETRY)
OF_ACTIVITY = (*OF_CALLS, "device", "stream", "registers", "occupancy", "bytes")
_NULL = Raw(b"null")


class _Details(Struct, gc=False):
    correlation: float | None = None
    device: float | None = None
    stream: float | str | None = None
    grid: list[float] | None = None
    block: list[float] | None = None
    shared: float | None = msgspec.field(default=None, name="shared memory")
    registers: float | None = msgspec.field(default=None, name="registers per thread")
    occupancy: float | None = msgspec.field(default=None, name="est. achieved occupancy %")
    bytes: float | None = None


class _Correlation(Struct, gc=False):
    correlation: float | None = None


class Inputs(Struct, gc=False):
    dims: Raw = msgspec.field(default=_NULL, name="Input Dims")
    old_dims: Raw = msgspec.field(default=_NULL, name="Input dims")
    types: Raw = msgspec.field(default=_NULL, name="Input type")
    values: Raw = msgspec.field(default=_NULL, name="Concrete Inputs")
    strides: Raw = msgspec.field(default=_NULL, name="Input Strides")


class LaunchDetails:
    """A column of numbers for each field. A field that no event has takes no memory."""

    def __init__(self, fields: Sequence[str]) -> None:
        self._columns = {name: array("d") for name in fields}
        self._rows = 0

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(self._filled(name)) if self._columns[name] else np.broadcast_to(nan, self._rows)

    def add(self, args: Sequence[Raw]) -> None:
        found = optional(as_array(args), list[_Details]) or list(map(_details, args))
        for name in self._columns:
            values = list(map(attrgetter(name), found))
            if values.count(None) == len(values):
                continue
            if name in ("grid", "block"):
                values = [prod(sizes) if sizes else None for sizes in values]
            elif name == "stream":
                values = [None if isinstance(stream, str) else stream for stream in values]
            numbers = np.array(values, float)
            self._filled(name).frombytes(np.where(np.isfinite(numbers) & (numbers >= 0), numbers, nan).tobytes())
        self._rows += len(found)

    def _filled(self, name: str) -> "array[float]":
        column = self._columns[name]
        column.extend(array("d", [nan]) * (self._rows - len(column)))
        return column


class OperatorInputs:
    """Each distinct set of inputs once, as the JSON of an `Inputs`, or of null where it is malformed."""

    def __init__(self) -> None:
        self._distinct: dict[bytes, int] = defaultdict(count().__next__)
        self._codes = array("q")

    def add(self, args: Sequence[Raw]) -> None:
        found = optional(as_array(args), list[Inputs | None]) or [optional(each, Inputs) for each in args]
        self._codes.fromlist(list(map(self._distinct.__getitem__, map(msgspec.json.encode, found))))

    @property
    def distinct(self) -> list[bytes]:
        return list(self._distinct)

    @property
    def codes(self) -> Ints:
        return np.asarray(self._codes)


def _details(args: Raw) -> _Details:
    return optional(args, _Details) or _Details((optional(args, _Correlation) or _Correlation()).correlation)
