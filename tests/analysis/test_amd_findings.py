"""The AMD finding rules and occupancy limits, on synthetic counters and on real captures."""

import pytest
from msgspec.structs import replace

from ..synthetic import AMD, amd_launch, metric_of, run_of, view_of

CU_CYCLES = 1000 * 304  # of `amd_launch`
LAUNCH = {"grid_size": 2**22, "block_size": 256, "registers": 32, "shared_bytes": 0, "scratch_bytes": 0}
WAVES = {"SQ_WAVE_CYCLES": 100, "SQ_BUSY_CU_CYCLES": CU_CYCLES}
LOOKUPS = {"TCP_TOTAL_CACHE_ACCESSES_sum": 128e6}
FMAS = {"SQ_INSTS_VALU_FMA_F32": 80, "SQ_INSTS_VALU": 100, "SQ_LDS_IDX_ACTIVE": 0.2 * CU_CYCLES, "valu_pct": 70}
STARVED_GEMM = {"mfma_pct": 20, "bf16": 4e9, "dram": 9e7, "TCC_MISS_sum": 100}
HALF_BUSY = {"valu_pct": 50}

# Synthetic counters on which a rule fires, and the change that silences it.
RULES = {
    "bank_conflicts": (
        {"SQ_LDS_IDX_ACTIVE": 0.5 * CU_CYCLES, "SQ_LDS_BANK_CONFLICT": 0.4 * CU_CYCLES},
        {"SQ_LDS_BANK_CONFLICT": 0.01 * CU_CYCLES},
    ),
    "bank_conflicts_by_time": ({"SQ_LDS_BANK_CONFLICT": 0.4 * CU_CYCLES}, {"SQ_LDS_BANK_CONFLICT": 0}),
    "uncoalesced": ({**LOOKUPS, "TA_TOTAL_WAVEFRONTS_sum": 2e6}, {"TA_TOTAL_WAVEFRONTS_sum": 8e6}),
    "low_occupancy_registers": ({"registers": 256}, {"registers": 64}),
    "low_occupancy_shared": ({"shared_bytes": 32768}, {"mfma_pct": 50}),
    "small_grid": ({"grid_size": 256 * 16}, {"duration_ns": 3000}),
    "spills": ({"scratch_bytes": 256}, {"SQ_ACTIVE_INST_FLAT": 0, "SQ_ACTIVE_INST_VMEM": 0}),
    "divergence": ({**HALF_BUSY, "SQ_THREAD_CYCLES_VALU": 8 * CU_CYCLES}, {"SQ_THREAD_CYCLES_VALU": 30 * CU_CYCLES}),
    "matrix_unused": (FMAS, {"mfma_pct": 10}),
    "poor_reuse": ({**STARVED_GEMM, "TCC_HIT_sum": 10}, {"TCC_HIT_sum": 400}),
    "poor_reuse_rereads": ({"dram": 9e11, "duration_ns": 1e10}, {"dram": 9e10, "duration_ns": 1e9}),
    "stall_memory": ({**WAVES, "SQ_WAIT_ANY": 90}, {"dram": 9e7}),
    "stall_issue": ({**WAVES, "SQ_WAIT_INST_ANY": 90}, {"SQ_WAIT_INST_ANY": 20}),
}


def view_with(device=AMD, **counters):
    return view_of(run_of(amd_launch(**{**LAUNCH, **counters}), device=device))


def findings_with(device=AMD, **counters):
    (kernel,) = view_with(device, **counters).result([], "per_kernel").kernels
    return {finding.id: finding.text for finding in kernel.findings}


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_fires_alone_and_can_be_silenced(rule):
    counters, change = RULES[rule]
    found = findings_with(**counters)
    assert list(found) == [rule]
    assert "{" not in found[rule]
    assert not findings_with(**{**counters, **change})


@pytest.mark.parametrize(
    ("arch", "launch", "percent"),
    [
        ("gfx942", {}, 100),
        ("gfx942", {"registers": 128, "accum_registers": 128}, 25),  # one file: 2 waves of 8
        ("gfx908", {"registers": 128, "accum_registers": 128}, 20),  # two files: 2 waves of 10
        ("gfx942", {"registers": 72, "block_size": 1024}, 50),  # 28 waves fit, but only one workgroup of 16
        ("gfx942", {"shared_bytes": 65536}, 12.5),
        ("gfx950", {"shared_bytes": 65536}, 25),
        ("gfx942", {"scalar_registers": 112}, 87.5),
        ("gfx1100", {}, None),
    ],
)
def test_theoretical_occupancy(arch, launch, percent):
    view = view_with(replace(AMD, name="", arch=arch), **launch)
    assert metric_of(view, "theoretical_occupancy").value == pytest.approx(percent)


@pytest.mark.parametrize("arch", ["gfx906", "gfx908", "gfx90a", "gfx940", "gfx941", "gfx950"])
def test_the_rules_hold_on_every_architecture(arch):
    assert "bank_conflicts" in findings_with(replace(AMD, name="", arch=arch), **RULES["bank_conflicts"][0])


@pytest.mark.parametrize(
    ("item", "kernel", "findings"),
    [
        ("ldsconflict-mi300x", "transpose", ["bank_conflicts"]),
        ("ldsnoconflict-mi300x", "transpose", []),
        ("gemm-fp8-mi325x", "custom_kernel", ["bank_conflicts"]),
        ("gemm-fp8-mi325x", "ref_kernel", ["poor_reuse_rereads"]),
        ("gemm-bf16-mi325x-swizzle", "micro_tk", []),
        ("gemm-bf16-mi325x-noswizzle", "micro_tk", []),
        ("gemm-bf16-mi325x-swizzle", "Cijk", []),
        ("omniperf1-mi200-mixbench", "benchmark_func", []),
        ("vcopy-mi100", "vecCopy", []),
    ],
)
@pytest.mark.xdist_group("amd_corpus")
def test_real_captures(corpus, analyze, shared_reads, item, kernel, findings):
    kernels = [each for each in analyze(corpus(f"amd/{item}"))["runs"][0]["kernels"] if kernel in each["name"]]
    assert kernels
    assert sorted({finding["id"] for each in kernels for finding in each["findings"]}) == findings
