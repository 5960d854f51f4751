"""Profiles a program: runs a backend's passes, reads what they leave, and writes run folders."""

import shlex
import shutil
import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kernelscope.analysis.selection import name_test
from kernelscope.errors import CollectionError, InputError, counted
from kernelscope.model import Run
from kernelscope.output import reporting
from kernelscope.run_folder import write_run_into

from . import backends, process
from .plan import Backend, CountersUnavailable, Outcome, Plan, Step
from .provenance import provenance_now
from .request import Request
from .worker.ranks import own_rank
from .workspace import Workspace

LOG = "output.log"
_FULL_BYTES = 1 << 20


@dataclass(frozen=True)
class Observer:
    say: Callable[[str], None] = lambda text: None
    echo: Callable[[bytes], object] | None = None  # gets what the program prints


def destination(request: Request) -> Path:
    rank = own_rank()
    return request.output if rank is None else request.output / f"rank{rank}"


def plan_for(request: Request) -> tuple[Backend, Plan]:
    """Writes nothing. Falls back to a trace where the hardware's tool is missing and no backend was named."""
    for pattern in request.kernels:
        name_test(pattern)
    chosen = backends.named(request.backend) if request.backend else backends.for_this_machine()
    try:
        return chosen, chosen.plan(request, Workspace(destination(request)).raw)
    except CountersUnavailable as fault:
        if request.backend:
            raise
        return _fallback(request, chosen, fault)


def collect(request: Request, observer: Observer, *, force: bool = False, resume: bool = False) -> list[Path]:
    """Return the run folders written: one, or one for each rank."""
    workspace = Workspace(destination(request))
    workspace.check(force=force, resume=resume)
    if not shutil.which(request.program[0]):
        raise CollectionError(f"'{request.program[0]}' is not a program that can be run. Check its path.")
    chosen, plan = plan_for(request)
    workspace.prepare(force=force)
    try:
        _run_steps(plan, request, workspace, observer)
        workspace.keep_only(plan.steps)
    except CountersUnavailable as fault:  # its finished passes stay, for --resume once counters are permitted
        _, plan = _fallback(request, chosen, fault)
        _run_steps(plan, request, workspace, observer)
    try:
        runs = plan.read()
    except InputError as fault:
        raise CollectionError(f"the profiler left nothing that can be used: {fault}") from fault
    return _write(runs, request, plan, workspace)


def _fallback(request: Request, failed: Backend, fault: CountersUnavailable) -> tuple[Backend, Plan]:
    if not request.is_python or failed.NAMES[0] not in backends.TRACED_BY_FALLBACK:
        raise fault
    fallback = backends.backend(backends.FALLBACK)
    plan = fallback.plan(request, Workspace(destination(request)).raw)
    note = f"No counters: {fault} PyTorch's profiler was used instead, which gives times and shapes."
    return fallback, replace(plan, notes=[note, *plan.notes])


def _run_steps(plan: Plan, request: Request, workspace: Workspace, observer: Observer) -> None:
    for note in plan.notes:
        observer.say(note)
    passes = [step for step in plan.steps if step.is_pass]
    is_stale = False
    for step in plan.steps:
        label = f"pass {passes.index(step) + 1} of {len(passes)}" if step.is_pass else f"step {step.name}"
        # What follows a pass works on its output, so it is redone with it, and to the end if that was cut short.
        if workspace.is_done(step) and (step.is_pass or not is_stale):
            observer.say(f"{label[0].upper()}{label[1:]}: already done")
            continue
        is_stale = True
        observer.say(f"{label[0].upper()}{label[1:]}: {Path(step.argv[0]).name}")
        done = sum(map(workspace.is_done, passes))
        kept = f" {counted(done, 'finished pass')} will be reused by --resume." if done else ""
        try:
            _run_step(step, request, workspace, observer)
        except KeyboardInterrupt:
            observer.say(f"Interrupted in {label}.{kept}")
            raise
        except CountersUnavailable:
            raise
        except CollectionError as fault:
            raise CollectionError(f"{label}: {fault}{kept}") from fault


def _run_step(step: Step, request: Request, workspace: Workspace, observer: Observer) -> None:
    folder = workspace.start(step)
    with reporting(folder):
        status, log = process.run(
            step.argv,
            env=step.env,
            log=folder / LOG,
            stdout=folder / step.stdout if step.stdout else None,
            timeout_s=request.timeout_s if step.is_pass else None,
            echo=observer.echo if step.is_pass else None,
        )
    if status is None:
        raise CollectionError(
            f"the program was stopped after {request.timeout_s:g} s. Raise --timeout, or profile fewer launches."
        )
    try:
        step.check(Outcome(status, log, folder))
        if status:
            raise CollectionError(f"{_ending(status)}. Its output is in {folder / LOG}.")
    except CollectionError:
        if "No space left on device" in log or shutil.disk_usage(folder).free < _FULL_BYTES:
            raise CollectionError(f"the disk is full. Free space under {folder}, or choose another -o.") from None
        raise
    workspace.finish(step)


def _ending(status: int) -> str:
    if status > 0:
        return f"the program exited with status {status}"
    return f"the program was ended by a signal ({signal.strsignal(-status) or -status})"


def _write(runs: Sequence[Run], request: Request, plan: Plan, workspace: Workspace) -> list[Path]:
    ranks = [run.provenance.rank for run in runs]
    are_ranks = None not in ranks and len(set(ranks)) == len(ranks)
    folders = []
    for at, run in enumerate(runs):
        name = f"rank{run.provenance.rank}" if are_ranks else f"process{at}"
        folders.append(workspace.folder / name if len(runs) > 1 else workspace.folder)
        rank = run.provenance.rank if own_rank() is None else own_rank()
        provenance = provenance_now(shlex.join(request.command), {**run.provenance.tools, **plan.tools}, rank)
        warnings = tuple(dict.fromkeys([*plan.notes, *run.warnings]))
        write_run_into(replace(run, name=folders[-1].name, provenance=provenance, warnings=warnings), folders[-1])
    workspace.remove_runs(but=folders)
    return folders
