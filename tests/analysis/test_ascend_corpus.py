"""Holds the Ascend panels and verdicts to real captures and their reference answers."""

import csv

import pytest

from ..support import expected, in_corpus, items_with, sharing_reads

pytestmark = sharing_reads("ascend_corpus")

ITEMS = items_with("ascend/*/expected.csv") + items_with("ascend/no-licence/*/expected.csv")
MATMULS = items_with("ascend/*/expected_matmul.csv") + items_with("ascend/no-licence/*/expected_matmul.csv")
PIPES = [(prefix, pipe) for prefix in ("aic_", "aiv_", "") for pipe in ("mte2", "mte3")]
LARGEST = 4  # operators of a file whose pipes are checked one by one; the sums cover the rest


def by_file(rows):
    return {name: [row for row in rows if row["file"] == name] for name in {row["file"] for row in rows}}


def metrics_of(run):
    return {metric["id"]: metric for metric in run["metrics"]}


def check_pipes(run, rows):
    """The file's 0 stands for a side that was not used, or for times that were not taken. Ours is unknown there."""
    metrics = metrics_of(run)
    for prefix, pipe in PIPES:
        ours = f"{prefix or 'aic_'}{pipe}"
        if ratios := [float(cell) for row in rows if (cell := row.get(f"max_{prefix}{pipe}_ratio"))]:
            assert (metrics[f"{ours}_pct"]["max"] or 0) == pytest.approx(100 * max(ratios), abs=1e-4)
        if times := [float(cell) for row in rows if (cell := row.get(f"sum_{prefix}{pipe}_time_us"))]:
            assert (metrics[f"{ours}_total_ns"]["value"] or 0) == pytest.approx(1e3 * sum(times), abs=len(times))


@pytest.mark.parametrize("item", [item for item in ITEMS if "/op_" not in item and "bad_counter" not in item])
def test_operators_and_their_pipes(corpus, analyze, item):
    for name, rows in by_file(expected(item)).items():
        words = (corpus(item) / name, "--group-by", "op", "-b", "11")
        (run,) = analyze(*words)["runs"]
        kernels = {kernel["name"]: kernel for kernel in run["kernels"]}
        for row in rows:
            assert kernels[row["op"]]["count"] == int(row["count"])
            assert kernels[row["op"]]["total_ns"] == pytest.approx(1e3 * float(row["total_duration_us"]), abs=1)
        check_pipes(run, rows)
        computing = [row for row in rows if kernels[row["op"]]["kind"] != "communication"]
        for row in sorted(computing, key=lambda row: -float(row["total_duration_us"]))[:LARGEST]:
            check_pipes(analyze(*words, "-k", kernels[row["op"]]["rank"])["runs"][0], [row])


@pytest.mark.parametrize("item", [item for item in ITEMS if "/op_" in item])
def test_means_and_maxima_over_cores(corpus, analyze, item):
    (row,) = expected(item)
    metrics = metrics_of(analyze(corpus(item), "--group-by", "op", "-b", "11", "18")["runs"][0])
    for pipe in ("aic_mte2", "aic_mte3", "aiv_mte2", "aiv_mte3"):
        assert metrics[f"{pipe}_highest_pct"]["value"] == pytest.approx(100 * float(row[f"max_{pipe}_ratio"]))
        assert metrics[f"{pipe}_ns"]["value"] == pytest.approx(1e3 * float(row[f"mean_{pipe}_time_us"]), abs=1e-3)
    for side, column in (("aic", "cube_rows"), ("aiv", "vector_rows")):
        assert sum(name.startswith(f"{side}_each_time[") for name in metrics) == int(row[column])


@pytest.mark.parametrize("item", MATMULS)
def test_matmul_flops_come_from_shapes(corpus, analyze, item):
    for name, rows in by_file(expected(item, "expected_matmul.csv")).items():
        kernels = {
            each["name"]: each for each in analyze(corpus(item) / name, "--group-by", "op")["runs"][0]["kernels"]
        }
        for op in {row["op"] for row in rows}:
            own = [row for row in rows if row["op"] == op]
            assert kernels[op]["flops"] == sum(int(row["flops_per_call"]) * int(row["count"]) for row in own)
            assert kernels[op]["dram_bytes"] == sum(int(row["bytes_per_call"]) * int(row["count"]) for row in own)


@pytest.mark.parametrize("item", ["pt_alexnet_level0", "pt_alexnet_level1", "pt_qwen3_train", "pt_mlp_910b3"])
def test_the_timeline_agrees_with_the_step_trace(corpus, analyze, item):
    (trace, *_) = sorted(corpus(f"ascend/{item}").rglob("step_trace_time.csv"))
    with trace.open(newline="") as stream:
        steps = list(csv.DictReader(stream))
    for step in steps:
        (run,) = analyze(trace.parent, "--group-by", "op", "--step", step["Step"], "-b", "20")["runs"]
        ours = {name: metric["value"] / 1e3 for name, metric in metrics_of(run).items()}
        exposed = float(step["Communication(Not Overlapped)"])
        assert ours["busy_time"] == pytest.approx(float(step["Computing"]) + exposed, rel=1e-3)
        assert ours["communication_time"] == pytest.approx(float(step["Communication"]), rel=1e-3)
        # The profiler lets copy kernels hide communication, and we do not. Only one of these captures overlaps them.
        copies = run["totals"]["ns_by_kind"]["copy"] / 1e3 if item == "pt_alexnet_level1" else 0
        assert 0.999 * exposed <= ours["exposed_communication"] <= 1.001 * exposed + copies
        if len(steps) == 1:  # with several, we count the gap before a step's first launch, and the profiler does not
            assert ours["idle_time"] == pytest.approx(float(step["Free"]), rel=1e-3)


def test_impossible_counters_give_no_pipes_and_no_verdict(corpus, analyze):
    (run,) = analyze(corpus("ascend/no-licence/msprof_bad_counter"), "-b", "11")["runs"]
    assert metrics_of(run)["aiv_mte2_pct"]["value"] is None
    assert (run["kernels"][0]["bound"], run["kernels"][0]["total_ns"]) == ("unknown", 218460)


def test_measured_data_and_l2(corpus, analyze):
    metrics = metrics_of(analyze(corpus("ascend/no-licence/op_vecadd_910b2"), "--all")["runs"][0])
    assert (metrics["gm_to_ub_bytes"]["value"], metrics["ub_to_gm_bytes"]["value"]) == (256 * 1024, 128 * 1024)
    assert metrics["l2_hit_rate"]["value"] == pytest.approx(100 * 51 / 2368)


def test_the_profilers_own_tables_are_shown(cli):
    shown = cli("analyze", in_corpus("ascend/pt_mlp_910b3"), "-b", "21", "22", "23").out
    assert all(word in shown for word in ("Time by Operator Type", "aclnnAddmm", "Computing"))


@pytest.mark.parametrize(
    ("item", "op", "bound", "findings"),
    [
        ("pt_arithmetic_2023", "MatMul", "compute", []),
        ("pt_qwen3_train", "MatMulV3", "memory", []),
        ("pt_qwen3_train", "Add", "memory", []),
        ("pt_mlp_910b3", "Gelu", "latency", []),
        ("no-licence/pt_310p_excerpt", "Index", "compute", ["scalar_bound"]),
        ("no-licence/pt_310p_excerpt", "ViewCopy", "unknown", ["ai_cpu"]),
        ("no-licence/op_matmul_910b2", "biu_cube_matmul_kernel_mix_aic", "memory", ["load_bound"]),
    ],
)
def test_verdicts(corpus, analyze, item, op, bound, findings):
    kernels = analyze(corpus(f"ascend/{item}"), "--group-by", "op")["runs"][0]["kernels"]
    (kernel,) = (each for each in kernels if each["name"] == op)
    assert (kernel["bound"], [finding["id"] for finding in kernel["findings"]]) == (bound, findings)
