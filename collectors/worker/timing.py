"""Times calls with the host's clock, keeping every sample."""

from __future__ import annotations

import sys
from collections.abc import Callable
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
) -> list[tuple[int, int]]:
    """Warm up, then sample until the mean is stable or the budget is spent. Returns (start, duration) in ns.

    `prepare` gives the next call and is not timed. The call must have finished its work when it returns.
    While the budget lasts, a call that had to page memory in counts as more warm-up.
    """
    warm = clock() + budget.warm_up_s * 1e9
    prepare()()
    while clock() < warm:
        prepare()()

    samples: list[tuple[int, int]] = []
    total = squares = 0
    deadline = clock() + budget.sample_s * 1e9
    while len(samples) < budget.max_samples:
        call = prepare()
        faults = page_faults()
        start = clock()
        call()
        end = clock()
        if end < deadline and page_faults() - faults > _FEW_PAGES:
            continue
        samples.append((start, end - start))
        total += end - start
        squares += (end - start) ** 2
        if len(samples) >= budget.min_samples and (
            end >= deadline or _is_stable(len(samples), total, squares, budget.stable_error)
        ):
            break
    return samples


def _is_stable(count: int, total: int, squares: int, error: float) -> bool:
    # A handful of samples can agree by chance.
    return count >= 10 and count * squares - total**2 <= (count - 1) * (error * total) ** 2
