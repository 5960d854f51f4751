"""Samples calls, keeping every sample."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from time import perf_counter_ns

from .job import Budget

_FEW_PAGES = 64


def _page_faults() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt


def take_turn(
    prepare: Callable[[], Callable[[], object]],
    budget: Budget,
    clock: Callable[[], int] = perf_counter_ns,
    page_faults: Callable[[], int] = _page_faults,
    on_device: Callable[[Callable[[], object]], int] | None = None,
) -> list[tuple[int, int]]:
    """Warm up, then sample until the mean is stable or the budget is spent. Returns (start, duration) in ns."""
    samples = []
    for sample, is_enough in sampling(prepare, budget, clock, page_faults, on_device):
        samples.append(sample)
        if is_enough:
            break
    return samples


def sampling(
    prepare: Callable[[], Callable[[], object]],
    budget: Budget,
    clock: Callable[[], int] = perf_counter_ns,
    page_faults: Callable[[], int] = _page_faults,
    on_device: Callable[[Callable[[], object]], int] | None = None,
) -> Iterator[tuple[tuple[int, int], bool]]:
    """Warm up, then take a sample whenever one is asked for, and say whether there have been enough.

    `prepare` gives the next call and is not timed. `on_device` runs a call to its end and gives the time that it took
    on the device. Without it, the call must have finished its work when it returns.
    While the budget lasts, a call that had to page memory in counts as more warm-up.
    """
    finish: Callable[[Callable[[], object]], object] = on_device or (lambda call: call())
    warm = clock() + budget.warm_up_s * 1e9
    finish(prepare())
    while clock() < warm:
        finish(prepare())

    count = total = squares = 0
    is_enough = False
    deadline = clock() + budget.sample_s * 1e9
    while True:
        call = prepare()
        faults = page_faults()
        start = clock()
        if on_device:
            duration, end = on_device(call), clock()
        else:
            call()
            end = clock()
            duration = end - start
        if end < deadline and page_faults() - faults > _FEW_PAGES:
            continue
        count += 1
        total += duration
        squares += duration**2
        is_settled = end >= deadline or _is_stable(count, total, squares, budget.stable_error)
        is_enough |= count >= budget.max_samples or (count >= budget.min_samples and is_settled)
        yield (start, duration), is_enough


def _is_stable(count: int, total: int, squares: int, error: float) -> bool:
    # A handful of samples can agree by chance.
    return count >= 10 and count * squares - total**2 <= (count - 1) * (error * total) ** 2
