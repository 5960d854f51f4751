"""IREE's merged results: Google Benchmark rows, under the model and mode that they belong to."""

from ...model import Provenance
from ..text import InputFile
from . import google_benchmark
from .documents import documents, mentions
from .results import Report, Result, text


def recognises(file: InputFile) -> bool:
    return mentions(file, "benchmarks", "benchmark_info", "model_name")


def parse(file: InputFile) -> Report:
    report = Report([])
    for document in documents(file, "benchmarks"):
        for entry in document["benchmarks"]:
            info = entry["benchmark_info"]
            device = info.get("device_info") or {}
            stated = {
                "tags": ",".join(info.get("model_tags") or []),
                "source": info.get("model_source"),
                "mode": ",".join(info.get("bench_mode") or []),
                "runner": info.get("runner"),
                "device": device.get("model"),
            }
            results = google_benchmark.add(report, entry.get("context") or {}, entry["results"])
            if not results:
                results = [Result("").timed([])]
                report.results += results
            for result in results:
                function = result.name.partition("/")[0].removeprefix("BM_")
                result.kernel, result.name = result.name, str(info["model_name"])
                result.params = {key: value for key, value in {**stated, "function": function}.items() if text(value)}
        known = report.provenance
        report.provenance = Provenance(date=known.date, commit=text(document.get("commit")), tools=known.tools)
    return report
