"""Judges each pass by what it left, and joins the passes into one run for each process."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from kernelscope.errors import CollectionError, InputError, listed
from kernelscope.model import Device, Mask, Provenance, Run
from kernelscope.readers.amd.accumulators import UNNAMED
from kernelscope.readers.amd.columns import without_suffix
from kernelscope.readers.amd.recording import Contents, Recording, read_run
from kernelscope.readers.amd.rocprof_files import recordings_in
from kernelscope.readers.passes import matching_rows
from kernelscope.readers.text.files import files_in

from ... import launch_filters
from ...plan import CountersUnavailable, Outcome
from ...request import Request
from .commands import rank_in
from .devices import ACCESS_REMEDY
from .wanted import Counters

_PERFMON_REMEDY = "Run with CAP_PERFMON: as root, or in a container with --cap-add PERFMON."
_REFUSALS = {
    "Unable to open /dev/kfd": f"/dev/kfd may not be opened. {ACCESS_REMEDY}",
    "(CAP_PERFMON) is not set": f"this user may not read counters. {_PERFMON_REMEDY}",
}
_TOO_MANY = ("exceeds the capabilities of the hardware", "Input metrics out of HW limit")
_NOT_LOCKED = b"could not be locked for profiling"
_UNKNOWN_COUNTERS = "Unable to find all counters"
Recorded = tuple[Recording, Contents]


def check_times(request: Request, outcome: Outcome) -> None:
    """A selection that leaves nothing is refused here, before the program is run many times more."""
    processes = _recorded(outcome)
    if outcome.status:
        return
    if not processes:
        raise CollectionError(
            "no kernel was recorded. Check that the program runs one on an AMD GPU and exits normally, "
            "and that it uses the profiler's release of ROCm."
        )
    launch_filters.check_some_are_left([contents.kernels.launches for _, contents in processes], request)


def check_counters(outcome: Outcome) -> None:
    if _recorded(outcome) and not outcome.status:
        return
    if any(text in outcome.log for text in _TOO_MANY):
        raise CollectionError("this GPU cannot read these counters in one pass. Choose fewer with -b or --set.")
    if not outcome.status and _UNKNOWN_COUNTERS not in outcome.log:
        raise CountersUnavailable(
            "the profiler recorded no counters. Check that the program launches the same kernels every time, "
            "that -k matches their full names, and that no other profiler is running. "
            f"Its output is in {outcome.folder}."
        )


def read(times: Path, passes: Mapping[Path, Counters], request: Request, device: Device) -> list[Run]:
    timed_processes = _processes(times)
    is_alone = len(timed_processes) == 1
    counted_by = [dict(_by_process(_processes(folder), is_alone)) for folder in passes]
    asked = [name for counters in passes.values() for name in counters if name != UNNAMED]
    warnings = []
    if any(_NOT_LOCKED in log.read_bytes() for folder in passes for log in folder.glob("*.log")):
        warnings.append(f"The GPU could not be locked for profiling, so counters may be inexact. {_PERFMON_REMEDY}")
    runs = []
    for process, timed in _by_process(timed_processes, is_alone):
        launches = timed[1].kernels.launches
        wanted = launch_filters.wanted(launches, request, launches.launch)
        if not wanted.any():
            continue
        run = _joined(timed, [each[process] for each in counted_by if process in each], wanted, times.parent)
        absent = [name for name in asked if name not in run.launches.columns]
        lacks = [f"The profiler gave no values for {listed(absent, 12)}."] if absent else []
        runs.append(
            replace(
                run,
                device=_completed(run.device, device),
                provenance=Provenance(rank=rank_in(timed[0].prefix)),
                warnings=(*run.warnings, *warnings, *lacks),
            )
        )
    if not runs:
        raise InputError(f"{times}: holds none of the launches that were asked for. Collect again with --force.")
    return runs


def _recorded(outcome: Outcome) -> list[Recorded]:
    try:
        processes = [] if outcome.status else _processes(outcome.folder)
    except InputError as fault:
        raise CollectionError(str(fault)) from fault
    for text, message in _REFUSALS.items():
        if text in outcome.log and not processes:
            raise CountersUnavailable(message)
    return processes


def _processes(folder: Path) -> list[Recorded]:
    """Those that launched kernels, in the order in which they started. A launcher leaves only a list of agents."""
    found = []
    for parent in sorted({path.parent for path in folder.rglob("*.csv")}):
        for recording in recordings_in(files_in(parent)):
            if isinstance(contents := recording.contents, InputError):
                raise contents
            if len(contents.kernels.launches):
                found.append((recording, contents))
    return sorted(found, key=lambda each: (len(pid := each[0].process or each[0].prefix), pid))


def _by_process(processes: Sequence[Recorded], is_alone: bool) -> Iterator[tuple[Hashable, Recorded]]:
    """Process ids differ in every pass. What lasts is the rank, or else the GPU and the order of starting."""
    uses: Counter[Hashable] = Counter()
    for recording, contents in processes:
        key: Hashable = rank_in(recording.prefix)
        if key is None and not is_alone:
            key = frozenset(contents.kernels.launches.device.present())
        uses[key] += 1
        yield (key, uses[key]), (recording, contents)


def _joined(timed: Recorded, others: Sequence[Recorded], wanted: Mask, root: Path) -> Run:
    """Launches are paired before any is left out, since pairing counts them from the first."""
    kept = [_keeping(timed, wanted)]
    for other in others:
        launches = other[1].kernels.launches
        rows = matching_rows(timed[1].kernels.launches, launches, without_suffix)
        kept.append(_keeping(other, ~np.isin(np.arange(len(launches)), rows[~wanted])))
    return read_run(kept, root)


def _keeping(recorded: Recorded, rows: Mask) -> Recording:
    recording, contents = recorded
    cut = replace(contents, kernels=replace(contents.kernels, launches=contents.kernels.launches.take(rows)))
    forms: list[Callable[[], Contents]] = [lambda: cut]
    return replace(recording, forms=forms)


def _completed(reported: Device, planned: Device) -> Device:
    """rocprof describes no device, and rocprofv3 gives neither the memory's size nor its clock."""
    if not reported.arch:
        return planned
    if (reported.arch, reported.pci_id) != (planned.arch, planned.pci_id):
        return reported
    return msgspec.structs.replace(reported, figures=planned.figures | reported.figures)
