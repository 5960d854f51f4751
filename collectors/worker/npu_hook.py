"""Runs torch_npu's profiler inside an unchanged program, from its first use of an NPU to its exit.

Creating the profiler initialises the NPU, which at import would put every rank on device 0, and the launcher too.
Nothing is parsed here: torch_npu refuses to in a daemon process, and cannot start its workers during exit.
"""

from __future__ import annotations

import functools
import inspect
import json
import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .ranks import own_rank

_recorders: list[_Recorder] = []  # at most one, which a forked child inherits


def start(settings: Mapping[str, Any]) -> Callable[[], None]:
    if not _recorders:
        torch_npu = sys.modules["torch_npu"]
        _recorders.append(_Recorder(torch_npu, settings))
        for name in ("_lazy_init", "set_device"):  # torch looks up the first by name, before its first NPU tensor
            setattr(torch_npu.npu, name, _followed_by(getattr(torch_npu.npu, name), _recorders[0].follow))
    _recorders[0].follow()
    return _recorders[0].stop


def after_fork(is_wanted: bool) -> bool:
    """A child can use an NPU only if its parent has not, so there is no running profiler to get in its way."""
    _recorders[0].is_held = not is_wanted
    return True


def _followed_by(function: Callable[..., Any], after: Callable[[], None]) -> Callable[..., Any]:
    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        after()
        return result

    return wrapper


def _call(function: Callable[..., Any], **arguments: Any) -> Any:
    """Leaves out the arguments that this release does not have."""
    accepted = inspect.signature(function).parameters
    if not any(each.kind is each.VAR_KEYWORD for each in accepted.values()):
        arguments = {name: value for name, value in arguments.items() if name in accepted}
    return function(**arguments)


class _Recorder:
    def __init__(self, torch_npu: Any, settings: Mapping[str, Any]) -> None:
        self._folder = Path(settings["folder"])
        self._torch_npu, self._settings = torch_npu, settings
        self._profiler: Any = None
        self._facts: dict[str, Any] = {}
        self._devices: set[int] = set()
        self.is_held = False

    def follow(self) -> None:
        """Starts on the device that the program chose, and moves once to each that it chooses later."""
        npu = self._torch_npu.npu
        if self.is_held or not npu.is_initialized():
            return
        self.is_held = True  # the calls below come back here
        try:
            device = npu.current_device()
            if device not in self._devices:
                self._devices.add(device)
                self._finish()
                self._begin(device)
        finally:
            self.is_held = False

    def stop(self) -> None:
        self.is_held = True
        self._finish()

    def _begin(self, device: int) -> None:
        rank = own_rank()
        name = f"{time.time_ns()}-{os.getpid()}"
        self._facts = {"name": name, "pid": os.getpid(), "python": sys.executable, "device": device, "rank": rank}
        try:
            if not hasattr(self._torch_npu.profiler.AiCMetrics, self._settings["group"]):
                self._record(lacks_group=True)
                return
            self._record(chip=self._torch_npu.npu.get_device_name(device))
            profiler = self._create(name)
            profiler.start()
        except Exception as error:  # the program must not see it
            self._record(fault=f"{type(error).__name__}: {error}")
            return
        self._profiler = profiler

    def _create(self, name: str) -> Any:
        api = self._torch_npu.profiler
        config = _call(
            api._ExperimentalConfig,
            profiler_level=api.ProfilerLevel.Level1,
            aic_metrics=getattr(api.AiCMetrics, self._settings["group"]),
            l2_cache=self._settings["l2_cache"],
            data_simplification=True,
            export_type=api.ExportType.Text if hasattr(api, "ExportType") else "text",
        )
        handler = _call(
            api.tensorboard_trace_handler, dir_name=str(self._folder / "captures"), worker_name=name, analyse_flag=False
        )
        activities = [api.ProfilerActivity.CPU, api.ProfilerActivity.NPU]
        return api.profile(activities=activities, on_trace_ready=handler, experimental_config=config)

    def _finish(self) -> None:
        if self._profiler is None or self._facts["pid"] != os.getpid():
            return
        profiler, self._profiler = self._profiler, None
        try:
            self._torch_npu.npu.synchronize(self._facts["device"])
            profiler.stop()
        except Exception as error:
            self._record(fault=f"{type(error).__name__}: {error}")
        else:
            self._record(is_finished=True)

    def _record(self, **facts: Any) -> None:
        self._facts.update(facts)
        with suppress(OSError):  # the collector then finds no word, and says so
            path = self._folder / f"{self._facts['name']}.process.json"
            path.write_text(json.dumps(self._facts), encoding="utf-8")
