"""Real AMD workloads against their right answers."""

import math

import pytest

import kernelscope

from ..support import expected, items_with

SPEED_OF_LIGHT = "System Speed-of-Light"
STATISTICS = {"Avg": "mean", "Peak": "peak"}


def is_known_wrong(item, row):
    """The reference values that the corpus itself lists as wrong."""
    is_mi350 = item.endswith("mi350")
    return (
        not math.isfinite(float(row["value"]))
        or float(row["value"]) < 0
        or row["metric"] == "Active CUs"
        or (is_mi350 and row["stat"] == "Peak" and float(row["value"]) == 0)
        or (is_mi350 and row["metric"] == "L2-Fabric Read BW")
    )


def has_no_such_hardware(item, row):
    """MI100 has no FP64 matrix instructions, so we give no peak for them."""
    return "mi100" in item and row["metric"] == "MFMA FLOPs (F64)"


def select(run, item, selection):
    kind, _, number = selection.partition("=")
    if kind == "dispatch":
        # The reference renumbers the dispatches of a long-form file from 0. This file's ids start at 1.
        return run.filter(dispatches=int(number) + item.endswith("rocpd"))
    return run.filter(number) if kind == "kernel" else run


@pytest.mark.parametrize("item", items_with("amd/*/expected.csv"))
def test_speed_of_light(corpus, item):
    run = kernelscope.open_run(corpus(item))
    rows = [
        row
        for row in expected(item)
        if (row["table"], row["normalization"]) == (SPEED_OF_LIGHT, "per_wave") and row["stat"] in STATISTICS
        if not is_known_wrong(item, row) and not has_no_such_hardware(item, row)
    ]
    # The reference subtracts this item's fractional timestamps as floats, which keep only a quarter of a ns.
    tolerance = 0.25 / 16_000 if item.endswith("mi350") else 1e-9
    wrong = []
    for selection in dict.fromkeys(row["filter"] for row in rows):
        metrics = select(run, item, selection).to_dict(2, normalization="per_wave")["runs"][0]["metrics"]
        by_number = {metric["number"]: metric for metric in metrics}
        for row in (row for row in rows if row["filter"] == selection):
            metric = by_number[row["metric_id"]]
            ours = metric["label"], metric[STATISTICS[row["stat"]]]
            theirs = float(row["value"]) * (1e9 if row["unit"].startswith("G") else 1)
            if ours != (row["metric"], pytest.approx(theirs, rel=tolerance)):
                wrong.append((selection, row["stat"], ours, theirs))
    assert rows
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize("item", items_with("amd/*/expected_roofline.csv"))
def test_roofline_totals(corpus, analyze, item):
    kernels = {kernel["name"]: kernel for kernel in analyze(corpus(item))["runs"][0]["kernels"]}
    for row in expected(item, "expected_roofline.csv"):
        kernel = kernels[row["kernel"]]
        work, traffic = kernel["operations"], kernel["traffic"]
        ours = {
            "dispatches": kernel["count"],
            "valu_flops": sum(total for key, total in work.items() if key.startswith("vector_fp")),
            "mfma_flops": sum(total for key, total in work.items() if key.startswith(("matrix_fp", "matrix_bf"))),
            "lds_bytes": traffic.get("shared"),
            "l1_bytes": traffic.get("l1"),
            "l2_bytes": traffic.get("l2"),
        }
        # The reference subtracts timestamps as floats, which are 2 ns apart past 2^53.
        assert (kernel["total_ns"] or 0) == pytest.approx(float(row["duration_ns"]), abs=2 * kernel["count"])
        theirs = {name: float(row[name]) for name in ours if row[name]}
        assert {name: ours[name] for name in theirs} == pytest.approx(theirs, rel=1e-9)
        if row["hbm_read_bytes"]:
            assert kernel["dram_bytes"] == float(row["hbm_read_bytes"]) + float(row["hbm_write_bytes"])


@pytest.mark.parametrize("item", items_with("amd/*/sysinfo.csv"))
def test_every_workload_shows_every_panel(corpus, cli, analyze, item):
    shown = cli("analyze", corpus(item), "--all")
    assert (shown.status, "2.1 System Speed-of-Light" in shown.out) == (0, True)
    for metric in analyze(corpus(item), "--all")["runs"][0]["metrics"]:
        assert (metric["value"] is None) == bool(metric["missing"]), metric["id"]


def test_a_wrong_sysinfo_is_corrected(corpus, cli, analyze):
    words = corpus("amd/gemm-bf16-mi325x-swizzle"), "-k", "micro_tk", "-b", 2, 4
    run = analyze(*words)["runs"][0]
    (kernel,) = run["kernels"]
    assert (kernel["short_name"], kernel["count"], kernel["total_ns"]) == ("micro_tk", 60, 11_318_448)
    assert kernel["operations"]["matrix_bf16"] == 60 * 2 * 4096**3
    assert kernel["limiter"] == {"unit": "MFMA", "pct": pytest.approx(71.4, abs=0.1)}
    assert run["device"] == {"vendor": "amd", "name": "MI325X", "arch": "gfx942"}
    shown = cli("analyze", *words)
    assert all(text in shown.out for text in ("60 launches", "11,318,448 ns", "137,438,953,472", "MFMA (71% busy)"))
    assert "XCDs" in shown.err
