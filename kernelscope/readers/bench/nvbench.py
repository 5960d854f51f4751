"""nvbench's JSON. The time is the cold one; the batch time is another quantity and stays a counter."""

import math
from collections.abc import Sequence

from ...errors import listed
from ...model import Device, Provenance
from ..text import InputFile
from .documents import documents, mentions
from .results import Json, Report, Result, Timing, figures, number, positive, text, texts, work_of

# The first that a state has gives its time. Any but the first is named in the case, so that no two kinds are compared.
_CLOCKS = {"cold": "nv/cold/time/gpu", "cpu_only": "nv/cpu_only/time/cpu", "batch": "nv/batch/time/gpu"}
_COUNTERS = {
    "nv/batch/time/gpu/mean": (1e9, "ns"),
    "nv/cold/time/cpu/mean": (1e9, "ns"),
    "nv/cold/time/gpu/stdev/relative": (100, "%"),
    "nv/cold/bw/global/utilization": (100, "%"),
    "nv/cold/bw/item_rate": (1, "items/s"),
    "nv/cold/sm_clock_rate/mean": (1, "Hz"),
}


def recognises(file: InputFile) -> bool:
    return mentions(file, "benchmarks", "states") and (mentions(file, "nvbench") or mentions(file, "axis_values"))


def parse(file: InputFile) -> Report:
    report = Report([], counter_units={tag: unit for tag, (_, unit) in _COUNTERS.items()})
    for document in documents(file, "devices"):
        states = [(each["name"], state) for each in document["benchmarks"] for state in each.get("states") or []]
        used = {state.get("device") for _, state in states}
        devices = [device for device in document["devices"] or [] if device.get("id") in used]
        report.results += [_result(str(name), state, len(devices) > 1) for name, state in states]
        models = list(dict.fromkeys(text(device.get("name")) or "unnamed" for device in devices))
        report.device = _device(devices) if len(models) == 1 else Device()
        if len(models) > 1:
            report.warnings.append(
                f"The cases ran on different GPUs ({listed(models)}), so no one roof applies. "
                "Run the benchmark with --devices to get a file for each."
            )
        version = document.get("meta", {}).get("version", {}).get("nvbench", {})
        report.provenance = Provenance(tools=texts(nvbench=version.get("string")))
    return report


def _device(devices: Sequence[Json]) -> Device:
    first = devices[0]
    version = first.get("sm_version")
    return Device(
        vendor="nvidia",
        name=text(first.get("name")),
        arch=f"sm_{version // 10}" if isinstance(version, int) else None,
        figures=figures(compute_units=first.get("number_of_sms"), memory_size=first.get("global_memory_size")),
    )


def _result(name: str, state: Json, has_several_devices: bool) -> Result:
    device = state.get("device")
    result = Result(name, {"Device": device} if has_several_devices else {})
    result.device = "" if device is None else str(device)
    result.params |= {str(axis["name"]): _axis_value(axis) for axis in state.get("axis_values") or []}
    if state.get("is_skipped"):
        reason = state.get("skip_reason")
        # nvbench reports a benchmark that threw as skipped.
        return result.without_time("failed" if str(reason).startswith("Unexpected error") else "skipped", reason)
    values = {
        summary["tag"]: number(item.get("value"))
        for summary in state.get("summaries") or []
        for item in summary.get("data") or []
        if item.get("name") == "value"
    }
    clock = next((clock for clock, tag in _CLOCKS.items() if f"{tag}/mean" in values), "cold")
    if clock != "cold":
        result.params["timing"] = clock
    return result.timed([_timing(values, clock)])


def _axis_value(axis: Json) -> str | int | float:
    value = number(axis["value"])
    if axis.get("type") == "string" or math.isnan(value):
        return str(axis["value"])
    return int(axis["value"]) if axis.get("type") == "int64" else value


def _timing(values: dict[str, float], clock: str) -> Timing:
    def stated(statistic: str) -> float:
        return values.get(f"{_CLOCKS[clock]}/{statistic}", math.nan)

    mean_ns = stated("mean") * 1e9
    columns = {
        **{f"{each}_ns": stated(each) * 1e9 for each in ("min", "median", "max")},
        "stddev_ns": stated("stdev/relative") * mean_ns,
        **work_of(mean_ns, math.nan, values.get(f"nv/{clock}/bw/global/bytes_per_second", math.nan)),
        **{tag: values[tag] * scale for tag, (scale, _) in _COUNTERS.items() if tag in values},
    }
    count = positive(values.get(f"nv/{clock}/sample_size"))
    return Timing(mean_ns, count if count >= 1 else 1, columns)
