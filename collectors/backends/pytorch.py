"""PyTorch's own profiler, on CUDA, ROCm or the CPU: times and shapes, with no privileges and no counters."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from kernelscope.errors import CollectionError, InputError, counted
from kernelscope.model import Run
from kernelscope.readers import read_runs

from ..injection import check_hooks, hook_warnings, injected
from ..launch_filters import filtered
from ..plan import Outcome, Plan, Step
from ..request import Request
from ..traces import holds_nothing, with_this_device
from ..visibility import GPU_MASKS, showing_only

NAMES = ("pytorch", "torch", "cpu", "trace")
_STEP, _TRACES = "trace", "traces"


class _Facts(msgspec.Struct):
    """What the hook writes beside each trace."""

    rank: int | None
    python: str
    tools: dict[str, str]
    threads: int
    warnings: list[str]


def plan(request: Request, raw: Path) -> Plan:
    folder = raw / _STEP
    settings = {"folder": folder / _TRACES, "may_use_gpu": (request.backend or "").lower() != "cpu"}
    env, files = injected("torch_trace", "torch", settings, folder)
    step = Step(_STEP, request.program, {**env, **showing_only(request.device, GPU_MASKS)}, files, check=_check)
    return Plan([step], partial(_read, request, folder), notes=_notes(request))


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
    return filtered([replace(run, warnings=(*run.warnings, *warnings)) for run in runs], request)


def _read_process(facts_file: Path) -> tuple[Run, _Facts] | None:
    facts = msgspec.json.decode(facts_file.read_bytes(), type=_Facts)
    try:
        run = read_runs(facts_file.with_name(facts_file.name.replace(".facts.", ".trace.")))[0]
    except InputError as fault:
        if holds_nothing(fault):
            return None
        raise
    return replace(run, warnings=(*facts.warnings, *run.warnings)), facts
