"""Runs one task on one device."""

import os
import shutil
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from kernelscope import shapes
from kernelscope.errors import CollectionError, KernelscopeError
from kernelscope.model import Case, Columns, Labels, Launches, Provenance, Run

from ..host import describe_host
from ..worker.job import Budget
from . import builtins, captures, machines
from .commands import Commands
from .machines import local_devices, why_skipped
from .task import Finished, Machine, Task
from .worker_link import Reply, WorkerLink, worker_command

__all__ = ["CaseRunner", "local_devices", "why_skipped"]

_UNITS = {"bytes_in": "bytes", "bytes_out": "bytes", "clock_hz": "hz"}


class CaseRunner:
    """Runs one case at a time. `close` may come from another thread, and ends the case that is running."""

    def __init__(self, device: str, python: str) -> None:
        self._device = device
        self._python = os.path.abspath(python) if os.sep in python else python  # noqa: PTH100 (keeps a venv's link)
        self._worker = WorkerLink(self._python)
        self._machine: Machine | None = None
        self._commands: Commands | None = None
        self._setup: dict[str, Any] = {}

    def machine(self) -> Machine:
        if self._machine is None:
            self._device, self._machine = machines.describe(self._device, self._python)
        return self._machine

    def run(self, task: Task) -> Finished:
        """Raises only where the device itself cannot be used."""
        if reason := why_skipped(task, self.machine(), self._python):
            return Finished(task, self._without_launches(task, "skipped", reason))
        try:
            with tempfile.TemporaryDirectory(prefix="kernelscope-", ignore_cleanup_errors=True) as name:
                scratch = Path(name).resolve()
                return Finished(task, self._measure(task, scratch), captures.files_in(scratch / "kept"))
        except (KernelscopeError, OSError) as fault:
            return Finished(task, self._without_launches(task, "failed", str(fault)))

    def close(self) -> None:
        self._worker.close()
        if self._commands:
            self._commands.close()

    def _measure(self, task: Task, scratch: Path) -> Run:
        commands = self._commands = self._commands or Commands(self._device, self._python)
        folder = _folder_of(task, scratch)
        if task.command:
            run = self._of_command(task, commands, folder, scratch)
            env = [f"{name}={value}" for name, value in commands.env.items()]
            in_folder = ["/bin/sh", "-c", 'cd "$0" && exec "$@"', str(folder), shutil.which("env") or "env", *env]
            program = [*in_folder, *commands.argv(task.command, scratch / "profiled")]
        else:
            request = self._request(task, folder)
            guest = task.call and f"{task.folder}/{task.call.rpartition(':')[0]}"
            run = self._of_reply(task, self._worker.ask(request, task.timeout_s, guest))
            program = [*worker_command(self._python), str(scratch / "case.json")]
            Path(program[-1]).write_bytes(msgspec.json.encode(request))
        if task.counters or task.trace:
            run = captures.with_profiles(run, task, program, self._python, scratch / "kept")
        return captures.with_capture(run, task, commands, folder, scratch / "kept") if task.capture else run

    def _request(self, task: Task, folder: Path) -> dict[str, Any]:
        self._setup = self._setup or {
            "device": self._device,
            "cores": describe_host().cores,
            "ring_bytes": machines.ring_bytes(self.machine()),
        }
        request = {
            "setup": self._setup,
            "inputs": task.inputs,
            "cold": task.sampling.cache == "cold",
            "budget": _budget(task),
            "calls": captures.CALLS,
        }
        if task.op:
            return {**request, "job": asdict(builtins.build(task.op, task.params).job)}
        file, _, function = (task.call or "").rpartition(":")
        return {
            **request,
            "folder": str(folder),
            "file": str(folder / file),
            "function": function,
            "params": task.params,
        }

    def _of_command(self, task: Task, commands: Commands, folder: Path, scratch: Path) -> Run:
        if not task.format:
            return self._run_of(task, commands.time(task, _budget(task), folder, scratch))
        run = commands.read(task, folder, scratch)
        launches = replace(run.launches, device=Labels.constant(self._device, len(run.launches)))
        provenance = Provenance(tools=run.provenance.tools)
        device = self.machine().device
        return replace(run, name=task.name, device=device, launches=launches, provenance=provenance, path=None)

    def _of_reply(self, task: Task, reply: Reply) -> Run:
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
        run = self._run_of(task, reply.samples, work=work.pipe or "", **labels)
        columns = {name: np.full(len(latest), np.array(value, np.float64)) for name, value in numbers.items()}
        known = Columns({name: values for name, values in columns.items() if np.isfinite(values).any()})
        return replace(
            run,
            launches=replace(run.launches, columns=known),
            provenance=Provenance(tools={"torch": reply.torch}),
            counter_units={name: unit for name, unit in _UNITS.items() if name in known},
            work_basis="shapes" if task.op else "reported",
        )

    def _run_of(self, task: Task, samples: list[tuple[int, int]], **labels: str) -> Run:
        """One launch a sample. Starts are left out, since those of different cases are on no common clock."""
        texts = {"kernel": task.name, "case": task.id, "device": self._device, **labels}
        launches = Launches.of(
            duration_ns=np.array([duration for _, duration in samples], np.float64),
            call=np.arange(len(samples)),
            **{name: Labels.constant(text, len(samples)) for name, text in texts.items()},
        )
        return Run(task.name, "kernelscope", self.machine().device, launches, (Case(task.id, task.name, task.params),))

    def _without_launches(self, task: Task, status: Literal["failed", "skipped"], reason: str) -> Run:
        return replace(self._run_of(task, []), cases=(Case(task.id, task.name, task.params, status, reason),))


def _budget(task: Task) -> Budget:
    wanted = task.sampling
    return Budget(1, wanted.warm_up_s, wanted.sample_s, wanted.min_samples, wanted.max_samples, wanted.stable_error)


def _folder_of(task: Task, scratch: Path) -> Path:
    """The suite's folder, or else one made from the files that came with the task."""
    folder = Path(task.folder).absolute()
    if folder.is_dir() and all((folder / name).is_file() for name in task.sources):
        return folder
    folder = scratch / "suite"
    folder.mkdir()
    for name, text in task.sources.items():
        path = (folder / name).resolve()
        if not path.is_relative_to(folder):
            raise CollectionError(f"{name} lies outside the suite's folder, which this machine lacks. Move it inside.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        path.chmod(0o700)
    return folder
