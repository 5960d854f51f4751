"""The hottest code of a launch, from the samples in a report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath
from typing import Any

from ...model.run import Cell

_HOTTEST = 20
_SAMPLES = "smsp__pcsamp_sample_count"
_STALLED = "smsp__pcsamp_warps_issue_stalled_"

Place = tuple[str, int]  # a file and a line, or "" and an address


def instances(metric: Any) -> Iterator[tuple[Any, Any]]:
    """A metric's values by address or by opcode."""
    if metric is not None and metric.has_correlation_ids():
        ids = metric.correlation_ids()
        for index in range(metric.num_instances()):
            yield ids.value(index), metric.value(index)


def hottest_code(action: Any, names: Sequence[str]) -> list[list[Cell]]:
    """Source lines where the kernel was built with -lineinfo, else instructions. Shares are in percent."""
    sampled = {address: count for address, count in instances(action.metric_by_name(_SAMPLES)) if count}
    if not sampled:
        return []
    places = {address: _place(action, address) for address in sampled}
    samples: Counter[Place] = Counter()
    for address, count in sampled.items():
        samples[places[address]] += count
    stalls: defaultdict[Place, Counter[str]] = defaultdict(Counter)
    for name in names:
        reason = name.removeprefix(_STALLED)
        if reason != name and reason != "selected" and not reason.endswith("_not_issued"):
            for address, count in instances(action.metric_by_name(name)):
                if count and address in places:
                    stalls[places[address]][reason] += count

    executed = action.metric_by_name("inst_executed")
    start = min([*sampled, *(address for address, _ in instances(executed))])
    files = dict(action.source_files()) if any(path for path, _ in samples) else {}
    rows: list[list[Cell]] = []
    for place, count in samples.most_common(_HOTTEST):
        path, position = place
        if path:
            where = f"{PureWindowsPath(path).name}:{position}"  # splits at either kind of slash
            code = "".join(files.get(path, "").split("\n")[position - 1 : position])
        else:
            where, code = f"+0x{position - start:04x}", action.sass_by_pc(position)
        stall = max(stalls[place], key=stalls[place].__getitem__, default=None)
        rows.append([where, " ".join(code.split()) or None, count, round(100 * count / samples.total(), 2), stall])
    return rows


def _place(action: Any, address: int) -> Place:
    info = action.source_info(address)
    return (info.file_name(), info.line()) if info and info.file_name() else ("", address)
