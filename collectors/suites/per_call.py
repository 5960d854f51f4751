"""Reduces the capture of a case to the counters of one call."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from kernelscope.errors import CollectionError
from kernelscope.model import Floats, Ints, Launches, Run, SideTable
from kernelscope.model.launches import COMMON_COLUMNS
from kernelscope.model.run import Cell

# The kernels that the worker launches before and after each call.
_OPENING, _CLOSING = re.compile(r"erfinv", re.IGNORECASE), re.compile(r"erfc(?![xi])", re.IGNORECASE)
_RATIO = re.compile(
    r"(?<![a-z])rat(io|e)|percent|_bw|utili[sz]ation|usage|pct|[._]per_|_bound|busy$|hit$", re.IGNORECASE
)
_COUNT = re.compile(r"_cache_hit$|^[A-Z0-9_]+(_sum)?(\[\d+\])?$|\.(sum|avg|min|max)$")
_SETTING = re.compile(r"(launch|device|profiler)__")
_CORE_TIMES = (("aiv_", "aiv_time"), ("", "aicore_time"))


def calls_in(launches: Launches) -> Ints:
    """Row numbers: one line a call, one column a kernel. A profiler can lose records, so odd calls are left out."""
    order = np.argsort(launches.start_ns, kind="stable") if np.isfinite(launches.start_ns).all() else None
    rows = np.arange(len(launches)) if order is None else order
    opens, closes = (launches.kernel.where(mark.search)[rows] for mark in (_OPENING, _CLOSING))
    spans = [rows[a + 1 : b] for a, b in pairwise(np.flatnonzero(opens | closes)) if opens[a] and closes[b]]
    names = [tuple(launches.kernel.codes[span]) for span in spans]
    if not any(names):
        raise CollectionError("the profiler saw no kernel of this case. A plain copy, for one, launches none.")
    usual = Counter(filter(None, names)).most_common(1)[0][0]
    return np.array([span for span, each in zip(spans, names, strict=True) if each == usual])


def counters_of(run: Run, calls: Ints) -> dict[str, float]:
    """Counts and times add up over a call's kernels. Ratios are weighted by core time, or else by duration."""
    launches = run.launches
    durations = launches.duration_ns[calls]
    longest = int(durations.mean(axis=0).argmax())
    found = {"profiled_ns": float(durations.sum(axis=1).mean()), "profiled_calls": float(len(calls))}
    for name in launches.columns:
        values = launches.columns[name][calls]
        known = np.isfinite(values)
        if name.startswith("work_") or not known.any():
            continue
        if name in COMMON_COLUMNS or _SETTING.match(name):
            found[name] = float(values[0, longest])
        elif _is_ratio(name, run.counter_units.get(name, "")):
            weights = np.nan_to_num(_weights(launches, name)[calls][known])
            found[name] = float(np.average(values[known], weights=weights if weights.any() else None))
        else:
            found[name] = float((np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1)).sum())
    return found


def kernel_table(launches: Launches, case: str) -> SideTable:
    rows: list[list[Cell]] = []
    for code in np.unique(launches.kernel.codes):
        own = launches.kernel.codes == code
        total, count = launches.duration_ns[own], launches.count[own]
        times = (total.sum() / count.sum(), (total / count).min(), (total / count).max())
        cells = [float(each) if np.isfinite(each) else None for each in times]
        rows.append([case, launches.kernel.names[code], int(count.sum()), *cells])
    return SideTable("Profiled kernels", ["case", "kernel", "launches", "mean_ns", "min_ns", "max_ns"], rows)


def _is_ratio(name: str, unit: str) -> bool:
    if unit in ("%", "hz") or "/" in unit:
        return True
    return bool(_RATIO.search(name)) and not _COUNT.search(name)


def _weights(launches: Launches, name: str) -> Floats:
    core_time = next(time for prefix, time in _CORE_TIMES if name.startswith(prefix))
    if core_time in launches.columns and (launches.columns[core_time] > 0).any():
        return launches.columns[core_time]
    return launches.duration_ns
