"""Reads the workload folders of Omniperf and rocprofiler-compute."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from ...model import Run
from ...model.launches import COMMON_COLUMNS
from ..capture import Capture, by_folder, refusal
from ..omissions import Omissions
from ..passes import Pass, matching_rows, without_impossible
from ..text import Header, InputFile
from ..text.files import UNRECOGNISABLE
from . import accumulators, columns
from .dispatches import read_dispatches
from .recording import join
from .sysinfo import System, read_roofs, read_system
from .workload_files import MERGED, WorkloadFiles, sort_files, stem

_NO_DISPATCHES = (
    "holds no kernel launches: it is a workload folder without pmc_perf.csv. "
    "Check that profiling finished, and that its kernel and dispatch filters matched something."
)


def find(files: Sequence[InputFile]) -> Iterator[Capture]:
    pass_lists = {group[0].path.parent: group for group in by_folder(files) if group[0].path.parent.name == "perfmon"}
    for offered in by_folder(files):
        if not sort_files(offered).paths:
            continue
        folder = offered[0].path.parent
        paths = {file.path for file in offered}
        found = sort_files([*offered, *(file for file in offered[0].siblings if file.path not in paths)])
        if found.is_workload:
            found.paths += [file.path for file in pass_lists.get(folder / "perfmon", ())]
            yield from _captures(folder, found, paths)


def _captures(folder: Path, found: WorkloadFiles, offered: set[Path]) -> Iterator[Capture]:
    """The folder's own capture, and one for each further merged table that was saved beside it."""
    broken = next((file for file in found.broken if stem(file) == MERGED), None)
    strays = found.merged if broken else found.merged[1:]
    for header in strays:
        if header.file.path in offered:
            alone = WorkloadFiles([header], sysinfo=found.sysinfo, roofline=found.roofline)
            yield Capture(header.file.path, [header.file.path], partial(_read, alone), beside=found.paths)
    if offered <= {header.file.path for header in strays}:
        return
    if broken:
        yield refusal(broken.path, found.paths, UNRECOGNISABLE)
    elif found.merged or found.passes or found.timestamps:
        is_renamed = found.merged and stem(found.merged[0].file) != MERGED and (strays or len(offered) == 1)
        yield Capture(found.merged[0].file.path if is_renamed else folder, found.paths, partial(_read, found))
    else:
        yield refusal(folder, found.paths, _NO_DISPATCHES)


def _read(found: WorkloadFiles) -> Run:
    omitted = Omissions(file.fault(UNRECOGNISABLE) for file in found.broken)
    warnings = []
    timing = omitted.attempt(read_dispatches, found.timestamps)
    if found.merged:
        merged = accumulators.without_unnamed(read_dispatches(found.merged[0]))
        extras = [
            omitted.attempt(partial(_read_pass, known=merged), each) for each in found.passes if _adds(each, merged)
        ]
        joined = join([merged, *filter(None, extras)])
    else:
        passes = map(_read_pass, found.passes or filter(None, [found.timestamps]))
        joined = join(sorted(passes, key=lambda each: -len(each.launches)), retime=True)
        if not any(MERGED in stem(header.file) for header in found.passes):
            warnings.append("There is no pmc_perf.csv, so only the counters in the folder's other files are known.")
    if timing:
        # A merged table already has these times. Otherwise they are the best: counting slows kernels down.
        has_them = found.merged and (joined.launches.duration_ns > 0).any()
        joined = join([joined if has_them else _with_times(joined, timing), timing])
    joined = without_impossible(joined, (name for name in joined.launches.columns if name not in COMMON_COLUMNS))

    system = omitted.attempt(read_system, found.sysinfo)
    if system is None:
        warnings.append("Without the workload's sysinfo.csv the device is unknown. Restore it, or name one with --soc.")
        system = System()
    return Run(
        name="",
        source="rocprofiler-compute",
        device=msgspec.structs.replace(system.device, roofs=omitted.attempt(read_roofs, found.roofline) or {}),
        launches=joined.launches,
        tables=system.tables,
        provenance=system.provenance,
        warnings=(*joined.warnings, *omitted.warnings(), *warnings),
    )


def _adds(header: Header, merged: Pass) -> bool:
    """Whether a pass has anything that the merged table lacks. Numbered passes are what it was made from."""
    if re.fullmatch(rf"(?:results_)?{MERGED}_\d+", stem(header.file)):
        return False
    return columns.is_long(header) or any(
        name not in merged.launches.columns for name in columns.counter_columns(header)
    )


def _read_pass(header: Header, known: Pass | None = None) -> Pass:
    skip = {name for name in known.launches.columns if not accumulators.is_needed_from_its_pass(name)} if known else ()
    return accumulators.with_named_accumulator(read_dispatches(header, skip=skip))


def _with_times(counters: Pass, timing: Pass) -> Pass:
    rows = matching_rows(counters.launches, timing.launches, columns.without_suffix)
    timed = np.append(timing.launches.duration_ns, np.nan)[rows]
    launches = replace(
        counters.launches,
        duration_ns=np.where(timed > 0, timed, counters.launches.duration_ns),
        start_ns=np.append(timing.launches.start_ns, np.nan)[rows],
    )
    return replace(counters, launches=launches)
