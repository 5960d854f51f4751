"""Matches the kernels of two runs, and says which got faster or slower and what moved."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, TypeAlias

from ..names import readable
from ..result import Kernel, Pair, PairSummary, Verdict
from .decision import by_threshold
from .moved import Movers

if TYPE_CHECKING:
    from .view import View

DEFAULT_THRESHOLD_PCT = 5.0
_Match: TypeAlias = tuple[Kernel | None, Kernel | None]


def compare_views(base: View, new: View, threshold_pct: float) -> tuple[list[Pair], PairSummary]:
    """Where a filter picks one kernel on each side, those two are a pair, whatever they are called."""
    names = base.subject.run.name, new.subject.run.name
    is_paired = all(view.selection.kernels and len(view.kernels) == 1 for view in (base, new))
    sides = (base, new) if is_paired else _comparable(base, new)
    matches = [(base.kernels[0], new.kernels[0])] if is_paired else _matches(*sides)
    movers = Movers(sides[0].ranking, sides[1].ranking)
    pairs = []
    for before, after in matches:
        pair = _pair(names, before, after, threshold_pct)
        if before and after:
            pair.moved = movers.between(before.rank, after.rank)
        if sides[0] is base:
            pair.base_rank, pair.new_rank = before.rank if before else None, after.rank if after else None
        elif not any(side.op for side in (before, after) if side):
            pair.reason = "no operator is known, so it cannot be matched"
        pairs.append(pair)
    return pairs, _summary(names, pairs, "pair" if is_paired else sides[0].ranking.by)


def _comparable(base: View, new: View) -> tuple[View, View]:
    """Two vendors' kernels share no names, but their operators and shapes do."""
    views = base, new
    is_by_kernel = all(view.selection.group_by is None and view.ranking.by == "kernel" for view in views)
    if not is_by_kernel or base.subject.chip.vendor == new.subject.chip.vendor:
        return views
    if not all(view.scope.labels("op").present() for view in views):
        return views
    has_shapes = all(view.scope.labels("shape").present() for view in views)
    return base.regrouped("shape" if has_shapes else "op"), new.regrouped("shape" if has_shapes else "op")


def _identity(kernel: Kernel, name: str | None = None) -> Hashable:
    """Tools differ in where they put blanks."""
    params = tuple(sorted((key, str(value)) for key, value in kernel.params.items()))
    return name or readable(kernel.name).replace(" ", ""), params


def _matches(base: View, new: View) -> list[_Match]:
    """First by name and parameters; what is left over, by the family of its operator."""
    identities: list[Callable[[Kernel], Hashable]] = [_identity]
    if base.ranking.by == "shape":
        families = base.subject.catalog.operators.items()

        def by_family(kernel: Kernel) -> Hashable:
            found = (family for family, globs in families if any(fnmatchcase(kernel.name, glob) for glob in globs))
            return _identity(kernel, next(found, None))

        identities.append(by_family)
    partners: dict[int, Kernel] = {}
    unmatched = list(new.kernels)
    for identity in identities:
        waiting: dict[Hashable, list[Kernel]] = {}
        for kernel in unmatched:
            waiting.setdefault(identity(kernel), []).append(kernel)
        for kernel in base.kernels:
            if kernel.rank not in partners and (twins := waiting.get(identity(kernel))):
                partners[kernel.rank] = twins.pop(0)
        unmatched = sorted((kernel for twins in waiting.values() for kernel in twins), key=lambda each: each.rank)
    matches: list[_Match] = [(kernel, partners.get(kernel.rank)) for kernel in base.kernels]
    matches += [(None, kernel) for kernel in unmatched]
    return sorted(matches, key=lambda match: -max((side.total_ns or 0) if side else 0 for side in match))


def _call_ns(kernel: Kernel | None) -> float | None:
    return (kernel.median_ns or kernel.mean_ns) if kernel and kernel.status == "ok" else None


def _pair(names: tuple[str, str], base: Kernel | None, new: Kernel | None, threshold_pct: float) -> Pair:
    shown = base or new
    assert shown is not None
    base_ns, new_ns = _call_ns(base), _call_ns(new)
    verdict, reason = _verdict(base, new, threshold_pct)
    is_renamed = base and new and _identity(base) != _identity(new)
    return Pair(
        base=names[0],
        new=names[1],
        name=shown.name,
        short_name=f"{shown.short_name} → {new.short_name}" if new and is_renamed else shown.short_name,
        params=shown.params,
        base_ns=base_ns,
        new_ns=new_ns,
        speedup=base_ns / new_ns if base_ns and new_ns else None,
        verdict=verdict,
        reason=reason,
        base_count=base.count if base else None,
        new_count=new.count if new else None,
        base_pct_of_roof=base.pct_of_roof if base else None,
        new_pct_of_roof=new.pct_of_roof if new else None,
    )


def _verdict(base: Kernel | None, new: Kernel | None, threshold_pct: float) -> tuple[Verdict, str | None]:
    if new is None or new.status == "skipped":
        return "missing", new.reason if new else None
    if new.status == "failed":
        return "failed", new.reason
    if base is None or base.status != "ok":
        return "new", None if base is None else f"{base.status} in the baseline"
    base_ns, new_ns = _call_ns(base), _call_ns(new)
    if not base_ns or not new_ns:
        return "inconclusive", "one side has no duration"
    return by_threshold(base_ns, new_ns, threshold_pct), None


def _summary(names: tuple[str, str], pairs: Sequence[Pair], matched_by: str) -> PairSummary:
    times = [(pair.base_ns, pair.new_ns) for pair in pairs if pair.base_ns and pair.new_ns]
    if not times:
        return PairSummary(*names, matched_by, 0, None, None, None)
    speedups = [base / new for base, new in times]
    geomean = math.exp(math.fsum(map(math.log, speedups)) / len(speedups))
    sum_ratio = sum(base for base, _ in times) / sum(new for _, new in times)
    return PairSummary(*names, matched_by, len(times), geomean, min(speedups), sum_ratio)
