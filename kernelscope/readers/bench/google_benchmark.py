"""Google Benchmark's JSON, which `iree-benchmark-module` also writes."""

import math
from collections.abc import Sequence

from ...model import Machine, Provenance
from ...model.launches import COMMON_COLUMNS
from ..text import InputFile
from .documents import documents, mentions
from .results import Json, Report, Result, Timing, number, positive, text, texts, work_of

_NS = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}
_NOT_COUNTERS = {
    *("family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations"),
    *("real_time", "cpu_time", "bytes_per_second"),
}


def recognises(file: InputFile) -> bool:
    return mentions(file, "context", "benchmarks") and (mentions(file, "num_cpus") or mentions(file, "real_time"))


def parse(file: InputFile) -> Report:
    report = Report([])
    for document in documents(file, "context"):
        if isinstance(document, dict) and "benchmarks" in document:
            add(report, document["context"], document["benchmarks"])
    return report


def add(report: Report, context: Json, rows: Json) -> list[Result]:
    """Add the results of one execution, and return them."""
    named: dict[str, list[Json]] = {}
    for row in rows:
        if row.get("aggregate_name") not in ("BigO", "RMS") and not {"big_o", "rms"} & row.keys():
            named.setdefault(str(row.get("run_name") or _old_run_name(row)), []).append(row)
    results = [_result(name, own) for name, own in named.items()]
    report.results += results
    report.provenance = Provenance(
        date=text(context.get("date")), tools=texts(**{"google-benchmark": context.get("library_version")})
    )
    report.machine = Machine(text(context.get("host_name")))
    report.counter_units |= {"cpu_time": "ns", "items_per_second": "items/s"}
    if context.get("library_build_type") == "debug":
        report.warnings.append("The benchmark library is a debug build, which may add to the times.")
    if context.get("cpu_scaling_enabled"):
        report.warnings.append("CPU frequency scaling was on, so the times may be noisy.")
    return results


def _old_run_name(row: Json) -> str:
    """Before `run_name`, only a suffix told an aggregate from a sample."""
    name, _, suffix = str(row["name"]).rpartition("_")
    if name and suffix in ("mean", "median", "stddev") and row.get("run_type") != "iteration":
        row.setdefault("aggregate_name", suffix)
        return name
    return str(row["name"])


def _result(name: str, rows: Sequence[Json]) -> Result:
    result = Result(name)
    for row in rows:
        if row.get("error_occurred"):
            return result.without_time("failed", row.get("error_message"))
    ran = [row for row in rows if not row.get("skipped")]
    if not ran:
        return result.without_time("skipped", rows[0].get("skip_message"))
    if samples := [_timing(row) for row in ran if not row.get("aggregate_name")]:
        return result.timed(samples)
    aggregates = {row["aggregate_name"]: row for row in ran if row.get("aggregate_unit", "time") == "time"}
    if "mean" not in aggregates:
        return result.timed([_timing(aggregates["median"])] if "median" in aggregates else [])
    mean = aggregates["mean"]
    summary = _timing(mean)
    summary.count = next((n for key in ("repetitions", "iterations") if (n := positive(mean.get(key))) >= 1), 1)
    summary.columns |= {
        f"{each}_ns": _ns(aggregates[each]) for each in ("min", "median", "max", "stddev") if each in aggregates
    }
    return result.timed([summary])


def _ns(row: Json, key: str = "real_time") -> float:
    return number(row.get(key)) * _NS[row.get("time_unit", "ns")]


def _timing(row: Json) -> Timing:
    counters = {
        f"counter_{name}" if name in COMMON_COLUMNS else name: number(value)
        for name, value in row.items()
        if name not in _NOT_COUNTERS and type(value) in (int, float)
    }
    # Rates are per second of CPU time, unless the name says that another clock was asked for.
    is_by_wall = {"real_time", "manual_time"} & set(str(row.get("run_name") or row["name"]).split("/"))
    rated_ns = _ns(row, "real_time" if is_by_wall else "cpu_time")
    work = work_of(rated_ns, math.nan, number(row.get("bytes_per_second")))
    return Timing(_ns(row), columns={**counters, **work, "cpu_time": _ns(row, "cpu_time")})
