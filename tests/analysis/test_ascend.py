"""The Ascend panels and findings, on synthetic launches."""

import pytest

from kernelscope.model import Device

from ..synthetic import launch, metric_of, run_of, view_of

B3 = Device("ascend", "Ascend910B3", "davinci-split")  # 20 cube and 40 vector cores at 1.8 GHz
P3 = Device("ascend", "Ascend310P3", "davinci-combined", figures={"clock_mhz": 1000})
PIPES = {"aic": ("mac", "scalar", "mte1", "mte2", "fixpipe"), "aiv": ("vec", "scalar", "mte2", "mte3")}
MATMUL = {"work": "matrix_fp16", "work_flops": 1e9, "work_bytes": 1e6}


def task(side="aiv", *, duration_ns=1e5, core_ns=None, blocks=None, more=None, **ratios):
    """A launch on one kind of core, with the other's counters 0 as the profiler writes them."""
    cores = {"aic": 20, "aiv": 40}[side]
    blocks, core_ns = blocks or cores, core_ns or duration_ns
    row = {"blocks": blocks, "on_cube": side == "aic", "on_vector": side == "aiv", "on_ai_cpu": 0}
    for each, time in (("aic", "aicore_time"), ("aiv", "aiv_time")):
        row[time] = core_ns * (each == side)
        row[f"{each}_total_cycles"] = 1.8 * row[time] * min(blocks, cores)
        for pipe in PIPES[each]:
            row[f"{each}_{pipe}_ratio"] = ratios.get(pipe, 0) * (each == side)
            row[f"{each}_{pipe}_time"] = ratios.get(pipe, 0) * row[time]
    return launch(duration_ns=duration_ns, **row | (more or {}))


def view(*rows, device=B3):
    return view_of(run_of(*rows, device=device))


def l2(hits, misses):
    ports = ("write", "r0_read", "r1_read")
    return {f"aic_{port}_cache_{name}": n for port in ports for name, n in (("hit", hits), ("miss_allocate", misses))}


def moved(amount):
    return MATMUL | {"aic_read_main_memory_datas": amount, "aic_write_main_memory_datas": 0}


def conflicts(ratio):
    return {"aiv_vec_bank_cflt_ratio": ratio, "aiv_vec_bankgroup_cflt_ratio": ratio}


def test_ratios_are_weighted_by_core_time_and_skip_the_unused_side():
    rows = task(core_ns=1e4, mte2=0.9), task(core_ns=9e4, mte2=0.1), task("aic", mte2=0.5)
    ratio = metric_of(view(*rows), "aiv_mte2_pct")
    assert (ratio.value, ratio.min, ratio.max) == pytest.approx((18, 10, 90))
    assert metric_of(view(*rows), "aiv_mte2_total_ns").value == pytest.approx(18e3)
    assert metric_of(view(task(mte2=0.5)), "aic_mte2_pct").value is None


@pytest.mark.parametrize(
    ("row", "pct", "bound"),
    [
        (task(vec=0.9), 90, "compute"),
        (task(vec=0.9, duration_ns=3000, core_ns=1000), 30, "latency"),
        (task(vec=0.9, blocks=4), 9, "latency"),
    ],
)
def test_busy_is_a_share_of_the_whole_duration_and_chip(row, pct, bound):
    (kernel,) = view(row).kernels
    assert (kernel.limiter.unit, kernel.limiter.pct, kernel.bound) == ("Vector", pytest.approx(pct), bound)


@pytest.mark.parametrize(("device", "pct"), [(B3, 80), (Device("ascend", arch="davinci-split"), 78.4)])
def test_ratios_without_times_still_give_a_verdict(device, pct):
    untimed = view({key: value for key, value in task(mte2=0.8).items() if not key.endswith("_time")}, device=device)
    assert metric_of(untimed, "aiv_mte2_pct").value == pytest.approx(80)
    assert (untimed.kernels[0].bound, untimed.kernels[0].limiter.pct) == ("memory", pytest.approx(pct))


def test_a_combined_core_fills_the_same_metrics():
    combined = view(launch(aicore_time=1000, total_cycles=8000, vec_ratio=0.7, mte2_ratio=0.2), device=P3)
    values = [metric_of(combined, name).value for name in ("vector_pct", "vector_utilization", "aic_mte2_pct")]
    assert values == pytest.approx([70, 70, 20])


def test_loads_and_stores_can_fill_memory_together():
    (kernel,) = view(task(mte2=0.5, mte3=0.45, more={"work_bytes": 0.8 * 1.75e8, "work_flops": 0})).kernels
    assert (kernel.bound, kernel.limiter.unit, kernel.limiter.pct) == ("memory", "GM", pytest.approx(80))


def test_the_l2_hit_rate_comes_from_either_source():
    assert metric_of(view(task("aic", more=l2(3, 1))), "l2_hit_rate").value == pytest.approx(75)
    assert metric_of(view(launch(l2_cache_hit_ratio=0.5), device=P3), "l2_hit_rate").value == pytest.approx(50)


def fp32(pct_of_roof):
    return MATMUL | {"work": "matrix_fp32", "work_flops": pct_of_roof / 100 * 20 * 1.8 * 2048 * 1e5}


@pytest.mark.parametrize(
    ("rule", "fires", "does_not"),
    [
        ("load_bound", task(mte2=0.9, vec=0.2), task("aic", mte2=0.9, mac=0.8)),
        ("load_bound", task(mte2=0.9), task(mte2=0.9, more={"work_bytes": 1.6e8, "work_flops": 0})),
        ("store_bound", task(mte3=0.9, mte2=0.3), task(mte3=0.7, mte2=0.9)),
        ("store_bound", task("aic", fixpipe=0.9, mac=0.2), task("aic", fixpipe=0.7, mac=0.5)),
        ("scalar_bound", task(scalar=0.9, vec=0.1), task(scalar=0.9, vec=0.85)),
        ("scalar_bound", task(scalar=0.9, blocks=1), task(scalar=0.9, duration_ns=3000)),
        ("ai_cpu", launch(on_ai_cpu=1), launch(on_ai_cpu=1, kind="communication")),
        ("small_grid", task(vec=0.9, blocks=4), task(vec=0.9, blocks=4, duration_ns=3000)),
        ("small_grid", task("aic", mac=0.9, blocks=8), task("aic", mac=0.9, blocks=20)),
        ("matrix_unused", task(vec=0.9, more=MATMUL), task("aic", mac=0.1, more=MATMUL)),
        ("fp32_without_hf32", task("aic", mac=0.8, more=fp32(75)), task("aic", mac=0.8, more=fp32(150))),
        ("core_imbalance", task(core_ns=5e4, more={"aiv_time_max": 9e4}), task(more={"aiv_time_max": 1.02e5})),
        ("uneven_blocks", task(blocks=41), task(blocks=80)),
        ("poor_reuse", task("aic", mac=0.2, mte2=0.9, more=l2(1, 9)), task("aic", mac=0.2, mte2=0.9, more=l2(9, 1))),
        ("repeated_loads", task("aic", mac=0.1, more=moved(2e7)), task("aic", mac=0.1, more=moved(2e6))),
        ("bank_conflicts", task(more=conflicts(0.2)), task(more=conflicts(0.01))),
    ],
)
def test_findings(rule, fires, does_not):
    found = [{finding.id: finding for finding in view(row).kernels[0].findings} for row in (fires, does_not)]
    assert found[0][rule].stake_ns > 0
    assert rule not in found[1]
