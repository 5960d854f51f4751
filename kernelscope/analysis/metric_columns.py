"""Any metric as a column, with a value for each kernel."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..formula import Missing
from ..metrics.catalog import Metric
from ..metrics.scope import Scope
from ..metrics.series import Normalization, unit_of
from ..result import known
from .view import View

MOST_COLUMNS = 12
_MOST_CELLS = 20_000_000  # beyond this, reading every counter to see which metrics have a value takes too long
_MOST_TRIED = 500


@dataclass(frozen=True)
class MetricColumn:
    id: str
    label: str
    unit: str
    values: list[float | None]  # the ratio of sums for each of `view.kernels`, in base units


def metric_columns(view: View, ids: Iterable[str], normalization: Normalization) -> list[MetricColumn]:
    """Ids that name no metric of this run are passed over."""
    ranking, ranks, columns = view.ranking, [kernel.rank for kernel in view.kernels], []
    metrics = {metric.id: metric for metric in filter(None, map(view.subject.catalog.metric, ids))}
    for metric in list(metrics.values())[:MOST_COLUMNS]:
        series = ranking.scope.series(metric, normalization)
        values = np.full(len(ranks), np.nan) if isinstance(series, Missing) else series.by_group(ranking.groups)[ranks]
        unit = unit_of(metric, normalization)
        columns.append(MetricColumn(metric.id, metric.label, unit, list(map(known, values.tolist()))))
    return columns


def offered_metrics(view: View) -> list[Metric]:
    """The metrics that have a value for the first launch of some kernel, then the run's own counters."""
    subject, ranking = view.subject, view.ranking
    launches, metrics = subject.run.launches, list(subject.catalog.metrics.values())
    if len(launches) * len(launches.columns) <= _MOST_CELLS:
        _, firsts = np.unique(ranking.groups.index, return_index=True)
        sample = Scope(subject, np.sort(ranking.scope.rows[firsts[:_MOST_TRIED]]))
        metrics = [metric for metric in metrics if not isinstance(sample.series(metric), Missing)]
    counters = (each for name, each in subject.catalog.raw.items() if name not in subject.catalog.metrics)
    return [*metrics, *(counter for counter in counters if not counter.id.endswith("]"))]
