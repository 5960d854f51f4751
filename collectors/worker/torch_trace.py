"""The hook that runs PyTorch's profiler for as long as the program runs."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from .hooking import HookError
from .ranks import own_rank
from .tracer import Tracer

_OWN_PROFILER = (
    "the program uses torch.profiler itself, and only one profiler can run. "
    "Turn it off, or give the trace that it exports to `kernelscope analyze`."
)
_VISIBILITY = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES")
_current: _Session | None = None


def start(settings: Mapping[str, Any]) -> Callable[[], None]:
    global _current
    _current = None
    _current = _Session(Path(settings["folder"]), may_use_gpu=settings["may_use_gpu"])
    return _current.stop


def after_fork(is_wanted: bool) -> bool:
    """Ends the parent's recording, which would otherwise grow in every DataLoader worker."""
    global _current
    session, _current = _current, None
    if session is None or session.has_yielded:
        return False
    # Stopping takes as long as the recording is large, and a GPU's tracing library does not survive a fork.
    if session.tracer.on_gpu or not is_wanted:
        torch._C._autograd._enable_record_function(False)
        return False
    session.tracer.stop()
    return True


class _Session:
    def __init__(self, folder: Path, *, may_use_gpu: bool) -> None:
        self._folder = folder
        self._rank: int | None = None
        self.has_yielded = False
        self._visible = [os.environ.get(name) for name in _VISIBILITY]
        self.tracer = Tracer(on_gpu=may_use_gpu and torch.cuda.is_available())
        for name in ("_prepare_profiler", "_enable_profiler"):
            self._before(torch.autograd.profiler, name, self._yield)
        self._before(torch.distributed, "destroy_process_group", self._note_rank)

    def _before(self, module: object, name: str, action: Callable[[], None]) -> None:
        def announced(*args: Any, **kwargs: Any) -> Any:
            if _current is self:
                action()
            return original(*args, **kwargs)

        original: Any = getattr(module, name, None)
        if original:
            setattr(module, name, announced)

    def _yield(self) -> None:
        """Two profilers at once crash the process or empty each other's traces."""
        if not self.has_yielded:
            self.has_yielded = True
            sys.stderr.write(f"kernelscope: {_OWN_PROFILER}\n")
            with suppress(RuntimeError):
                self.tracer.stop()

    def _note_rank(self) -> None:
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            self._rank = torch.distributed.get_rank()

    def stop(self) -> None:
        if self.has_yielded:
            raise HookError(_OWN_PROFILER)
        self.tracer.stop()
        self._note_rank()
        stem = f"{os.getpid()}-{os.urandom(4).hex()}"
        self._folder.mkdir(exist_ok=True)
        self.tracer.export(self._folder / f"{stem}.trace.json")
        facts = {
            "rank": own_rank() if self._rank is None else self._rank,
            "python": sys.executable,
            "tools": {"torch": str(torch.__version__), "python": sys.version.split()[0]},
            "threads": torch.get_num_threads(),
            "warnings": self._warnings(),
        }
        (self._folder / f"{stem}.facts.json").write_text(json.dumps(facts), encoding="utf-8")

    def _warnings(self) -> list[str]:
        warnings = self.tracer.warnings()
        if self.tracer.on_gpu and self._visible != [os.environ.get(name) for name in _VISIBILITY]:
            warnings.append(
                "The program chose its visible devices after importing torch, too late for the profiler, "
                "so it may have run on another GPU. Use --device."
            )
        return warnings
