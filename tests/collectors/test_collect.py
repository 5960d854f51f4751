"""What `collect` does for every backend, with a made-up backend whose passes are real processes."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from kernelscope import run_folder
from kernelscope.collectors import backends
from kernelscope.collectors.launch_filters import filtered
from kernelscope.collectors.plan import CountersUnavailable, Plan, Step
from kernelscope.collectors.request import Request
from kernelscope.model import Provenance

from ..support import ROOT
from ..synthetic import launch, run_of

# Its first argument says what it does in the second pass; `workers` gets the id of every process that it starts.
PROGRAM = """
import os, pathlib, signal, subprocess, sys, time
here = pathlib.Path(__file__).parent
with (here / "passes").open("a") as passes:
    passes.write(os.environ["PASS"])
print("hello from", repr(sys.argv[2:]), flush=True)
trouble = sys.argv[1] if os.environ["PASS"] == "2" and not (here / "mended").exists() else None
if trouble in ("hang", "leave"):
    stubborn = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(100)"
    worker = subprocess.Popen([sys.executable, "-c", stubborn], start_new_session=True)
    (here / "workers").write_text(f"{worker.pid} {os.getpid()}")
    time.sleep(100 if trouble == "hang" else 0)
if trouble == "crash":
    os.kill(os.getpid(), signal.SIGKILL)
if trouble == "full":
    print("write failed: No space left on device")
sys.exit(3 if trouble in ("fail", "full") else 0)
"""


def synthetic_backend(ranks=(None,), check=lambda outcome: None, name="synthetic"):
    runs = [run_of(launch("gemm", 9000), launch(name), provenance=Provenance(rank=rank)) for rank in ranks]

    def plan(request, raw):
        steps = [Step(f"{name}{at}", request.program, {"PASS": str(at)}, check=check) for at in (1, 2)]
        return Plan(steps, lambda: filtered(runs, request))

    return SimpleNamespace(NAMES=(name,), plan=plan, has_hardware=lambda: True)


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setattr(backends, "for_this_machine", synthetic_backend)
    (tmp_path / "program.py").write_text(PROGRAM)
    return tmp_path / "program.py"


@pytest.fixture
def collect(cli, program, tmp_path):
    return lambda trouble, *flags: cli("collect", "-o", tmp_path / "run", *flags, "--", program, trouble)


def passes_of(program):
    return (program.parent / "passes").read_text()


def survivors(program):
    found = [
        psutil.Process(pid)
        for pid in map(int, (program.parent / "workers").read_text().split())
        if psutil.pid_exists(pid)
    ]
    return [process for process in found if process.status() != psutil.STATUS_ZOMBIE]


def test_a_run_is_written_and_summarised(cli, analyze, program, tmp_path):
    outcome = cli("collect", "-o", tmp_path / "run", "--", program, "none", "; $(touch x) *", "-k")
    assert (outcome.status, "gemm" in outcome.out, "hello" in outcome.out) == (0, True, False)
    assert "Pass 2 of 2" in outcome.err
    assert "['; $(touch x) *', '-k']" in (tmp_path / "run" / "raw" / "synthetic2" / "output.log").read_text()
    (run,) = analyze(tmp_path / "run")["runs"]
    assert run["provenance"]["command"].endswith("none '; $(touch x) *' -k")


def test_a_dry_run_runs_and_writes_nothing(collect, tmp_path):
    outcome = collect("none", "--dry-run")
    assert outcome.out.splitlines()[:2] == [
        "# synthetic: 2 passes",
        f"PASS=1 {sys.executable} {tmp_path}/program.py none",
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["program.py"]


@pytest.mark.parametrize(
    ("trouble", "said"),
    [("fail", "exited with status 3"), ("crash", "ended by a signal"), ("full", "disk is full"), ("hang", "after 2 s")],
)
def test_finished_passes_survive_a_failure(collect, program, trouble, said):
    message = collect(trouble, "--timeout", 2 if trouble == "hang" else 60).refusal()
    assert all(part in message for part in ("pass 2 of 2", said, "1 finished pass"))
    assert trouble != "hang" or not survivors(program)
    assert "--resume" in collect(trouble).refusal()
    (program.parent / "mended").touch()
    assert collect(trouble, "--resume").status == 0
    assert passes_of(program) == "122"


def test_another_command_reuses_nothing(collect, program):
    collect("fail")
    assert collect("none", "--resume").status == 0
    assert passes_of(program) == "1212"


def test_no_export_of_an_earlier_pass_is_reused(cli, tmp_path, monkeypatch):
    def plan(request, raw):
        exports = {"first": ("test", "!", "-e", str(tmp_path / "broken")), "second": ("true",)}
        steps = [Step("pass", request.program), *(Step(*each, is_pass=False) for each in exports.items())]
        return Plan(steps, lambda: [run_of(launch())])

    monkeypatch.setattr(backends, "for_this_machine", lambda: SimpleNamespace(plan=plan))
    words = "collect", "-o", tmp_path / "run", "--resume", "--", "true"
    assert cli(*words, "old").status == 0
    (tmp_path / "broken").touch()
    assert "step first" in cli(*words, "new").refusal()
    (tmp_path / "broken").unlink()
    assert "Step second: true" in cli(*words, "new").err


def test_a_worker_that_outlives_the_program_is_ended(collect, program):
    assert collect("leave").status == 0
    assert not survivors(program)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_ends_everything(program, tmp_path, number):
    driver = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from kernelscope.collectors import backends; from kernelscope.dashboard.cli.main import main\n"
        "from tests.collectors.test_collect import synthetic_backend\n"
        "backends.for_this_machine = synthetic_backend; sys.exit(main(sys.argv[1:]))"
    )
    words = [sys.executable, "-c", driver, "collect", "-o", tmp_path / "run", "--", program, "hang"]
    process = subprocess.Popen(words, cwd=ROOT, stderr=subprocess.PIPE, text=True)
    while process.poll() is None and not ((tmp_path / "workers").exists() and (tmp_path / "workers").read_text()):
        time.sleep(0.05)
    process.send_signal(number)
    said = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in said) == (130, False)
    assert "Interrupted in pass 2 of 2. 1 finished pass" in said
    assert not survivors(program)


def test_a_run_is_replaced_only_by_force(collect, program, tmp_path):
    collect("none")
    (tmp_path / "run" / "notes.txt").write_text("mine")
    assert "--force" in collect("none").refusal()
    assert collect("none", "--force").status == 0
    assert (passes_of(program), (tmp_path / "run" / "notes.txt").read_text()) == ("1212", "mine")


def test_another_folder_is_never_replaced(cli, program, tmp_path):
    assert "not a run folder" in cli("collect", "-o", tmp_path, "--force", "--", program, "none").refusal()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_disk_that_fills_while_the_run_is_written(collect, monkeypatch, tmp_path):
    write = run_folder._write_csv
    with monkeypatch.context() as patch:
        patch.setattr(run_folder, "_write_csv", lambda path, *rest: write(Path("/dev/full"), *rest))
        assert "No space left" in collect("none").refusal()
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["raw"]
    assert collect("none", "--resume").err.count("already done") == 2


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "no program"),
        (["--", "no-such-program"], "not a program"),
        (["--backend", "x", "--", "true"], "not a backend"),
        (["--python", sys.executable, "--", "env", "python", "train.py"], "--python has no effect on 'env'"),
    ],
)
def test_bad_requests(cli, tmp_path, words, said):
    assert said in cli("collect", "-o", tmp_path / "run", *words).refusal()
    assert not (tmp_path / "run").exists()


def test_a_filter(collect, analyze, tmp_path):
    assert "no kernel matches 'conv'. The program launched gemm" in collect("none", "-k", "conv").refusal()
    collect("none", "-k", "ge*", "--resume")
    assert [kernel["name"] for kernel in analyze(tmp_path / "run")["runs"][0]["kernels"]] == ["gemm"]


def test_forbidden_counters_fall_back_to_a_trace(collect, analyze, monkeypatch, tmp_path):
    def forbid(outcome):
        if outcome.folder.name == "nvidia2":
            raise CountersUnavailable("counters need root.")

    trace = synthetic_backend(name="trace")
    monkeypatch.setattr(backends, "for_this_machine", lambda: synthetic_backend(check=forbid, name="nvidia"))
    monkeypatch.setattr(backends, "backend", lambda name: trace)
    assert "counters need root" in collect("none").err
    (run,) = analyze(tmp_path / "run")["runs"]
    assert "trace" in [kernel["name"] for kernel in run["kernels"]]
    assert "counters need root" in run["warnings"][0]
    assert "Pass 1 of 2: already done" in collect("none", "--resume").err.partition("No counters")[0]


def test_a_launcher_inside_the_command_gives_a_folder_a_rank(collect, analyze, monkeypatch, tmp_path):
    monkeypatch.setattr(backends, "for_this_machine", lambda: synthetic_backend(ranks=(0, 1)))
    collect("none")
    (tmp_path / "run" / "raw" / "synthetic1" / "pmc_perf.csv").write_text(
        "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size\n0,k,0,1\n"
    )
    assert [run["name"] for run in analyze(tmp_path / "run")["runs"]] == ["rank0", "rank1"]
    monkeypatch.setattr(backends, "for_this_machine", synthetic_backend)
    assert collect("none", "--resume").status == 0
    assert not list(tmp_path.glob("run/rank*"))


@pytest.mark.parametrize(
    ("rank", "size"),
    [
        ("RANK", "WORLD_SIZE"),
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    ],
)
def test_under_a_launcher_each_rank_has_its_folder(collect, analyze, monkeypatch, tmp_path, rank, size):
    monkeypatch.setenv(size, "2")
    for number in "10":
        monkeypatch.setenv(rank, number)
        assert bool(collect("none").out) == (number == "0")
    assert [(run["name"], run["provenance"]["rank"]) for run in analyze(tmp_path / "run")["runs"]] == [
        ("rank0", 0),
        ("rank1", 1),
    ]


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("gemm<f", "ns::gemm<float>"),
        ("a*z?", "a_to_z1"),
        ("k[0-3]x", "k2x"),
        ("k[!0-3]x", "k7x"),
        ("v[2]", "v[2]"),
        ("re:^a+$", "aa"),
    ],
)
def test_a_tools_filter_keeps_what_ours_does(pattern, name):
    regex = Request(("x",), Path(), kernels=(pattern,)).kernel_regex
    assert (bool(re.search(regex, name)), bool(re.search(regex, "other"))) == (True, False)
