import math
import statistics
from functools import cache

import pytest

from kernelscope.readers import read_runs
from kernelscope.readers.bench import read_result

from ..support import expected


def near(cell, scale=1.0):
    return pytest.approx(float(cell) * scale, rel=2e-5) if cell else None


@pytest.fixture
def bench(corpus):
    return corpus("bench")


def rate(run, row, column):
    value = (
        run.launches.columns[column][row] / run.launches.duration_ns[row] if column in run.launches.columns else None
    )
    return None if value is None or math.isnan(value) else value


def test_ckprofiler_results(bench):
    rows = expected("bench/ckprofiler")
    for file in {row["file"] for row in rows}:
        (run,) = read_runs(bench / "ckprofiler" / file)
        assert "node01" not in repr(run)
        for case, row in zip(run.cases, [row for row in rows if row["file"] == file], strict=True):
            assert case.name == row["op"], file
            assert case.status == {"not timed": "skipped", "no instance ran": "failed"}.get(row["status"], "ok")
            if row["problem"]:
                words = [str(v) if k in ("dtype", "ALayout", "BLayout") else f"{k}={v}" for k, v in case.params.items()]
                assert sorted(words) == sorted(row["problem"].split())
            if row["ms"]:
                at = run.launches.case.tolist().index(case.id)
                assert run.launches.duration_ns[at] == near(row["ms"], 1e6)
                assert rate(run, at, "work_flops") == near(row["tflops"], 1e3)
                assert rate(run, at, "work_bytes") == near(row["gb_per_s"])
                assert run.launches.kernel[at] == (row["kernel"] or case.name)
            if "no Best" in row["status"]:
                assert any("no Best line" in warning for warning in run.warnings)


def test_ckprofiler_comparison(bench, cli):
    logs = bench / "ckprofiler/assembled"
    pairs = cli("compare", logs / "baseline", logs / "candidate", "--format", "json").json()["comparison"]
    rows = expected("bench/ckprofiler", "expected_compare.csv")
    assert {pair["params"]["M"]: pair["verdict"] for pair in pairs} == {int(r["M"]): r["verdict_5pct"] for r in rows}


def cases_by_name(analyze, folder):
    return cache(lambda file: {each["name"]: each for each in analyze(folder / file)["runs"][0]["kernels"]})


def test_google_benchmark(bench, analyze):
    cases = cases_by_name(analyze, bench / "gbench")
    for row in expected("bench/gbench"):
        case = cases(row["file"])[row["run_name"]]
        assert case["status"] == ("failed" if row["status"] == "error" else "ok")
        assert (case["median_ns"], case["mean_ns"]) == (near(row["median_s"], 1e9), near(row["mean_s"], 1e9))
        if row["status"] == "ok":
            assert (case["count"], case["stddev_ns"]) == (int(row["samples"]), near(row["stddev_s"], 1e9))
        elif row["status"] == "aggregates only":
            launches = read_result(bench / "gbench" / row["file"]).launches
            assert launches.columns["stddev_ns"].tolist() == [near(row["stddev_s"], 1e9)]
    assert len(cases("edge_cases.json")) == 6


def test_google_benchmark_comparisons(bench, cli):
    for row in expected("bench/gbench", "expected_compare.csv"):
        files = (bench / "gbench" / row[side] for side in ("baseline", "candidate"))
        (pair,) = cli("compare", *files, "--format", "json").json()["comparison"]
        assert 1 / pair["speedup"] == near(row["median_ratio"])


def test_iree_merged(bench, analyze):
    cases = analyze(bench / "gbench/iree_merged_assembled.json")["runs"][0]["kernels"]
    medians = {row["file"]: near(row["median_s"], 1e9) for row in expected("bench/gbench")}
    assert [case["median_ns"] for case in cases] == [medians["iree_sse2.json"], medians["iree_avx2.json"]]


def test_pytest_benchmark(bench, analyze):
    cases = cases_by_name(analyze, bench / "pytest_benchmark")
    for row in expected("bench/pytest_benchmark"):
        case = cases(row["file"])[row["fullname"]]
        assert case["count"] == int(row["rounds"])
        for each in ("median", "mean", "min"):
            assert case[f"{each}_ns"] == near(row[f"{each}_s"], 1e9)
        launches = read_result(bench / "pytest_benchmark" / row["file"]).launches
        assert launches.case.tolist().count(row["fullname"]) == (int(row["usable_samples"]) or 1)


def test_nvbench(bench, cli):
    ref, cmp = (read_result(bench / "nvbench" / name) for name in ("ref.json", "cmp.json"))
    rows = expected("bench/nvbench")
    assert [(case.name, case.params["Device"], case.status == "skipped") for case in ref.cases] == [
        (row["benchmark"], int(row["device"]), row["skipped"] == "1") for row in rows
    ]
    for at, row in enumerate(row for row in rows if row["skipped"] == "0"):
        assert ref.launches.count[at] == int(row["ref_samples"])
        for side, launches in (("ref", ref.launches), ("cmp", cmp.launches)):
            mean_ns = launches.duration_ns[at] / launches.count[at]
            assert mean_ns == near(row[f"{side}_gpu_s"], 1e9)
            assert launches.columns["stddev_ns"][at] / mean_ns == near(row[f"{side}_noise"])
        assert ref.launches.columns["nv/batch/time/gpu/mean"][at] == near(row["ref_batch_s"], 1e9)
        assert rate(ref, at, "work_bytes") == near(row["ref_bytes_per_s"], 1e-9)
    pairs = cli("compare", ref.path, cmp.path, "--format", "json").json()["comparison"]
    assert [pair["verdict"] for pair in pairs if pair["speedup"]] == ["same"] * 88


@pytest.mark.parametrize(("item", "other"), [("tritonbench", "mi300x"), ("rocm", "generated"), ("rocm", "later")])
def test_a_file_for_each_kernel(bench, cli, item, other):
    pairs = cli("compare", bench / item / "golden", bench / item / other, "--format", "json").json()["comparison"]
    runs = {side: read_runs(bench / item / side) for side in ("golden", other)}
    for row in expected(f"bench/{item}"):
        if row["gen"] not in runs:
            continue
        name, (run,) = row["file"].removesuffix(".json"), runs[row["gen"]]
        statuses = [case.status for case in run.cases if case.name == name]
        wanted = (int(row["gen_rows"]), int(row["gen_errors"])) if row["gen_rows"] != "0" else (1, 1)
        assert (len(statuses), statuses.count("failed")) == wanted
        own = [at for at, kernel in enumerate(run.launches.kernel.tolist()) if kernel == name]
        peaks = {"work_bytes": 5300, "work_flops": 1307.4e3}
        shares = [(rate(run, at, column) or 0) / peak for at in own for column, peak in peaks.items()]
        assert max(shares, default=None) == near(row["efficiency_pct_mi300x"], 0.01)
        if row["gen"] == other:
            matched = [pair for pair in pairs if pair["name"] == name and pair["speedup"]]
            assert len(matched) == int(row["matched"]), name
            if matched:
                base, new = (sum(pair[side] for pair in matched) for side in ("base_ns", "new_ns"))
                speedups = [pair["speedup"] for pair in matched]
                assert [base / new, statistics.geometric_mean(speedups), min(speedups)] == [
                    near(row[f"speedup_{each}"]) for each in ("sum", "geomean", "worst")
                ]


def test_kernelbench(bench, cli):
    pairs = cli("compare", *sorted((bench / "kernelbench").glob("*.json")), "--format", "json").json()["comparison"]
    for row in expected("bench/kernelbench"):
        speedups = [pair["speedup"] for pair in pairs if f"level{pair['params']['level']}" == row["level"]]
        assert (len(speedups), speedups.count(1)) == (int(row["timed_in_both"]), int(row["exact_ties"]))
        assert statistics.geometric_mean(speedups) == near(row["geomean_speedup"])
        for least in (0.8, 1, 1.5, 2):
            assert statistics.mean(speedup > least for speedup in speedups) == near(row[f"fast_{least}"])
