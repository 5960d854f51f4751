"""Sets our AMD metrics against each workload's expected.csv, which holds rocprofiler-compute's values."""

import math
import os
from fnmatch import fnmatchcase
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import yaml

import kernelscope

from ..support import expected

PANELS = os.environ.get("KERNELSCOPE_TEST_PANELS", "").replace(",", " ").split()
MEMORY_CHART = "3"
# The reference's quartiles are not compared: we report none.
STATISTICS = {
    "Avg": "mean",
    "Value": "mean",
    "Min": "min",
    "Max": "max",
    "Median": "median",
    "Std Dev": "stddev",
    "Peak": "peak",
    "Pct of Peak": "mean_pct_of_peak",
}


class Disagreement(NamedTuple):
    item: str
    row: dict
    ours: object

    def __str__(self):
        words = (self.row[key] for key in ("metric_id", "metric", "filter", "normalization", "stat"))
        return f"{self.item} {' | '.join(words)}: ours {self.ours}, theirs {self.row['value']} {self.row['unit']}"


class Excuse(NamedTuple):
    """One entry of amd_exceptions_*.yaml. It covers the values that fit all of its keys, but never a wrong label."""

    why: str
    metrics: dict  # a table's number, and globs of labels in it
    items: tuple = ("*",)  # globs of workload names
    stats: tuple = tuple(STATISTICS)

    def covers(self, wrong):
        labels = self.metrics.get(wrong.row["metric_id"].rpartition(".")[0], ())
        return (
            not isinstance(wrong.ours, str)
            and any(fnmatchcase(wrong.row["metric"], label) for label in labels)
            and any(fnmatchcase(wrong.item.removeprefix("amd/"), item) for item in self.items)
            and wrong.row["stat"] in self.stats
        )


@cache
def exceptions():
    files = sorted(Path(__file__).parent.glob("amd_exceptions_*.yaml"))
    return [Excuse(**entry) for file in files for entry in yaml.safe_load(file.read_text(encoding="utf-8"))]


def is_compared(number):
    return not PANELS or number.partition(".")[0] in PANELS


def is_known_wrong(item, row):
    """The reference values that the corpus itself lists as wrong."""
    value, is_mi350 = float(row["value"]), item.endswith("mi350")
    return (
        not math.isfinite(value)
        or value < 0
        or row["metric"] == "Active CUs"
        or (row["metric_id"] == "18.1.0" and not is_mi350)
        or (is_mi350 and row["stat"] == "Peak" and value == 0)
        or (is_mi350 and row["metric"] in ("L2-Fabric Read BW", "Read BW"))
    )


@cache
def compare(item, folder):
    """How many values were compared, and those that disagree."""
    rows = [row for row in expected(item) if row["stat"] in STATISTICS and is_compared(row["metric_id"])]
    rows = sorted((row for row in rows if not is_known_wrong(item, row)), key=_view)
    wrong = []
    run = kernelscope.open_run(folder)
    for (selection, normalization), group in groupby(rows, _view):
        wrong += _disagreements(item, _select(run, item, selection), normalization, list(group))
    return len(rows), wrong


def _view(row):
    return row["filter"], row["normalization"]


def _select(run, item, selection):
    kind, _, number = selection.partition("=")
    if kind == "dispatch":
        # The reference renumbers the dispatches of a long-form file from 0. This file's ids start at 1.
        return run.filter(dispatches=int(number) + item.endswith("rocpd"))
    return run.filter(number) if kind == "kernel" else run


def _disagreements(item, run, normalization, rows):
    panels = sorted({int(row["metric_id"].partition(".")[0]) for row in rows})
    metrics = run.to_dict(*panels, normalization=normalization)["runs"][0]["metrics"]
    by_number = {metric["number"]: metric for metric in metrics}
    for row in rows:
        metric = by_number.get(row["metric_id"])
        if metric is None:
            yield Disagreement(item, row, "has no such number")
        elif (metric["table"], _label(metric)) != (row["table"], row["metric"]):
            yield Disagreement(item, row, f"is {metric['table']} / {_label(metric)}")
        elif not _agrees(item, row, ours := _statistic(metric, STATISTICS[row["stat"]])):
            yield Disagreement(item, row, ours)


def _label(metric):
    """The reference labels the rows of a per-channel table with the channel."""
    return metric["label"] if metric.get("instance") is None else str(metric["instance"])


def _statistic(metric, name):
    if name != "mean_pct_of_peak":
        return metric[name]
    return 100 * metric["mean"] / metric["peak"] if metric["peak"] and metric["mean"] is not None else None


def _agrees(item, row, ours):
    if ours is None:
        return False
    is_giga = row["unit"].startswith("G") and row["stat"] != "Pct of Peak"
    theirs = float(row["value"]) * (1e9 if is_giga else 1)
    # The reference subtracts this item's fractional timestamps as floats, which keep only a quarter of a ns.
    relative = 0.25 / 16_000 if item.endswith("mi350") else 1e-9
    rounding = 0.5 if row["metric_id"].startswith(f"{MEMORY_CHART}.") else 0
    return math.isclose(ours, theirs, rel_tol=relative, abs_tol=rounding + 1e-12)
