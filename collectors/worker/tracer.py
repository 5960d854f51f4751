"""PyTorch's profiler with shapes, across its versions."""

from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from .hooking import HookError


class Tracer:
    """Records from the moment that it is made."""

    def __init__(self, *, on_gpu: bool) -> None:
        if not torch.autograd.kineto_available():  # type: ignore[attr-defined]
            raise HookError(f"PyTorch {torch.__version__} was built without Kineto, its profiler. Use another build.")
        self.on_gpu = on_gpu
        options: dict[str, Any] = {"record_shapes": True, "use_kineto": True}
        if on_gpu:  # ROCm goes by CUDA's name
            options.update({"use_device": "cuda"} if torch.__version__ >= "2.4" else {"use_cuda": True})
        else:
            with suppress(TypeError):  # older versions follow one thread
                options["experimental_config"] = torch._C._profiler._ExperimentalConfig(profile_all_threads=True)
        # torch.profiler's wrapper would import the compiler, before the program has set its variables.
        self._profiler: Any = torch.autograd.profiler.profile(**options)
        self._profiler.__enter__()  # type: ignore[no-untyped-call]

    def stop(self) -> None:
        self._profiler.__exit__(None, None, None)

    def export(self, path: Path) -> None:
        self._profiler.export_chrome_trace(str(path))
        if not path.is_file():  # the profiler only logs this
            raise OSError(f"{path} could not be written")

    def warnings(self) -> list[str]:
        npu = getattr(sys.modules.get("torch_npu"), "npu", None)
        untraced: list[Any] = [npu, None if self.on_gpu else torch.cuda]
        if any(each and each.is_initialized() for each in untraced):
            return ["The program used an accelerator that was not traced: these are its operators' times on the CPU."]
        return []
