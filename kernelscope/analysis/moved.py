"""Names the metrics that differ most between two kernels, so that a comparison says why."""

from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from ..metrics.series import unit_of
from ..model import Floats
from ..result import Moved
from .ranking import Ranking

_MOST = 5
_LEAST_CHANGE = 0.03  # of the larger side; a percentage need only pass its floor
_POINTS_AS_TELLING_AS_ALL = 50  # a percentage that moves this far ranks with a count that drops to zero


class _Watched(NamedTuple):
    moved: Moved
    floor: float
    base: Floats
    new: Floats


class Movers:
    """Works out each watched metric once, for all the kernels of both sides."""

    def __init__(self, base: Ranking, new: Ranking) -> None:
        catalogs = base.scope.subject.catalog, new.scope.subject.catalog
        is_one_vendor = base.scope.subject.chip.vendor == new.scope.subject.chip.vendor
        floors = catalogs[0].watch | (catalogs[0].watch_within_vendor if is_one_vendor else {})
        self._watched: list[_Watched] = []
        for name, metric in catalogs[0].metrics.items():
            floor = next((floor for glob, floor in floors.items() if fnmatchcase(name, glob)), None)
            if floor is None or name not in catalogs[1].metrics:
                continue
            before, after = (side.figures.column(side.figures(name)) for side in (base, new))
            if not (np.isnan(before).all() or np.isnan(after).all()):
                better = {"higher": True, "lower": False}.get(metric.better)
                template = Moved(name, metric.label, unit_of(metric, "per_kernel"), 0, 0, better)
                self._watched.append(_Watched(template, floor, before, after))

    def between(self, base_rank: int, new_rank: int) -> list[Moved]:
        scored = []
        for template, floor, before, after in self._watched:
            base, new = float(before[base_rank]), float(after[new_rank])
            change, size = abs(new - base), max(abs(base), abs(new))
            if change > floor and (template.unit == "%" or change >= _LEAST_CHANGE * size):
                better = None if template.better is None else (new > base) == template.better
                score = change / (_POINTS_AS_TELLING_AS_ALL if template.unit == "%" else size + floor)
                scored.append((score, Moved(template.id, template.label, template.unit, base, new, better)))
        return [moved for _, moved in sorted(scored, key=lambda each: (-each[0], each[1].id))[:_MOST]]
