"""PyTorch's own profiler, on CUDA, ROCm or the CPU: times and shapes, with no privileges and no counters."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from kernelscope.analysis.selection import name_test
from kernelscope.errors import CollectionError, InputError, counted
from kernelscope.model import Run
from kernelscope.names import readable
from kernelscope.readers import read_runs

from .. import process
from ..injection import check_hooks, hook_warnings, injected
from ..plan import Check, Outcome, Plan, Step
from ..request import Request
from ..traces import holds_nothing, with_this_device

NAMES = ("pytorch", "torch", "cpu", "trace")
_STEP, _TRACES = "trace", "traces"
_PROBE = "import torch; print('found', torch.__version__, torch.cuda.device_count(), torch.profiler.kineto_available())"


class _Facts(msgspec.Struct):
    """What the hook writes beside each trace."""

    rank: int | None
    python: str
    tools: dict[str, str]
    threads: int
    warnings: list[str]


def has_hardware() -> bool:
    return True


def checks(python: str) -> list[Check]:
    lines = (process.ask(python, "-c", _PROBE) or "").splitlines()
    answer = next((line.split() for line in lines if line.startswith("found ")), [])
    if len(answer) != 4:
        return [
            Check("PyTorch", False, f"cannot be imported by {python}", "Install it, or name a --python that has it.")
        ]
    _, version, gpus, has_profiler = answer
    if has_profiler != "True":
        return [Check("PyTorch", False, f"{version}, built without its profiler", "Install a build with Kineto.")]
    return [Check("PyTorch", True, f"{version}, which sees {counted(int(gpus), 'GPU')}")]


def plan(request: Request, raw: Path) -> Plan:
    folder = raw / _STEP
    settings = {"folder": folder / _TRACES, "may_use_gpu": (request.backend or "").lower() != "cpu"}
    env, files = injected("torch_trace", "torch", settings, folder)
    step = Step(_STEP, request.program, {**env, **_visibility(request.device)}, files, check=_check)
    return Plan([step], partial(_read, request, folder), notes=_notes(request))


def _visibility(device: int | None) -> dict[str, str]:
    """Devices are counted among those that are visible already, as the program counts them."""
    if device is None:
        return {}
    names = ("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")
    limit = next((name for name in names if name in os.environ), None)
    if limit is None:
        return dict.fromkeys(names, str(device))
    visible = os.environ[limit].replace(",", " ").split()
    if device >= len(visible):
        raise CollectionError(f"there is no device {device}: {limit} shows {counted(len(visible), 'device')}.")
    return dict.fromkeys(names, visible[device])


def _notes(request: Request) -> list[str]:
    asked = {"--set full": request.counter_set == "full", "--block": request.blocks, "--nvtx": request.nvtx}
    return [f"{flag} has no effect on PyTorch's profiler." for flag, is_given in asked.items() if is_given]


def _check(outcome: Outcome) -> None:
    if outcome.status == 0:
        check_hooks(outcome.folder, "torch")


def _read(request: Request, folder: Path) -> list[Run]:
    found = [each for each in map(_read_process, sorted((folder / _TRACES).glob("*.facts.json"))) if each]
    if not found:
        raise CollectionError("the program imported torch but ran no operator. Check that it reaches its work.")
    warnings = hook_warnings(folder)
    # A parent that starts the ranks often makes a few tensors first.
    ranked = sorted((each for each in found if each[1].rank is not None), key=lambda each: each[1].rank or 0)
    if 0 < len(ranked) < len(found):
        others = counted(len(found) - len(ranked), "process")
        warnings.append(f"Left out {others} without a rank. The traces are in {folder / _TRACES}.")
    runs = [
        replace(
            with_this_device(run, facts.python, facts.threads),
            provenance=msgspec.structs.replace(run.provenance, rank=facts.rank, tools=facts.tools),
        )
        for run, facts in ranked or found
    ]
    return _windows([replace(run, warnings=(*run.warnings, *warnings)) for run in runs], request)


def _read_process(facts_file: Path) -> tuple[Run, _Facts] | None:
    facts = msgspec.json.decode(facts_file.read_bytes(), type=_Facts)
    try:
        run = read_runs(facts_file.with_name(facts_file.name.replace(".facts.", ".trace.")))[0]
    except InputError as fault:
        if holds_nothing(fault):
            return None
        raise
    return replace(run, warnings=(*facts.warnings, *run.warnings)), facts


def _windows(runs: list[Run], request: Request) -> list[Run]:
    """--launch-skip and --launch-count count the launches that -k matches, in each process."""
    tests = list(map(name_test, request.kernels))

    def is_wanted(name: str) -> bool:
        return not tests or any(test(name) or test(readable(name)) for test in tests)

    matches = [np.flatnonzero(run.launches.kernel.where(is_wanted)) for run in runs]
    most = max(map(len, matches))
    if not most or not (request.launch_skip or request.launch_count):
        return runs
    if request.launch_skip >= most:
        raise CollectionError(
            f"--launch-skip {request.launch_skip} leaves none of {counted(most, 'launch')}. "
            "Lower it, and add --resume to reuse the trace."
        )
    windows = [rows[request.launch_skip :][: request.launch_count or None] for rows in matches]
    return [
        replace(run, launches=run.launches.take(rows)) for run, rows in zip(runs, windows, strict=True) if len(rows)
    ]
