"""Comparison: on synthetic runs, then on real pairs."""

import pytest

from kernelscope.model import Device

from ..synthetic import AMD, amd_launch, launch, run_of


def test_what_moved_is_named_most_first(analyze, saved):
    def run(name, conflicts, hits):
        lds = {"SQ_LDS_BANK_CONFLICT": conflicts, "SQ_LDS_IDX_ACTIVE": conflicts + 10}
        return saved(run_of(amd_launch(TCC_HIT_sum=hits, TCC_MISS_sum=100 - hits, **lds), device=AMD), name)

    (pair,) = analyze(run("base", 80, 70), run("new", 0, 60))["comparison"]
    assert [(each["id"], each["base"], each["new"], each["better"]) for each in pair["moved"]] == [
        ("lds_conflicts", 8, 0, True),
        ("l2_hit_rate", 70, 60, False),
    ]
    assert analyze(run("one", 0, 70), run("two", 0, 71))["comparison"][0]["moved"] == []


def test_vendors_line_up_by_operator_and_shape(analyze, saved):
    def run(vendor, op, times):
        rows = (launch(f"{vendor}_gemm", ns, op=op, shape=shape) for shape, ns in times.items())
        return saved(run_of(*rows, device=Device(vendor)), vendor)

    document = analyze(run("nvidia", "aten::mm", {"a": 40, "b": 20}), run("ascend", "MatMulV2", {"b": 10, "c": 5}))
    assert [(pair["params"]["shape"], pair["verdict"]) for pair in document["comparison"]] == [
        ("a", "missing"),
        ("b", "faster"),
        ("c", "new"),
    ]
    assert document["summary"][0]["matched_by"] == "shape"
    assert [kernel["name"] for kernel in document["runs"][0]["kernels"]] == ["nvidia_gemm"]


def test_folders_of_ranks_are_compared_rank_by_rank(analyze, saved, tmp_path):
    for name, ns in {"a/rank0": 10, "a/rank1": 100, "b/rank0": 10, "b/rank1": 50}.items():
        saved(run_of(launch(duration_ns=ns)), name)
    pairs = analyze(tmp_path / "a", tmp_path / "b")["comparison"]
    assert [(pair["base"], pair["new"], pair["speedup"]) for pair in pairs] == [
        ("a/rank0", "b/rank0", 1),
        ("a/rank1", "b/rank1", 2),
    ]


def test_a_pattern_must_match_in_some_run(cli, analyze, saved, tmp_path):
    old, new = (saved(run_of(launch(name, ns), launch("other")), name) for name, ns in (("slow", 90), ("quick", 30)))
    assert analyze(old, new, "-k", "slow", "quick")["comparison"][0]["speedup"] == 3
    assert "no kernel matches 'typo'" in cli("analyze", old, new, "-k", "other", "typo").refusal()
    outcome = cli("analyze", tmp_path, "-k", "quick", "--format", "json")
    assert ([run["name"] for run in outcome.json()["runs"]], "Left out" in outcome.err) == (["quick"], True)


def test_the_swizzle_changed_the_cache_and_not_the_time(cli, analyze, corpus):
    folders = [corpus(f"amd/gemm-bf16-mi325x-{name}") for name in ("noswizzle", "swizzle")]
    pair = next(pair for pair in analyze(*folders)["comparison"] if pair["short_name"] == "micro_tk")
    moved = {each["id"]: each for each in pair["moved"]}
    assert pair["verdict"] == "same"
    assert moved["l2_hit_rate"]["new"] > moved["l2_hit_rate"]["base"]
    assert "lds_conflicts" not in moved
    shown = cli("analyze", *folders).out
    assert ("Hit Rate" in shown, "onflict" in shown) == (True, False)


def test_the_lds_twins_differ_by_their_conflicts(analyze, corpus):
    folders = [corpus(f"amd/{name}-mi300x") for name in ("ldsconflict", "ldsnoconflict")]
    (pair,) = analyze("-p", folders[0], "-k", 0, "-p", folders[1], "-k", 0)["comparison"]
    assert (pair["moved"][0]["id"], pair["moved"][0]["base"], pair["moved"][0]["new"]) == ("lds_conflicts", 15.5, 0)


def test_bert_lines_up_across_vendors(analyze, corpus):
    pairs = analyze(corpus("torch/h100_bert"), corpus("torch/mi300x_bert"))["comparison"]
    assert all(pair["speedup"] for pair in pairs)
    assert sum(pair["name"] == "aten::addmm" for pair in pairs) == 4


def test_mixbench_crosses_from_memory_to_compute(analyze, corpus):
    run = analyze(corpus("amd/omniperf1-mi200-mixbench"))["runs"][0]
    longest = run["kernels"][0]
    assert ("<int," in longest["name"], longest["bound"], longest["roof"]) == (True, "compute", "vector_int32")
    floats = [each for each in run["kernels"] if "benchmark_func<float," in each["name"]]
    bounds = [each["bound"] for each in sorted(floats, key=lambda each: each["flops"] / each["dram_bytes"])]
    assert (bounds[0], bounds[-1]) == ("memory", "compute")
    assert bounds == sorted(bounds, reverse=True)
    assert max(each["pct_of_roof"] for each in floats if each["bound"] == "compute") == pytest.approx(98, abs=2)
