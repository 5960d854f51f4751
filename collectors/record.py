"""Turns timings into the cases and launches of a run."""

from collections.abc import Callable, Sequence

import numpy as np

from kernelscope.model import Case, Columns, Labels, Launches

from .operators import Benchmark
from .roofs import Measured


def cases_of(measured: Sequence[Measured]) -> tuple[Case, ...]:
    return tuple(
        Case(
            each.benchmark.id,
            each.benchmark.name,
            each.benchmark.params,
            "failed" if each.timing.failure else "ok",
            each.timing.failure,
        )
        for each in measured
    )


def launches_of(measured: Sequence[Measured], device: str) -> Launches:
    """One launch a sample, in the order in which they ran."""
    samples = sorted((*sample, at) for at, each in enumerate(measured) for sample in each.timing.samples)
    start, duration, owner = np.array(samples, dtype=np.int64).reshape(-1, 3).T
    benchmarks = [each.benchmark for each in measured]

    def labels(text_of: Callable[[Benchmark], str]) -> Labels:
        return Labels.of(map(text_of, benchmarks)).take(owner)

    work = {
        "work_flops": np.array([each.work.flops for each in benchmarks], dtype=np.float64)[owner],
        "work_bytes": np.array([each.work.bytes for each in benchmarks], dtype=np.float64)[owner],
    }
    return Launches.of(
        labels(lambda each: each.name),
        duration.astype(np.float64),
        start_ns=(start - start[:1]).astype(np.float64),
        call=np.arange(len(samples)),
        case=labels(lambda each: each.id),
        op=labels(lambda each: each.op),
        shape=labels(lambda each: each.shape),
        work=labels(lambda each: each.work.pipe or ""),
        kind=labels(lambda each: each.kind),
        device=Labels.constant(device, len(samples)),
        columns=Columns(work),
    )
