"""A metric's statistics for several stretches of launches, and for all its instances, in one pass."""

from dataclasses import dataclass

import numpy as np

from ..model import Floats, Ints, Mask
from .series import Series


@dataclass(frozen=True, eq=False)
class Stretches:
    """Consecutive runs of a scope's rows, none of them empty. They are reduced along the last axis."""

    starts: Ints
    rows: int

    @classmethod
    def whole(cls, rows: int) -> "Stretches":
        return cls(np.zeros(1, np.int64), rows)

    def sum(self, values: Floats, among: Mask) -> Floats:
        sums: Floats = np.add.reduceat(np.where(among, values, 0.0), self.starts, axis=-1)
        return sums

    def mean(self, values: Floats, weights: Floats, otherwise: Floats) -> Floats:
        """Of the known values; a stretch whose weights are all unknown is weighted by `otherwise`."""
        means = self._weighted(values, weights)
        return np.where(np.isnan(means), self._weighted(values, otherwise), means) if np.isnan(means).any() else means

    def spread(self, of_stretches: Floats) -> Floats:
        """Give each row its stretch's value."""
        return np.repeat(of_stretches, np.diff(self.starts, append=self.rows), axis=-1)

    def _weighted(self, values: Floats, weights: Floats) -> Floats:
        usable = ~np.isnan(values) & (weights > 0)
        with np.errstate(all="ignore"):
            return self.sum(values * weights, usable) / self.sum(weights, usable)


def statistics(series: Series, stretches: Stretches) -> dict[str, Floats]:
    """By the fields of a MetricValue. Only a lone stretch gets a median, since that takes a sort."""
    values, launches = series.values, series.launches
    is_known = ~np.isnan(values)
    samples = stretches.sum(np.ones(1), is_known)
    if series.is_total:
        total = np.where(samples > 0, stretches.sum(values, is_known), np.nan)
        return dict.fromkeys(("value", "mean", "min", "max"), total)
    low, high = (extreme.reduceat(values, stretches.starts, axis=-1) for extreme in (np.fmin, np.fmax))
    # Clipped, since rounding can carry the mean of equal values just past them.
    value, mean = (np.clip(stretches.mean(values, each, launches), low, high) for each in (series.weights, launches))
    found = {"value": value, "mean": mean, "min": low, "max": high}
    if (launches == 1).all():  # summary rows have no samples
        with np.errstate(all="ignore"):
            squares = stretches.sum((values - stretches.spread(mean)) ** 2, is_known)
            found["stddev"] = np.sqrt(squares / np.where(samples > 1, samples - 1, np.nan))
        if len(stretches.starts) == 1:
            ordered, count = np.sort(values, axis=-1), samples.astype(np.int64)
            middles = (np.take_along_axis(ordered, at, axis=-1) for at in ((count - 1) // 2, count // 2))
            found["median"] = sum(middles, np.zeros(1)) / 2
    return found
