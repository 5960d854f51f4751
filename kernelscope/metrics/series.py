"""A metric over launches, and its ratio of sums over any grouping of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..formula import Formula, Missing, Value, numbers, parse
from ..model import Floats, Ints, Mask
from .catalog import Metric

Normalization: TypeAlias = Literal["per_kernel", "per_wave", "per_cycle", "per_second"]
# The divisor of a plain count, and what it adds to the unit. Each vendor defines `waves` and `cycles`.
NORMALIZATIONS: dict[Normalization, tuple[str, str]] = {
    "per_kernel": ("launches", "launch"),
    "per_wave": ("waves", "wave"),
    "per_cycle": ("cycles", "cycle"),
    "per_second": ("seconds", "s"),
}


@dataclass(frozen=True, eq=False)
class Groups:
    """Assigns each row to one of `size` groups."""

    index: Ints
    size: int

    @classmethod
    def single(cls, rows: int) -> Groups:
        return cls(np.zeros(rows, np.int64), 1)

    def total(self, values: Floats | float) -> Floats:
        """The sum of the known values; NaN for a group that has none."""
        values = np.broadcast_to(values, self.index.shape)
        known = ~np.isnan(values)
        index = self.index[known]
        sums = np.bincount(index, values[known], self.size)
        return np.where(np.bincount(index, minlength=self.size) > 0, sums, np.nan)

    def any(self, flags: Mask) -> Mask:
        return np.bincount(self.index[flags], minlength=self.size) > 0

    def ratio(self, top: Floats | float, bottom: Floats | float) -> Floats:
        """The ratio of sums over the rows that have both."""
        usable = ~np.isnan(top) & (bottom > 0)
        return self.total(np.where(usable, top, np.nan)) / self.total(np.where(usable, bottom, np.nan))

    def mean(self, values: Floats | float, weights: Floats, otherwise: Floats) -> Floats:
        """The weighted mean; a group whose weights are all unknown is weighted by `otherwise`."""
        means = self.ratio(values * weights, weights)
        return np.where(np.isnan(means), self.ratio(values * otherwise, otherwise), means)


@dataclass(frozen=True, eq=False)
class Series:
    """Weighting each launch by its own divisor makes the mean a ratio of sums."""

    values: Floats
    weights: Floats
    launches: Floats
    is_total: bool = False

    def by_group(self, groups: Groups) -> Floats:
        return groups.total(self.values) if self.is_total else groups.mean(self.values, self.weights, self.launches)


def unit_of(metric: Metric, normalization: Normalization) -> str:
    return f"{metric.unit or 'count'}/{NORMALIZATIONS[normalization][1]}" if metric.is_normalized else metric.unit


def divisor_of(metric: Metric, normalization: Normalization) -> Formula:
    """What weighs a launch: a count's divisor, or the time behind a value."""
    if metric.count is None:
        return metric.weight or parse("seconds")
    return metric.per or parse(NORMALIZATIONS[normalization][0])


def series_of(
    metric: Metric, lookup: Callable[[str], Value], launches: Floats, normalization: Normalization = "per_kernel"
) -> Series | Missing:
    divisor = divisor_of(metric, normalization)
    amount, weight = metric.amount.evaluate(lookup), divisor.evaluate(lookup)
    if missing := Missing.among([amount, weight] if metric.count else [amount]):
        return missing
    if not len(launches):
        return Missing.because("nothing ran")
    values, weights, _ = np.broadcast_arrays(numbers(amount), numbers(weight), launches)
    if np.isnan(values).all():
        return Missing.because("its formula has no answer for these launches")
    if metric.count:
        usable = weights > 0
        if not (usable & ~np.isnan(values)).any():
            return Missing.because(f"its divisor, {divisor.text}, is zero")
        scale = 100.0 if metric.per and metric.unit == "%" else 1.0
        values = scale * values / np.where(usable, weights, np.nan)
    return Series(values, weights, launches, is_total=metric.total is not None)
