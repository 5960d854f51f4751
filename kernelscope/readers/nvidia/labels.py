"""Turns the labels of ncu's details page into raw metric names, so that one panel serves both pages."""

import re
from functools import cache
from pathlib import Path

from ...yaml_files import read_yaml
from .metrics import Metrics

_RAW_NAME = re.compile(r"(?:.*[\s(\[])?([\w.:]+__[\w.]+)[)\]]?")  # alone, or after its label
_SLOTS_BUSY = "sm__inst_issued.avg.pct_of_peak_sustained_"
_SM_BUSY = "sm__instruction_throughput.avg.pct_of_peak_sustained_"
_SCHEDULERS = 4
_ROUNDING_PCT = 0.14  # of an IPC printed with two decimals


@cache
def metric_name(section: str, label: str) -> str:
    section, label = " ".join(section.split()), " ".join(label.split())
    if raw := _RAW_NAME.fullmatch(label):
        return raw[1]
    if section.lower() in ("", "command line profiler metrics"):
        return label
    return _raw_names().get(section.lower(), {}).get(label.lower(), f"{section}: {label}")


def settle_busy_metrics(metrics: Metrics) -> None:
    """Two labels are over active or elapsed cycles, by a version that the file does not state.

    Over active cycles, Issue Slots Busy is the issued IPC as a share of the schedulers.
    """
    gaps = 100 * metrics["sm__inst_issued.avg.per_cycle_active"] / _SCHEDULERS - metrics[_SLOTS_BUSY + "active"]
    if (gaps > _ROUNDING_PCT).any():
        for stem in (_SLOTS_BUSY, _SM_BUSY):
            if stem + "active" in metrics.values:
                metrics.fill(stem + "elapsed", metrics.values.pop(stem + "active"), metrics.given.pop(stem + "active"))
                metrics.units[stem + "elapsed"] = "%"


@cache
def _raw_names() -> dict[str, dict[str, str]]:
    content = read_yaml(Path(__file__).with_name("labels.yaml"))
    sections = content["sections"]
    sections |= {old: sections[new] for old, new in content["former_sections"].items()}
    return {name.lower(): {label.lower(): raw for label, raw in labels.items()} for name, labels in sections.items()}
