"""Matches the kernels of two runs and says which got faster or slower."""

import math
from collections.abc import Hashable, Sequence

from ..names import readable
from ..result import Kernel, Pair, PairSummary, Verdict

DEFAULT_THRESHOLD_PCT = 5.0


def compare_kernels(
    names: tuple[str, str], base: Sequence[Kernel], new: Sequence[Kernel], threshold_pct: float, paired: bool = False
) -> tuple[list[Pair], PairSummary]:
    """`paired` takes one kernel from each side as a pair, whatever they are called."""
    matches = [(base[0], new[0])] if paired else _matches(base, new)
    pairs = [_pair(names, before, after, threshold_pct) for before, after in matches]
    timed = [pair for pair in pairs if pair.speedup]
    if not timed:
        return pairs, PairSummary(*names, 0, None, None, None)
    speedups = [pair.speedup or 1.0 for pair in timed]
    geomean = math.exp(math.fsum(map(math.log, speedups)) / len(speedups))
    sum_ratio = sum(pair.base_ns or 0 for pair in timed) / sum(pair.new_ns or 0 for pair in timed)
    return pairs, PairSummary(*names, len(timed), geomean, min(speedups), sum_ratio)


def _identity(kernel: Kernel) -> Hashable:
    return readable(kernel.name), tuple(sorted((key, str(value)) for key, value in kernel.params.items()))


def _matches(base: Sequence[Kernel], new: Sequence[Kernel]) -> list[tuple[Kernel | None, Kernel | None]]:
    waiting: dict[Hashable, list[Kernel]] = {}
    for kernel in new:
        waiting.setdefault(_identity(kernel), []).append(kernel)
    matches: list[tuple[Kernel | None, Kernel | None]] = []
    for kernel in base:
        twins = waiting.get(_identity(kernel))
        matches.append((kernel, twins.pop(0) if twins else None))
    unmatched = sorted((kernel for twins in waiting.values() for kernel in twins), key=lambda kernel: kernel.rank)
    return [*matches, *((None, kernel) for kernel in unmatched)]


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
        base_rank=base.rank if base else None,
        new_rank=new.rank if new else None,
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
    limit = 1 + threshold_pct / 100
    return "slower" if new_ns > base_ns * limit else "faster" if base_ns > new_ns * limit else "same", None
