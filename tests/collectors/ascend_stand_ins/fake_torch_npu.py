"""Stands in for torch_npu, without torch. `launch` is what a tensor operation would do."""
# ruff: noqa: T201

import json
import multiprocessing
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import npu_replay

__version__ = "0.0.synthetic"
IS_OLD = "NPU_OLD" in os.environ
state = SimpleNamespace(device=0, opened=set(), running=None, target=None)
if "NPU_NO_CANN" in os.environ:
    raise ImportError("libhccl.so: cannot open shared object file: No such file or directory")


def _lazy_init():
    state.opened.add(state.device)


def _current_device():
    npu._lazy_init()
    return state.device


def launch(name, size):
    npu._lazy_init()
    if state.running and state.running.device == state.device:
        state.running.launches.append((state.device, name, size))


npu = SimpleNamespace(
    _lazy_init=_lazy_init,
    is_initialized=lambda: bool(state.opened),
    set_device=lambda device: setattr(state, "device", device),
    current_device=_current_device,
    synchronize=lambda device=None: npu._lazy_init(),
    get_device_name=lambda device_name=None: "Ascend910_9382",
)


def _old_config(*, profiler_level="Level0", aic_metrics="PipeUtilization", l2_cache=False):
    assert profiler_level == "Level1"
    assert l2_cache is (aic_metrics == "PipeUtilization")
    return aic_metrics


def _config(*, profiler_level="Level0", aic_metrics=None, l2_cache=False, data_simplification=True, export_type="text"):
    assert (export_type, data_simplification) == ("text", True)
    return _old_config(profiler_level=profiler_level, aic_metrics=aic_metrics, l2_cache=l2_cache)


def _handler(*, dir_name=None, worker_name=None, analyse_flag=True):
    state.target = Path(dir_name, f"{worker_name}_{os.getpid()}_20260101000000000_ascend_pt")
    return lambda: analyse_flag and analyse(profiler_path=dir_name)


class Profile:
    def __init__(self, *, activities=None, on_trace_ready=None, experimental_config=None):
        assert "NPU" in activities
        self.device, self.target, self.launches = _current_device(), state.target, []
        self.group, self.on_trace_ready = experimental_config, on_trace_ready

    def start(self):
        assert state.running is None
        state.running = self

    def stop(self):
        state.running = None
        if "PROFILING_MODE" in os.environ:
            print("[WARNING] Environment variable 'PROFILING_MODE' is set. torch_npu profiler api is not effective.")
            return
        (self.target / "FRAMEWORK").mkdir(parents=True)
        (self.target / "FRAMEWORK/raw").write_text(json.dumps([self.group, self.launches]))
        self.on_trace_ready()


def analyse(*, profiler_path):
    if multiprocessing.current_process().daemon:
        print("[ERROR] [1] profiler.py: The profiling data cannot be parsed during the daemon process")
    elif error := os.environ.get("NPU_PARSE_ERROR"):
        print(f"[2026-01-01 00:00:00] [ERROR] [1] profiler.py: {error}")
    else:
        for raw in Path(profiler_path).glob("*/FRAMEWORK/raw"):
            table = raw.parent.parent / "ASCEND_PROFILER_OUTPUT/kernel_details.csv"
            npu_replay.write(table, npu_replay.TORCH_HEADER, *json.loads(raw.read_text()))


profiler = SimpleNamespace(
    profile=Profile,
    _ExperimentalConfig=_old_config if IS_OLD else _config,
    tensorboard_trace_handler=(
        (lambda *, dir_name=None, worker_name=None: _handler(dir_name=dir_name, worker_name=worker_name))
        if IS_OLD
        else _handler
    ),
    ProfilerActivity=SimpleNamespace(CPU="CPU", NPU="NPU"),
    ProfilerLevel=SimpleNamespace(Level0="Level0", Level1="Level1"),
    AiCMetrics=SimpleNamespace(**{name: name for name in npu_replay.COLUMNS if not IS_OLD or name != "MemoryAccess"}),
    **({} if IS_OLD else {"ExportType": SimpleNamespace(Text="text", Db="db")}),
)
sys.modules["torch_npu.profiler"] = profiler
sys.modules["torch_npu.profiler.profiler"] = SimpleNamespace(analyse=analyse)
