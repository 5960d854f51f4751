"""Finds what one pass left, and reads it."""

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from kernelscope.errors import InputError
from kernelscope.model import Run
from kernelscope.readers.discover import read_runs


class Process(msgspec.Struct, frozen=True):
    """What the hook saw of one process on one device."""

    name: str
    pid: int
    device: int
    rank: int | None = None
    chip: str | None = None
    is_finished: bool = False
    lacks_group: bool = False
    fault: str | None = None

    @property
    def label(self) -> str:
        return f"process {self.pid}" if self.rank is None else f"rank {self.rank}"


@dataclass(frozen=True, eq=False)
class Found:
    run: Run
    devices: tuple[str, ...]
    chip: str | None = None


def processes_in(folder: Path) -> list[Process]:
    """In the order in which they started."""
    found = []
    for path in sorted(folder.glob("*.process.json")):
        try:
            found.append(msgspec.json.decode(path.read_bytes(), type=Process))
        except msgspec.DecodeError as error:
            raise InputError(f"{path}: is cut off. Repeat the collection with --force.") from error
    return found


def from_torch_npu(folder: Path) -> tuple[list[Found], list[str]]:
    """The captures that hold launches, and why the others do not."""
    found, causes, fruitful = [], [], set()
    for process in processes_in(folder):
        try:
            run = _run_of(process, folder)
        except InputError as fault:
            causes.append((process, str(fault)))
            continue
        if run.provenance.rank is None:
            run = replace(run, provenance=msgspec.structs.replace(run.provenance, rank=process.rank))
        found.append(Found(run, (str(process.device),), process.chip))
        fruitful.add(process.pid)
    # A process may only pass through a device on the way to its own.
    faults = [f"{each.label}: {cause}" for each, cause in causes if each.pid not in fruitful or not each.is_finished]
    return found, faults


def why_unfinished(process: Process) -> str:
    if process.lacks_group:
        return "this torch_npu has no such counter group. Upgrade it."
    if process.fault:
        return f"torch_npu's profiler failed ({process.fault[:200]})."
    return "it ended without stopping the profiler, as on a signal. Let it exit normally."


def _run_of(process: Process, folder: Path) -> Run:
    if not process.is_finished:
        raise InputError(why_unfinished(process))
    capture = next((folder / "captures").glob(f"{process.name}_*"), None)
    if capture is None:
        raise InputError("torch_npu's profiler wrote nothing. Remove any profiler of the program's own.")
    return read_runs(capture)[0]


def from_msprof(folder: Path) -> tuple[list[Found], list[str]]:
    found, faults = [], []
    for capture in sorted(folder.glob("PROF_*")):
        try:
            found += [Found(run, tuple(sorted(run.launches.device.present()))) for run in read_runs(capture)]
        except InputError as fault:
            faults.append(str(fault))
    return found, faults
