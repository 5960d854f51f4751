"""The Ascend backend against stand-ins. Launches are synthetic, except where the corpus is replayed."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from kernelscope.collectors.backends import ascend
from kernelscope.collectors.backends.ascend import machine
from kernelscope.collectors.request import Request
from kernelscope.readers.discover import read_runs

from ..support import expected

STAND_INS = Path(__file__).with_name("ascend_stand_ins")
WORK = "launch('Add', 100); launch('Add', 200); launch('Gelu', 300)"
SMI = """| npu-smi 24.1.rc1    Version: 24.1.rc1 |
| NPU   Name   | Health       |
| 0     {0}    | OK           |
| 0            | 0000:C1:00.0 |
| NPU     Chip | Process id   |
| 0       0    | 4242         |"""


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    folder = tmp_path / "tools"
    folder.mkdir()
    shutil.copy(STAND_INS / "fake_torch_npu.py", folder / "torch_npu.py")
    shutil.copy(STAND_INS / "npu_replay.py", folder)
    executable(folder / "msprof", (STAND_INS / "fake_msprof.py").read_text())
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("PYTHONPATH", str(folder))
    for name in ("RANK", "ASCEND_RT_VISIBLE_DEVICES", "PROFILING_MODE"):
        monkeypatch.delenv(name, raising=False)
    return folder


def executable(path, code):
    path.write_text(f"#!{sys.executable}\n{code}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def collect(cli, tmp_path):
    """Profiles Python code, or with `app`, an executable."""

    def run(*flags, code=WORK, app=None):
        if app is None:
            program = tmp_path / "train.py"
            program.write_text(f"import os\nfrom torch_npu import launch, npu, state\n{code}\n")
        else:
            program = executable(tmp_path / "app", app)
        return cli("collect", "-o", tmp_path / "run", "--backend", "ascend", *flags, "--", program)

    return run


@pytest.fixture
def runs(collect, tmp_path):
    def run(*flags, **program):
        outcome = collect(*flags, **program)
        assert outcome.status == 0, outcome.err
        return read_runs(tmp_path / "run")

    return run


def groups(**fields):
    plan = ascend.plan(Request(("./app",), Path("run"), **fields), Path("/raw"))
    return [step.name for step in plan.steps]


@pytest.mark.parametrize(
    ("fields", "others"),
    [
        ({"counter_set": "quick"}, []),
        ({"counter_set": "roofline"}, []),
        ({"blocks": ("pipes",)}, []),
        ({"blocks": ("vector_utilization",)}, []),
        ({"blocks": ("arithmetic",)}, ["ArithmeticUtilization"]),
        ({"blocks": ("conflicts", "buffers")}, ["Memory", "MemoryL0", "MemoryUB", "ResourceConflictRatio"]),
    ],
)
def test_groups_follow_the_panels(fields, others):
    assert groups(**fields) == ["PipeUtilization", *others]


def test_full_takes_every_group_that_the_chip_has():
    every = set(groups(counter_set="full"))
    assert len(every) == 8
    assert every - set(groups(counter_set="full", soc="910A")) == {"MemoryAccess"}
    assert every - set(groups(counter_set="full", soc="310P3")) == {"MemoryAccess", "L2Cache"}


def test_a_dry_run_needs_no_tool(collect, tools, tmp_path):
    (tools / "msprof").unlink()
    outcome = collect("--dry-run", "--backend", "msprof", "--device", "3", "--nvtx", "step")
    assert "ASCEND_RT_VISIBLE_DEVICES=3 msprof --output=" in outcome.out
    assert "--nvtx is ignored" in outcome.err
    assert not (tmp_path / "run").exists()
    assert "set_env.sh" in collect().refusal()


def test_device_counts_among_the_visible(collect, monkeypatch):
    monkeypatch.setenv("ASCEND_RT_VISIBLE_DEVICES", "4,6")
    assert "ASCEND_RT_VISIBLE_DEVICES=6 " in collect("--dry-run", "--device", "1").out
    assert "names 2 devices" in collect("--device", "2").refusal()


def test_passes_are_joined_by_name_and_shape(runs, monkeypatch):
    monkeypatch.setenv("NPU_LOSES_FIRST", "ResourceConflictRatio")
    (run,) = runs("-b", "conflicts")
    assert run.launches.kernel.tolist() == ["Add", "Add", "Gelu"]
    np.testing.assert_allclose(run.launches.columns["aiv_mte2_ratio"], [0.1, 0.2, 0.3])
    np.testing.assert_allclose(run.launches.columns["aiv_vec_bank_cflt_ratio"], [np.nan, 0.2, 0.3])
    assert "1 launch of 3 missing from the ResourceConflictRatio pass" in " ".join(run.warnings)


def test_an_older_release_gives_what_it_has(runs, monkeypatch):
    monkeypatch.setenv("NPU_OLD", "1")
    (run,) = runs("-b", "memory")
    assert "aiv_main_mem_read_bw" in run.launches.columns
    assert "No MemoryAccess counters" in " ".join(run.warnings)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_daemon_ranks_keep_their_own_devices(runs, method):
    code = f"""
import multiprocessing
def work(rank):
    os.environ.update(RANK=str(rank), WORLD_SIZE="2")
    npu.set_device(rank + 1)
    launch("Add", 100 * (rank + 1))
    assert state.opened == {{rank + 1}}
if __name__ == "__main__":
    for rank in (1, 0):
        worker = multiprocessing.get_context("{method}").Process(target=work, args=(rank,), daemon=True)
        worker.start()
        worker.join()
        assert worker.exitcode == 0
    assert not state.opened
"""
    found = [
        (run.provenance.rank, run.launches.device.tolist(), run.launches.columns["aiv_vec_bank_cflt_ratio"].tolist())
        for run in runs("-b", "conflicts", code=code)
    ]
    assert found == [(0, ["1"], [0.1]), (1, ["2"], [0.2])]


def test_the_profiler_follows_a_late_choice_of_device(runs):
    (run,) = runs(code=f"npu.current_device(); npu.set_device(2); {WORK}")
    assert run.launches.device.tolist() == ["2"] * 3
    assert "Left out" not in " ".join(run.warnings)


def test_the_window_counts_matching_launches(runs, collect):
    (run,) = runs("-k", "Add", "--launch-skip", "1", "--launch-count", "1", code=f"launch('Fill', 1); {WORK}; {WORK}")
    assert run.launches.columns["aiv_mte2_ratio"].tolist() == [0.2]
    assert "leaves none of 3 launches" in collect("--force", "--launch-skip", "3").refusal()


@pytest.mark.parametrize(
    ("env", "program", "cause"),
    [
        ({}, {"code": "pass"}, "did no NPU work"),
        ({}, {"code": "npu.current_device()"}, "no kernel was recorded"),
        ({}, {"code": f"{WORK}; os.execv('/bin/true', ['true'])"}, "without stopping the profiler"),
        ({}, {"code": f"{WORK}; raise SystemExit(3)"}, "status 3"),
        ({"PROFILING_MODE": "dynamic"}, {}, "Unset PROFILING_MODE"),
        ({"NPU_PARSE_ERROR": "Export failed! 'msprof' command not found!"}, {}, "set_env.sh"),
        ({"NPU_PARSE_ERROR": "data cannot be parsed during the daemon process"}, {}, "in a daemon process"),
        ({"NPU_PARSE_ERROR": "something new"}, {}, 'It printed "something new"'),
        ({}, {"app": "pass"}, "did no NPU work"),
        ({}, {"app": "print('launch 0 Add 1'); raise SystemExit(1)"}, "the program failed"),
    ],
)
def test_quiet_failures_are_named(collect, monkeypatch, env, program, cause):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert cause in collect(**program).refusal()


def test_missing_libraries_point_to_set_env(collect, monkeypatch):
    monkeypatch.setenv("NPU_NO_CANN", "1")
    outcome = collect()  # the program's own traceback is echoed
    assert outcome.status == 2
    assert "set_env.sh" in outcome.err.splitlines()[-1]


def test_a_program_without_torch_npu_is_sent_to_msprof(collect):
    assert "--backend msprof" in collect("--backend", "torch_npu", app="pass").refusal()


def test_a_failed_export_is_resumed_without_the_program(collect, monkeypatch):
    monkeypatch.setenv("NPU_PARSE_ERROR", "once")
    collect().refusal()
    monkeypatch.delenv("NPU_PARSE_ERROR")
    outcome = collect("--resume")
    assert outcome.status == 0
    assert "Pass 1 of 1: already done" in outcome.err


def test_msprof_joins_every_group_for_each_device(runs, tools):
    executable(tools / "npu-smi", f"print({SMI.format('910B4')!r})")
    found = runs("--set", "full", app="print('launch 0 Add 100\\nlaunch 1 Add 200')")
    assert [run.launches.columns["aiv_write_cache_hit"].tolist() for run in found] == [[0.1], [0.2]]
    assert {run.device.name for run in found} == {"Ascend910B4"}
    assert "counters were recorded" not in " ".join(found[0].warnings)


@pytest.mark.parametrize(
    ("item", "output", "program"),
    [
        ("ascend/pt_mlp_910b3", "*/ASCEND_PROFILER_OUTPUT", {}),
        ("ascend/msprof_custom_kernel_910b3", "mindstudio_profiler_output", {"app": "print('launch 0 Add 1')"}),
    ],
)
def test_real_output_is_replayed(runs, corpus, monkeypatch, item, output, program):
    monkeypatch.setenv("NPU_REPLAY", str(next(corpus(item).glob(output))))
    (run,) = runs(**program)
    rows = [row for row in expected(item) if Path(output).name in row["file"]]
    assert len(run.launches) == sum(int(row["count"]) for row in rows)
    assert run.launches.duration_ns.sum() == pytest.approx(1e3 * sum(float(row["total_duration_us"]) for row in rows))
    # The stand-in's chip is an A3, which inference alone takes for a 910B.
    assert run.device.name == ("Ascend910B3" if program else "Ascend910_9382")
    assert ("inferred" in " ".join(run.warnings)) == bool(program)


def test_a_family_is_not_taken_for_a_chip(tools):
    executable(tools / "npu-smi", f"print({SMI.format('Ascend910')!r})")
    assert machine.chip_name() is None


def test_checks_give_a_remedy_for_each_gap(tools, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_DEVICES", tmp_path)
    (tmp_path / "davinci_manager").touch()
    gaps = [check for check in ascend.checks(os.devnull) if not check.is_ok]
    assert [check.subject for check in gaps if check.remedy] == ["Ascend devices", "Ascend driver", "torch_npu"]
    assert not ascend.has_hardware()

    (tmp_path / "davinci0").touch()
    (tools / "torch.py").touch()
    executable(tools / "npu-smi", f"print({SMI.format('910B4')!r})")
    checks = ascend.checks(sys.executable)
    assert all(check.is_ok for check in checks)
    assert {"npu-smi 24.1.rc1: 910B4", "0.0.synthetic"} <= {check.found for check in checks}
    assert ascend.has_hardware()
