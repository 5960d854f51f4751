"""Finds the stored cases that a result lacks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from .records import Entry, Lane, Measurement, Point

if TYPE_CHECKING:
    from .store import Store


def cases_due(store: Store, branch: str, entry: Entry, windows: Mapping[str, Sequence[Point]]) -> list[Measurement]:
    """A database may hold several suites, so they are those of the latest run that shares the most cases."""
    if windows:
        shared = Counter(point.run_id for points in windows.values() for point in points)
        most = max(shared.values())
        models = store.runs(ids=[run_id for run_id, count in shared.items() if count == most], limit=1)
        return _ran(store, models[0].id) if models[0].cases > most else []
    # Where only the parameters changed, the gate must not go quiet.
    latest = [each for run in store.runs(branch=branch, lane=entry.lane, limit=1) for each in _ran(store, run.id)]
    names = {each.series.name for each in entry.measurements}
    return latest if any(each.series.name in names for each in latest) else []


def ranks_due(store: Store, branch: str, lanes: Collection[Lane]) -> Iterator[Lane]:
    """The absent ranks that were stored with the latest results of these."""
    jobs = {replace(lane, rank=None): lane for lane in lanes if lane.rank is not None}
    for lane in store.lanes(branch) if jobs else ():
        if lane.rank is not None and lane not in lanes and (fellow := jobs.get(replace(lane, rank=None))):
            latest = (run for each in (lane, fellow) for run in store.runs(branch=branch, lane=each, limit=1))
            if len({run.origin.commit for run in latest}) == 1:
                yield lane


def _ran(store: Store, run_id: int) -> list[Measurement]:
    return [each for each in store.measurements(run_id) if each.status != "skipped"]
