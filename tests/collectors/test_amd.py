"""Collections through stand-ins for rocprofv3 and rocprof. The machine and the split into passes are synthetic."""

import csv
import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from kernelscope.collectors.backends import amd
from kernelscope.metrics.assemble import assemble
from kernelscope.readers.discover import read_runs

from . import amd_stand_in

LATENCY = {"SQ_INSTS_LDS": 10, "SQ_INST_LEVEL_LDS": 1, "SQ_INST_LEVEL_LDS_ACCUM": 640}
SYNTHETIC = [
    {
        "kernel": kernel,
        "ns": 1000 * number,
        "grid": 4096,
        "block": 256,
        "counters": {"TCC_HIT_sum": 10 * number, "TCC_MISS_sum": 5, **LATENCY}
        | {f"TCC_{name}[{at}]": at + number for name in ("HIT", "MISS") for at in range(128)},
    }
    for number, kernel in enumerate(["fill", "gemm<a, b>", "scale", "gemm<a, b>", "gemm<a, b>"], 1)
]
MI300X = {"arch": "gfx942", "cus": 304, "xcds": 8, "channels": 16, "mhz": 2100, "memory_mhz": 1300, "pci_id": 29857}
HIT_RATE = ("-b", "l2_hit_rate")
TOOLS = ["rocprofv3", "rocprof"]


def program_at(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Installs the tools under ROCM_PATH, beside a topology of one CPU and two GPUs."""
    for name in ("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ROCM_PATH", str(tmp_path / "rocm"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    program_at(tmp_path / "bin/app", f'echo "$HIP_VISIBLE_DEVICES|$*" >> {shlex.quote(str(tmp_path / "calls"))}')
    for name in ("TOPOLOGY", "DEV", "ROCM"):
        monkeypatch.setattr(amd.devices, name, tmp_path / name)

    def install(tools=TOOLS, **changes):
        facts = MI300X | {"version": "1.0.0", "launches": SYNTHETIC} | changes
        (tmp_path / "machine.json").write_text(json.dumps(facts))
        for tool in tools:
            words = [sys.executable, amd_stand_in.__file__, tool, str(tmp_path / "machine.json")]
            program_at(tmp_path / "rocm/bin" / tool, f'exec {shlex.join(words)} "$@"')
        major, minor, step = facts["arch"][3:-2], *facts["arch"][-2:]
        gpu = (
            f"simd_count {4 * facts['cus']}\nsimd_per_cu 4\nmax_waves_per_simd {facts.get('waves', 32) // 4}\n"
            f"gfx_target_version {major}{int(minor):02}{int(step, 16):02}\ndevice_id {facts['pci_id']}\n"
            f"max_engine_clk_fcompute {facts['mhz']}\nnum_xcc {facts['xcds']}\ndrm_render_minor 128\n"
            f"array_count {facts.get('engines', 32)}\nsimd_arrays_per_engine 1\n"
        )
        files = {"TOPOLOGY/0/properties": "simd_count 0\n", "DEV/kfd": "", "DEV/dri/renderD128": ""}
        for node in (1, 2):
            files[f"TOPOLOGY/{node}/properties"] = gpu
            files[f"TOPOLOGY/{node}/mem_banks/0/properties"] = f"mem_clk_max {facts['memory_mhz']}\n"
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return install


@pytest.fixture
def collect(cli, tmp_path):
    return lambda *flags, program=("app",): cli("collect", "-o", tmp_path / "run", *flags, "--", *program)


@pytest.fixture
def collected(collect, tmp_path):
    def runs(*flags, **settings):
        outcome = collect(*flags, **settings)
        assert outcome.status == 0, outcome.err
        return read_runs(tmp_path / "run")

    return runs


def column(run, name):
    return run.launches.columns[name].tolist()


@pytest.mark.parametrize("tool", TOOLS)
def test_counters_times_and_device(machine, collected, tool):
    machine([tool], memory_mhz=1250)
    (run,) = collected("-b", "l2_hit_rate", "12", "18")
    order = np.argsort(run.launches.launch)
    assert run.source == tool
    assert run.launches.duration_ns[order].tolist() == [1000, 2000, 3000, 4000, 5000]
    assert run.launches.columns["TCC_HIT_sum"][order].tolist() == [10, 20, 30, 40, 50]
    assert run.launches.columns["TCC_HIT[100]"][order].tolist() == [101, 102, 103, 104, 105]
    assert column(run, "SQ_INST_LEVEL_LDS_ACCUM") == [640] * 5
    assert column(run, "SQ_INSTS_LDS.accum_pass") == [10] * 5
    figures = run.device.figures
    assert (run.device.arch, figures["compute_units"], figures["memory_clock_mhz"]) == ("gfx942", 304, 1250)
    (warning,) = run.warnings
    assert f"this {tool} does not offer on gfx942" in warning and "SQ_" in warning


@pytest.mark.parametrize(("backend", "source"), [("amd", "rocprofv3"), ("rocprof", "rocprof")])
def test_the_newer_tool_wins_unless_the_older_is_named(machine, collected, backend, source):
    machine()
    assert collected("--backend", backend, *HIT_RATE)[0].source == source


@pytest.mark.parametrize("tool", TOOLS)
def test_selection_counts_matching_launches(machine, collected, tool):
    machine([tool])
    (run,) = collected(*HIT_RATE, "-k", "gemm<", "scale", "--launch-skip", "1", "--launch-count", "2")
    assert sorted(zip(run.launches.duration_ns, column(run, "TCC_HIT_sum"), strict=True)) == [(3000, 30), (4000, 40)]
    assert not run.warnings


def test_launches_are_paired_by_kernel_not_by_position(machine, collected):
    machine(launches=SYNTHETIC[:3], reorders=True)
    (run,) = collected(*HIT_RATE)
    assert column(run, "TCC_HIT_sum") == (run.launches.duration_ns / 100).tolist()


@pytest.mark.parametrize(("launcher", "ranks"), [("torchrun", [0, 1]), ("spawn", [None, None])])
def test_one_run_for_each_process(machine, collected, tmp_path, launcher, ranks):
    machine(ranks=2, launches=SYNTHETIC[:1])
    program_at(tmp_path / "bin" / launcher, "")
    runs = collected(*HIT_RATE, program=[launcher])
    assert [run.provenance.rank for run in runs] == ranks
    assert [column(run, "TCC_HIT_sum") for run in runs] == [[10], [20]]


@pytest.mark.parametrize("tool", TOOLS)
def test_arguments_and_device_reach_the_program(machine, collected, tmp_path, monkeypatch, tool):
    machine([tool])
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "1,0")
    collected(*HIT_RATE, "--device", "1", program=["app", "$HOME", 'a "b"'])
    assert (tmp_path / "calls").read_text().splitlines() == ['0|$HOME a "b"'] * 2


def test_resume_repeats_only_the_failed_pass(machine, collect, collected, tmp_path):
    machine(fails=True)
    assert "pass 2 of 2" in collect(*HIT_RATE).refusal()
    machine()
    assert sum(column(collected(*HIT_RATE, "--resume")[0], "TCC_HIT_sum")) == 150
    assert len((tmp_path / "calls").read_text().splitlines()) == 2


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({"version": "0.6.0"}, "only from rocprofv3 1.0"),
        ({"lists_nothing": True}, "gave no values for"),
        ({"says": "Device 2 could not be locked for profiling due to lack of permissions"}, "CAP_PERFMON"),
    ],
)
def test_a_lesser_tool_still_gives_counters(machine, collected, facts, said):
    machine(**facts)
    (run,) = collected("-b", "l2_hit_rate", "12")
    assert sum(column(run, "TCC_HIT_sum")) == 150
    assert said in " ".join(run.warnings)


def test_an_unknown_architecture_gets_times(machine, collected):
    machine(arch="gfx1100", pci_id=1)
    (run,) = collected()
    assert run.launches.duration_ns.sum() == 15000
    assert "only times" in run.warnings[0]


@pytest.mark.parametrize(
    ("facts", "flags", "said"),
    [
        ({"tools": []}, (), "rocprofv3 or rocprof was not found. Install"),
        ({"launches": []}, (), "no kernel was recorded"),
        ({}, ("-k", "conv"), "no kernel matches 'conv'"),
        ({}, ("--launch-skip", "5"), "leaves none of 5 launches"),
        ({}, ("--device", "2"), "there is no device 2"),
        ({"fails": True, "says": "Required permission (CAP_PERFMON) is not set"}, (), "--cap-add PERFMON"),
        ({"fails": True, "says": "Request exceeds the capabilities of the hardware"}, (), "Choose fewer"),
    ],
)
def test_refusals(machine, collect, facts, flags, said):
    machine(**facts)
    assert said in collect(*HIT_RATE, *flags).refusal()


def test_refused_access_is_told_before_anything_runs(machine, collect, tmp_path, monkeypatch):
    machine()
    assert [check.is_ok for check in amd.checks(sys.executable)] == [True] * 4
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "kfd" and access(path, mode))
    assert "usermod -aG render" in collect().refusal()
    assert not (tmp_path / "calls").exists()
    assert [check.subject for check in amd.checks(sys.executable) if not check.is_ok] == ["AMD device access"]


def test_rocminfo_stands_in_for_the_topology(machine, tmp_path):
    assert not amd.has_hardware()
    lines = ["Agent 1", "  Name: EPYC", "  Device Type: CPU", "Agent 2", "  Name:   gfx90a  ", "  Device Type:  GPU"]
    lines += ["  Chip ID:  29711(0x740f)", "  Compute Unit:  104", "      Name: amdgcn-amd-amdhsa--gfx90a"]
    program_at(tmp_path / "rocm/bin/rocminfo", f"printf '%s\\n' {shlex.join(lines)}")
    (gpu,) = amd.devices.present()
    assert (gpu.device.arch, gpu.device.pci_id, gpu.device.figures) == ("gfx90a", 29711, {"compute_units": 104})


def rows_of(path):
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream))


def replayed(folder):
    """A workload as the stand-in's machine, read without our readers."""
    sizes = [
        "Grid_Size",
        "Workgroup_Size",
        "LDS_Per_Workgroup",
        "Scratch_Per_Workitem",
        "Arch_VGPR",
        "Accum_VGPR",
        "SGPR",
    ]
    launches = [
        {
            "kernel": row["Kernel_Name"],
            "ns": int(row["End_Timestamp"]) - int(row["Start_Timestamp"]),
            "counters": {
                name: float(value)
                for name, value in row.items()
                if name.split("_")[0] in (*amd_stand_in.LIMITS, "SQC") and "ACCUM_PREV" not in name
            },
        }
        | {ours: int(row[theirs]) for ours, theirs in zip(amd_stand_in.SIZES, sizes, strict=True)}
        for row in rows_of(folder / "pmc_perf.csv")
    ]
    for path in folder.glob("SQ_*.csv"):
        for launch, row in zip(launches, rows_of(path), strict=True):
            launch["counters"][f"{path.stem}_ACCUM"] = float(row[amd_stand_in.HIRES])
    (system,) = rows_of(folder / "sysinfo.csv")
    names = {"cus": "cu_per_gpu", "xcds": "num_xcd", "mhz": "max_sclk", "memory_mhz": "max_mclk"}
    facts = {
        ours: int(system[theirs])
        for ours, theirs in (names | {"waves": "max_waves_per_cu", "engines": "se_per_gpu"}).items()
    }
    channels = int(system["total_l2_chan"]) // facts["xcds"]
    return facts | {"arch": system["gpu_arch"], "channels": channels, "launches": launches}


@pytest.mark.parametrize(
    ("item", "pci_id", "tool"),
    [("vcopy-mi300x", 29857, "rocprofv3"), ("vcopy-mi200", 29711, "rocprofv3"), ("vcopy-mi100", 29580, "rocprof")],
)
def test_a_replayed_workload_gives_its_own_metrics(machine, collected, corpus, analyze, tmp_path, item, pci_id, tool):
    # A collection measures no roofs, and the driver does not count scalar caches: both come from the chip's file.
    workload = shutil.copytree(corpus(f"amd/{item}"), tmp_path / item, ignore=shutil.ignore_patterns("roofline.csv"))
    sysinfo = workload / "sysinfo.csv"
    sysinfo.chmod(0o644)
    sysinfo.write_text(sysinfo.read_text().replace("sqc_per_gpu", "unread"))
    facts = replayed(workload)
    machine([tool], pci_id=pci_id, **facts)
    (run,) = collected("--set", "full")
    # The stand-in makes up start times, and a counter that no formula uses is not collected.
    catalog = assemble("amd", facts["arch"])
    panels = [panel.number for panel in catalog.panels if panel.id != "timeline"]
    ours, theirs = (values_in(analyze(path, "-b", *panels)) for path in (tmp_path / "run", workload))
    assert len(theirs) > 500
    assert {key: (ours.get(key), value) for key, value in theirs.items() if ours.get(key) != pytest.approx(value)} == {}
    assert ours.keys() == theirs.keys()
    assert min(column(run, "SQ_IFETCH_LEVEL_ACCUM")) > 0
    assert (facts["channels"] * facts["xcds"] - 1) in {instance for _, instance in ours}


def values_in(document):
    metrics = [each for each in document["runs"][0]["metrics"] if not each["id"][0].isupper()]
    return {(each["id"], each["instance"]): each["value"] for each in metrics if each["value"] is not None}
