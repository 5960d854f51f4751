"""Evaluates panels over the selected launches."""

from collections.abc import Iterator

import numpy as np

from ..formula import Missing, numbers
from ..metrics.catalog import Metric, Panel, Table
from ..metrics.omniperf.evaluate import evaluate_sheet
from ..metrics.raw import RAW_PREFIX
from ..metrics.scope import Scope
from ..metrics.series import Groups, Normalization, Series, unit_of
from ..result import MetricValue, PanelResult, TableResult, known
from .listings import Listings


def evaluate_panel(panel: Panel, scope: Scope, listings: Listings, normalization: Normalization) -> PanelResult:
    tables = []
    for table in panel.tables:
        if table.sheet:
            result = evaluate_sheet(table, table.sheet, scope, normalization)
            tables += [result] if result.metrics or result.listing else []
            continue
        spec = table.spec
        result = TableResult(
            number=table.number,
            title=spec.title,
            about=spec.about,
            chart=spec.chart,
            instances=spec.instances,
            metrics=_table_metrics(table, scope, normalization),
            listing=listings.get(spec.source) if spec.source and table.is_whole else None,
        )
        if result.metrics or result.listing:
            tables.append(result)
    return PanelResult(panel.number, panel.id, panel.title, panel.about, tables)


def _table_metrics(table: Table, scope: Scope, normalization: Normalization) -> list[MetricValue]:
    if indices := instances_of(table, scope):
        return list(_by_instance(table, scope, indices, normalization))
    values = [evaluate_metric(metric, scope, normalization) for metric in table.metrics]
    if table.spec.sparse and table.is_whole:
        return [value for value in values if value.value] or values[:1]
    return values


def instances_of(table: Table, scope: Scope) -> list[int]:
    if not table.spec.instances:
        return []
    names = {name for metric in table.metrics for formula in metric.formulas for name in formula.names}
    return sorted({index for name in names if name.endswith("[i]") for index in scope.instances_of(name[:-3])})


def _by_instance(table: Table, scope: Scope, indices: list[int], normalization: Normalization) -> Iterator[MetricValue]:
    for index in indices:
        instance = scope.at(index)
        for metric in table.metrics:
            value = evaluate_metric(metric, instance, normalization)
            value.id, value.number, value.instance = f"{metric.id}[{index}]", f"{table.number}.{index}", index
            yield value


def evaluate_metric(metric: Metric, scope: Scope, normalization: Normalization) -> MetricValue:
    result = MetricValue(
        id=metric.id,
        number=metric.number,
        table=metric.table,
        label=metric.label,
        unit=unit_of(metric, normalization),
        better=metric.better,
        about=metric.about,
        raw=_raw_name(metric, scope),
    )
    series = scope.series(metric, normalization)
    if isinstance(series, Missing):
        result.missing, result.needs = str(series), list(series.counters)
    else:
        _add_statistics(result, series)
    if metric.peak:
        result.peak = _peak(metric, scope, series)
        if result.peak and result.value is not None:
            result.pct_of_peak = 100 * result.value / result.peak
    return result


def _add_statistics(result: MetricValue, series: Series) -> None:
    is_known = ~np.isnan(series.values)
    if series.is_total:
        result.value = result.mean = result.min = result.max = float(series.values[is_known].sum())
        return
    values, launches = series.values[is_known], series.launches[is_known]
    low, high = float(values.min()), float(values.max())
    # Clipped, since rounding can carry the mean of equal values just past them.
    result.value = known(np.clip(series.by_group(Groups.single(len(is_known)))[0], low, high))
    result.mean = known(np.clip(np.average(values, weights=launches), low, high))
    result.min, result.max = low, high
    if (launches == 1).all():
        result.median = known(np.median(values))
        result.stddev = known(values.std(ddof=1)) if len(values) > 1 else None


def _peak(metric: Metric, scope: Scope, series: Series | Missing) -> float | None:
    assert metric.peak is not None
    peak = numbers(metric.peak.evaluate(scope))
    if isinstance(peak, np.ndarray):
        weights = scope.duration_ns if isinstance(series, Missing) else series.weights + 0 * series.values
        peak = Groups.single(len(peak)).mean(peak, weights, scope.launches)[0]
    return known(peak) if peak > 0 else None


def _raw_name(metric: Metric, scope: Scope) -> str | None:
    """The vendor's name, where the metric is one counter as it stands."""
    formula = metric.value or (None if metric.per else metric.count)
    if metric.amount.text.startswith(RAW_PREFIX):
        return metric.id
    catalog, columns = scope.subject.catalog, scope.subject.run.launches.columns
    if formula is None or formula.text not in (*formula.names, f"first({', '.join(formula.names)})"):
        return None
    present = (each for name in formula.names for each in catalog.spellings(name) if each in columns)
    first = formula.names[0]
    return next(present, catalog.spelled(first) if first in catalog.counters else None)
