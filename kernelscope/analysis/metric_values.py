"""Evaluates one metric for stretches of launches."""

from collections.abc import Sequence

import numpy as np

from ..formula import Missing, numbers
from ..metrics.catalog import Metric
from ..metrics.raw import RAW_PREFIX
from ..metrics.scope import Scope
from ..metrics.series import Normalization, Series, divisor_of, unit_of
from ..metrics.statistics import Stretches, statistics
from ..model import Floats
from ..result import MetricValue

_NOT_THERE = "its inputs are unknown for these launches"


def evaluate_metric(metric: Metric, scope: Scope, normalization: Normalization) -> MetricValue:
    """Over all the scope's launches."""
    return metric_values(metric, scope, Stretches.whole(len(scope.rows)), normalization)[0][0]


def metric_values(
    metric: Metric, scope: Scope, stretches: Stretches, normalization: Normalization
) -> list[Sequence[MetricValue]]:
    """For each stretch, a value for each instance of the scope; or just one, where it has no instances."""
    series = scope.series(metric, normalization)
    figures = {} if isinstance(series, Missing) else statistics(series, stretches)
    if metric.peak and len(scope.rows):
        figures["peak"] = _peaks(metric, scope, series, stretches)
        figures["pct_of_peak"] = 100 * figures.get("value", np.nan) / figures["peak"]
    instances: Sequence[int | None] = scope.instances or [None]
    shape = len(instances), len(stretches.starts)
    blank = np.zeros(shape)
    cells = {name: (values + blank).T.tolist() for name, values in figures.items()}
    unit, raw = unit_of(metric, normalization), _raw_name(metric, scope)
    table_number = (metric.number or "").rpartition(".")[0]
    values: list[Sequence[MetricValue]] = []
    for stretch in range(shape[1]):
        row = []
        for at, instance in enumerate(instances):
            value = MetricValue(
                id=metric.id if instance is None else f"{metric.id}[{instance}]",
                number=metric.number if instance is None else f"{table_number}.{instance}",
                table=metric.table,
                label=metric.label,
                unit=unit,
                better=metric.better,
                about=metric.about,
                raw=raw,
                instance=instance,
                **{name: cell for name, each in cells.items() if abs(cell := each[stretch][at]) < np.inf},
            )
            if isinstance(series, Missing):
                value.missing, value.needs = str(series), list(series.counters)
            elif value.value is None:
                divisor = divisor_of(metric, normalization).text
                value.missing = f"its divisor, {divisor}, is zero, or {_NOT_THERE}" if metric.count else _NOT_THERE
            row.append(value)
        values.append(row)
    return values


def _peaks(metric: Metric, scope: Scope, series: Series | Missing, stretches: Stretches) -> Floats:
    """A peak that differs between launches is weighted as the value is."""
    assert metric.peak is not None
    peak = np.asarray(numbers(metric.peak.evaluate(scope)))
    if peak.ndim:
        weights = scope.duration_ns if isinstance(series, Missing) else series.weights + 0 * series.values
        peak = stretches.mean(peak, weights, scope.launches)
    return np.where(peak > 0, peak, np.nan)


def _raw_name(metric: Metric, scope: Scope) -> str | None:
    """The vendor's name, where the metric is one counter as it stands."""
    formula = metric.amount
    if formula.text.startswith(RAW_PREFIX):
        return metric.id
    if metric.per or metric.total or formula.text not in (*formula.names, f"first({', '.join(formula.names)})"):
        return None
    catalog, columns = scope.subject.catalog, scope.subject.run.launches.columns
    present = (each for name in formula.names for each in catalog.spellings(name) if each in columns)
    first = formula.names[0]
    return next(present, catalog.spelled(first) if first in catalog.counters else None)
