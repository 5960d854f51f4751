"""Judges each case of a run against its own history."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import partial
from typing import TYPE_CHECKING

from ..analysis.decision import HISTORY_WINDOW, Decision, by_history
from ..analysis.floors import Floors
from ..analysis.moved import Watched
from ..analysis.pairs import pair_of, summary_of
from ..analysis.view import View
from ..errors import counted, listed
from ..result import Kernel, Pair, PairSummary
from .baselines import baseline_times
from .entries import Stated, entry_of, series_by_rank
from .missing import cases_due, ranks_due
from .records import Acceptance, Entry, Measurement, Point, Series

if TYPE_CHECKING:
    from .store import Store


@dataclass
class Judged:
    """One run's verdicts, by series key."""

    view: View
    entry: Entry
    branch: str
    pairs: dict[str, Pair] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> tuple[str, str]:
        return self.branch, self.view.subject.run.name

    @property
    def summary(self) -> PairSummary:
        return summary_of(self.names, list(self.pairs.values()), self.view.ranking.by)


def check(
    store: Store, views: Sequence[View], stated: Stated, branch: str, floors: Floors, *, has_all_ranks: bool = False
) -> list[Judged]:
    """Reads the database, and never writes to it."""
    results = [Judged(view, entry_of(view, stated), branch) for view in views]
    accounted = {series.key for each in results for series in series_by_rank(each.view, each.entry.lane)}
    for judged in results:
        windows, selection = _windows(store, judged), judged.view.selection
        _judge(judged, windows, store.acceptances(branch, windows), floors)
        _name_movers(store, judged, windows)
        if not windows:
            judged.notes.append(_why_no_history(store, judged))
        for due in [] if selection.narrows_launches else cases_due(store, branch, judged.entry, windows):
            if due.series.key not in accounted and selection.could_pick(due.series.name, due.series.short_name):
                accounted.add(due.series.key)
                _list_missing(judged, due.series, due.time_ns)
    for lane in ranks_due(store, branch, [each.entry.lane for each in results]) if has_all_ranks else ():
        _list_missing(results[0], Series(lane.key, f"rank {lane.rank}", f"all of rank {lane.rank}"), None)
    return results


def acceptances_of(judged: Judged, verdicts: Collection[str], note: str | None) -> list[Acceptance]:
    now, commit = datetime.now(timezone.utc), judged.entry.origin.commit
    return [
        Acceptance(
            series_key=key,
            branch=judged.branch,
            earlier_ns=pair.base_ns,
            accepted_ns=pair.new_ns,
            commit=commit,
            note=note,
            time=now,
        )
        for key, pair in judged.pairs.items()
        if pair.verdict in verdicts and pair.base_ns and pair.new_ns
    ]


def against_history(series: Series, times: Sequence[float], new_ns: float, floors: Floors) -> Decision:
    return by_history(times, new_ns, partial(floors.pct_for, series.name, series.short_name))


def _windows(store: Store, judged: Judged) -> dict[str, list[Point]]:
    """A result that was stored before its check is no evidence for itself, unless there is no other."""
    entry = judged.entry
    own = {run.id for run in store.runs(branch=judged.branch, content=entry.content, limit=1)}
    windows = store.windows(judged.branch, [each.series.key for each in entry.measurements], HISTORY_WINDOW + len(own))
    if own and all(point.run_id in own for points in windows.values() for point in points):
        judged.notes.append("This very result is all that is stored, so it was judged against itself.")
    return {key: [point for point in points if point.run_id not in own] or points for key, points in windows.items()}


def _judge(
    judged: Judged, windows: dict[str, list[Point]], acceptances: dict[str, list[Acceptance]], floors: Floors
) -> None:
    skipped = []
    for kernel, measurement in zip(judged.view.kernels, judged.entry.measurements, strict=True):
        series = measurement.series
        points = windows.get(series.key, [])
        if kernel.status == "skipped" and not (points and points[-1].time_ns):
            skipped.append(kernel.short_name)
            continue
        times = baseline_times(points, acceptances.get(series.key, ()))
        judged.pairs[series.key] = _pair(judged.names, kernel, series, times, floors)
    if skipped:
        judged.notes.append(f"{counted(len(skipped), 'case')} skipped here and in the baseline: {listed(skipped)}.")


def _pair(names: tuple[str, str], new: Kernel, series: Series, times: Sequence[float], floors: Floors) -> Pair:
    base = _stand_in(series, times[-1]) if times else None
    pair = pair_of(names, base, new, lambda _, new_ns: against_history(series, times, new_ns, floors))
    pair.base_count, pair.new_rank = None, new.rank
    if pair.speedup and pair.new_ns:
        pair.base_ns = round(pair.speedup * pair.new_ns, 6)
    return pair


def _stand_in(series: Series, time_ns: float | None) -> Kernel:
    return Kernel(rank=0, name=series.name, short_name=series.short_name, params=series.params, median_ns=time_ns)


def _name_movers(store: Store, judged: Judged, windows: dict[str, list[Point]]) -> None:
    """Against the stored run whose time is nearest the baseline."""
    changed: dict[int, dict[str, Measurement]] = {}
    for each in judged.entry.measurements:
        pair = judged.pairs.get(each.series.key)
        if pair and pair.speedup and pair.verdict != "same" and (base_ns := pair.base_ns):
            distances = [(abs((p.time_ns or 0) - base_ns), -p.run_id) for p in windows[each.series.key]]
            changed.setdefault(-min(distances)[1], {})[each.series.key] = each
    watched = Watched(judged.view.ranking)
    for run_id, measurements in changed.items():
        for before in store.measurements(run_id, measurements):
            pair = judged.pairs[before.series.key]
            pair.moved = watched.moved(before.metrics, measurements[before.series.key].metrics)
            pair.base_pct_of_roof = before.pct_of_roof


def _list_missing(judged: Judged, series: Series, time_ns: float | None) -> None:
    pair = pair_of(judged.names, _stand_in(series, time_ns), None)
    judged.pairs[series.key], pair.base_count = pair, None


def _why_no_history(store: Store, judged: Judged) -> str:
    lane, lanes = judged.entry.lane, store.lanes(judged.branch)
    if not lanes:
        return f"The history in {store.name} is empty, so nothing was judged. Store a baseline with 'history add'."
    if lane in lanes:
        return f"None of these cases is stored on {judged.branch}, so nothing was judged."
    others = listed(each.label for each in lanes)
    return f"{judged.branch} has no run on {lane.label}, so nothing was judged. It has runs on {others}."
