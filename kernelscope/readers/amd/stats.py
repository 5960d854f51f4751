"""The kernel summary that `--stats` writes, in rocprof and rocprofv3."""

import re

from ...model import Columns, Launches
from ..passes import Pass
from ..text import Header, InputFile, find_header, read_table

_SPREAD = {"min_ns": "MinNs", "max_ns": "MaxNs", "stddev_ns": "StdDev"}
# Summaries of API calls, copies and domains have the same header as that of kernels.
_OTHER_FILE = re.compile(r"(?:api|hip|hsa|copy|domain|marker|roctx|memory|allocation)_stats\.", re.IGNORECASE)
_OTHER_ROW = re.compile(
    rb'\s*"?(?:(?:hip[A-Z]|hsa_|Copy(?:Host|Device)To|MEMORY_|HIP_|HSA_)\w+|KERNEL_DISPATCH)"?[,;\t|]'
)


def stats_header(file: InputFile) -> Header | None:
    header = find_header(file, "TotalDurationNs", "Name", "Calls", "AverageNs")
    if not header or _OTHER_FILE.search(file.path.name) or _OTHER_ROW.match(file.head, header.body_offset):
        return None
    return header


def read_stats(header: Header) -> Pass:
    table = read_table(header)
    table = table.keep(table.text("Name").where(bool) & (table.numbers("Calls", strict=False) > 0))
    launches = Launches.of(
        table.text("Name"),
        table.numbers("TotalDurationNs"),
        count=table.numbers("Calls"),
        columns=Columns({ours: table.numbers(theirs) for ours, theirs in _SPREAD.items() if table.find(theirs)}),
    )
    warnings = table.warnings
    if len(table) and (share := table.numbers("Percentage").sum()) < 99:
        warnings.append(f"The rows of {header.file.path.name} add up to {share:.0f}% of kernel time: some are missing.")
    return Pass(header.file.path.name, launches, warnings)
