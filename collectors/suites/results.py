"""Makes the run of one task out of what was measured."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from kernelscope import shapes
from kernelscope.model import Case, Columns, Device, Labels, Launches, Provenance, Run

from . import builtins
from .task import Task
from .worker_link import Reply

_UNITS = {"bytes_in": "bytes", "bytes_out": "bytes", "clock_hz": "hz"}


def of_samples(task: Task, samples: list[tuple[int, int]], **labels: str) -> Run:
    """One launch a sample. Starts are left out, since those of different cases are on no common clock."""
    texts = {"kernel": task.name, "case": task.id, **labels}
    launches = Launches.of(
        duration_ns=np.array([duration for _, duration in samples], np.float64),
        call=np.arange(len(samples)),
        **{name: Labels.constant(text, len(samples)) for name, text in texts.items()},
    )
    return Run(task.name, "kernelscope", Device(), launches, (Case(task.id, task.name, task.params),))


def without_launches(task: Task, status: Literal["failed", "skipped"], reason: str) -> Run:
    return replace(of_samples(task, []), cases=(Case(task.id, task.name, task.params, status, reason),))


def of_reply(task: Task, reply: Reply) -> Run:
    when, hz, throttled = np.array(reply.readings, np.float64).T
    latest = np.searchsorted(when, [start for start, _ in reply.samples], side="right") - 1
    numbers: dict[str, Any] = {"clock_hz": hz[latest], "throttled": throttled[latest]}
    if task.op:
        benchmark = builtins.build(task.op, task.params)
        work = benchmark.work
        numbers["bytes_in"], numbers["bytes_out"] = builtins.traffic(benchmark)
        labels = {"op": benchmark.op, "shape": benchmark.shape, "kind": benchmark.kind}
    else:
        dtype = shapes.canonical_dtype(str(task.params.get("dtype")))
        # Which pipe a function uses is not known, so it is held to the faster one.
        work = shapes.Work(reply.flops, reply.bytes, f"matrix_{dtype}" if dtype and reply.flops else None)
        labels = {"kind": "compute"}
    numbers |= {"work_flops": work.flops, "work_bytes": work.bytes}
    run = of_samples(task, reply.samples, work=work.pipe or "", **labels)
    columns = {name: np.full(len(latest), np.array(value, np.float64)) for name, value in numbers.items()}
    known = Columns({name: values for name, values in columns.items() if np.isfinite(values).any()})
    return replace(
        run,
        launches=replace(run.launches, columns=known),
        provenance=Provenance(tools={"torch": reply.torch}),
        counter_units={name: unit for name, unit in _UNITS.items() if name in known},
        work_basis="shapes" if task.op else "reported",
    )
