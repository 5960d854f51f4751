"""The rule for bound, share of roof and headroom, on synthetic launches of 1 ms."""

import pytest

from kernelscope.model import Case, Device

from ..synthetic import AMD, amd_launch, launch, run_of, view_of


def judged(*rows, **run):
    return view_of(run_of(*rows, **run)).kernels[0]


def shaped(flops, moved, duration_ns=1e6, **more):
    return launch(duration_ns=duration_ns, work_flops=flops, work_bytes=moved, **{"work": "vector_fp32", **more})


@pytest.mark.parametrize(
    ("counters", "bound", "limiter", "pct_of_roof"),
    [
        ({"mfma_pct": 70, "bf16": 5e9, "dram": 1e7}, "compute", "MFMA", 50),
        ({"valu_pct": 10, "dram": 8e7}, "memory", "HBM", 80),
        ({"valu_pct": 59, "dram": 1e7}, "latency", "VALU", 10),
        ({"valu_pct": 60, "fp32": 2e8, "int32": 1e8}, "compute", "VALU", 30),  # precisions share a pipe
        ({"valu_pct": 95, "mfma_pct": 50, "fp32": 2e8, "bf16": 4e9}, "compute", "VALU", 40),  # pipes overlap
    ],
)
def test_from_counters(counters, bound, limiter, pct_of_roof):
    kernel = judged(amd_launch(**counters), device=AMD)
    assert (kernel.bound, kernel.limiter.unit, kernel.basis) == (bound, limiter, "counters")
    assert kernel.pct_of_roof == pytest.approx(pct_of_roof)
    assert kernel.headroom_ns == pytest.approx(1e4 * (100 - pct_of_roof))


def test_uncounted_matrix_work_is_not_called_slow():
    view = view_of(run_of(amd_launch(mfma_pct=80, fp32=1e6, dram=1e6), device=AMD))
    kernel = view.kernels[0]
    assert (kernel.bound, kernel.flops, kernel.pct_of_roof, kernel.headroom_ns) == ("compute", None, None, None)
    assert view.result().roofline.points == []
    assert "uncounted" in view.result().roofline.notes[0]


def test_latency_is_not_claimed_while_memory_is_unobserved():
    row = {name: value for name, value in amd_launch(valu_pct=5, fp32=1e6).items() if not name.startswith("TCC")}
    kernel = judged(row, device=AMD)
    assert (kernel.bound, kernel.pct_of_roof, kernel.dram_bytes) == ("unknown", None, None)


def test_impossible_counters_give_no_verdict():
    kernel = judged(amd_launch(dram=1e10), device=AMD)
    assert (kernel.bound, kernel.headroom_ns, kernel.total_ns) == ("unknown", None, 1e6)


@pytest.mark.parametrize(
    ("row", "bound", "pct_of_roof"),
    [
        (shaped(5e8, 1e7), "compute", 50),
        (shaped(1e8, 2e7), "memory", 20),
        (shaped(0, 1e4, duration_ns=5000), "latency", 2),
        (shaped(5e8, 1e7, work="matrix_fp32"), "compute", 50),
        (shaped(5e8, 1e7, work="matrix_fp8"), "unknown", None),
        (launch(), "unknown", None),
        (launch("ncclDevKernel_AllReduce"), "communication", None),
    ],
)
def test_from_shapes(row, bound, pct_of_roof):
    kernel = judged(row)
    assert (kernel.bound, kernel.limiter, kernel.pct_of_roof) == (bound, None, pytest.approx(pct_of_roof))


def test_an_unknown_chip_gets_timings_and_no_roof():
    kernel = judged(shaped(5e8, 1e7), device=Device("amd", "MI9000"))
    assert (kernel.total_ns, kernel.flops, kernel.bound, kernel.pct_of_roof) == (1e6, 5e8, "unknown", None)


def test_a_tensor_gemm_is_not_judged_against_the_vector_roof():
    device = Device("cpu", "synthetic", roofs={"dram": 1e11, "vector_fp32": 1e12})
    kernel = judged(shaped(5e9, 1e7, work="matrix_bf16"), device=device)
    assert (kernel.pct_of_roof, kernel.note) == (None, "No Matrix BF16 roof is known for this device.")


def test_a_point_above_its_roof_is_flagged_and_not_clamped():
    result = view_of(run_of(shaped(1e6, 1.5e8))).result()
    assert (result.kernels[0].pct_of_roof, result.kernels[0].headroom_ns) == (pytest.approx(150), 0)
    assert result.roofline.points[0].above_roof


def test_a_calls_work_is_set_against_all_its_launches():
    rows = shaped(5e8, 0, duration_ns=8e5, call=0, op="mm"), launch("tail", 2e5, call=0, op="mm")
    by_kernel, by_op = (view_of(run_of(*rows), group_by=by).kernels for by in ("kernel", "op"))
    assert [kernel.pct_of_roof for kernel in by_kernel] == [pytest.approx(50), None]
    assert [(each.count, each.launches, each.median_ns, each.flops) for each in by_op] == [(1, 2, 1e6, 5e8)]


def test_launches_with_unknown_work_do_not_dilute_the_rest():
    kernel = judged(shaped(5e8, 0), launch(duration_ns=3e6))
    assert (kernel.pct_of_roof, kernel.coverage, kernel.headroom_ns) == pytest.approx((50, 25, 5e5))


def test_a_runs_headroom_speaks_only_for_the_launches_with_known_work():
    totals = view_of(run_of(shaped(5e8, 0), launch(duration_ns=3e6))).result().totals
    assert (totals.judged_share, totals.headroom_ns) == pytest.approx((25, 5e5))


def test_a_summary_row_invents_no_samples():
    kernel = judged(launch(duration_ns=600, count=3, min_ns=100, max_ns=400, stddev_ns=173))
    assert kernel.stddev_ns == 173
    assert (kernel.count, kernel.mean_ns, kernel.median_ns, kernel.min_ns, kernel.max_ns) == (3, 200, None, 100, 400)


def test_a_failed_case_is_listed():
    cases = Case("a", "add", {"n": 4}), Case("b", "add", {"n": 8}, "failed", "out of memory")
    kernels = view_of(run_of(launch(case="a"), cases=cases)).kernels
    assert [(each.short_name, each.status, each.total_ns) for each in kernels] == [
        ("add n=4", "ok", 1000),
        ("add n=8", "failed", None),
    ]
