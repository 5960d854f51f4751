"""The metrics of a profile's launches, by column."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...model import Floats, Ints, Mask


@dataclass(eq=False)
class Metrics:
    """A metric may be given and yet unknown, as when ncu prints n/a."""

    launches: int
    values: dict[str, Floats] = field(default_factory=dict)  # in base units
    given: dict[str, Mask] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, launches: int, rows: Iterable[Mapping[str, float]]) -> Metrics:
        """Takes one launch at a time, so that their dictionaries are never all held."""
        alike: dict[tuple[str, ...], dict[int, Floats]] = {}
        for at, row in enumerate(rows):
            alike.setdefault(tuple(row), {})[at] = np.fromiter(row.values(), np.float64, len(row))
        metrics = cls(launches)
        for names, members in alike.items():
            places, block = np.array(list(members)), np.stack(list(members.values()), axis=1)
            members.clear()
            for name, values in zip(names, block, strict=True):
                metrics.put(name, places, values)
        return metrics

    def __getitem__(self, name: str) -> Floats:
        return self.values[name] if name in self.values else np.full(self.launches, np.nan)

    def put(self, name: str, places: Ints | Mask, values: Floats) -> None:
        if len(values):
            if name not in self.values:
                self.values[name], self.given[name] = np.full(self.launches, np.nan), np.zeros(self.launches, bool)
            self.values[name][places], self.given[name][places] = values, True

    def fill(self, name: str, values: Floats, given: Mask) -> None:
        """Only where the metric is not given yet."""
        places = given & ~self.given[name] if name in self.given else given
        self.put(name, places, values[places])

    def complete_from(self, other: Metrics) -> None:
        for name, values in other.values.items():
            self.fill(name, values, other.given[name])
        self.units = other.units | self.units

    def names(self) -> list[str]:
        """In the order in which the launches bring them."""
        return sorted(self.given, key=lambda name: int(self.given[name].argmax()))

    def names_at(self, place: int) -> set[str]:
        return {name for name, given in self.given.items() if given[place]}

    def take(self, places: Ints) -> Metrics:
        given = {name: each for name, all_given in self.given.items() if (each := all_given[places]).any()}
        return Metrics(len(places), {name: self.values[name][places] for name in given}, given, self.units)
