"""Tells the files of a workload folder apart: by content, and by name where content cannot tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..text import Header, InputFile
from . import accumulators, columns
from .sysinfo import roofline_header, sysinfo_header

MERGED = "pmc_perf"
_PASS_NAME = re.compile(r"(?:results_)?pmc_perf_(?:\d+|\w+_accum)|(?:results_)?sqc?_\w*level\w*")
_OTHER_DATA = ("sysinfo", "roofline", "timestamps")
_UNREAD = re.compile(r"pmc_kernel_top|pmc_dispatch_info|profiling_config|log")
_MOST_SQ_COUNTERS_IN_A_PASS = 8


@dataclass
class WorkloadFiles:
    merged: list[Header] = field(default_factory=list)  # all passes in one table; the usual name comes first
    passes: list[Header] = field(default_factory=list)
    timestamps: Header | None = None
    sysinfo: Header | None = None
    roofline: Header | None = None
    broken: list[InputFile] = field(default_factory=list)  # named as data, but not recognisable
    paths: list[Path] = field(default_factory=list)

    @property
    def is_workload(self) -> bool:
        """Passes alone could be plain rocprof output, and so could a table of many counters: rocprof joins its own."""
        is_named = any(MERGED in stem(header.file) for header in (*self.merged, *self.passes))
        is_joined = any(not each.find(*columns.PROCESS) or columns.join_leftovers(each) for each in self.merged)
        has_level_files = self.merged and any(_is_named_pass(header.file) for header in self.passes)
        return bool(self.sysinfo or is_named or is_joined or has_level_files)


def stem(file: InputFile) -> str:
    return file.path.name.lower().partition(".")[0]


def sort_files(files: Sequence[InputFile]) -> WorkloadFiles:
    found = WorkloadFiles()
    # Of two files with one role, that with the usual name wins. Shorter names first puts pass 2 before pass 10.
    for file in sorted(files, key=lambda file: (stem(file) not in (MERGED, *_OTHER_DATA), len(file.path.name))):
        if _place(file, found) or _UNREAD.fullmatch(stem(file)):
            found.paths.append(file.path)
    return found


def _place(file: InputFile, found: WorkloadFiles) -> bool:
    if (header := columns.dispatch_header(file)) and header.find(*columns.GPU):
        if _is_merged(header):
            # The same file packed and unpacked is one capture.
            if all(_unpacked_name(other.file) != _unpacked_name(file) for other in found.merged):
                found.merged.append(header)
        elif columns.is_long(header) or columns.counter_columns(header):
            found.passes.append(header)
        else:
            found.timestamps = found.timestamps or header
    elif header := sysinfo_header(file):
        found.sysinfo = found.sysinfo or header
    elif header := roofline_header(file):
        found.roofline = found.roofline or header
    elif _unpacked_name(file) == f"{stem(file)}.csv" and (stem(file) in (MERGED, *_OTHER_DATA) or _is_named_pass(file)):
        found.broken.append(file)
    else:
        return False
    return True


def _unpacked_name(file: InputFile) -> str:
    return file.path.name.lower().removesuffix(".gz")


def _is_named_pass(file: InputFile) -> bool:
    return bool(_PASS_NAME.fullmatch(stem(file)))


def _is_merged(header: Header) -> bool:
    if stem(header.file) == MERGED:
        return True
    if columns.is_long(header):
        return not _is_named_pass(header.file) and not header.find("GUID")
    counters = columns.counter_columns(header)
    in_sq = [name for name in counters if name.startswith(("SQ_", "SQC_")) and name != accumulators.UNNAMED]
    if columns.join_leftovers(header):
        return True
    # Joining drops the process id, which every single pass has. Omniperf 1.x keeps it.
    looks_joined = not header.find(*columns.PROCESS) or len(in_sq) > _MOST_SQ_COUNTERS_IN_A_PASS
    return bool(counters) and looks_joined and not _is_named_pass(header.file)
