"""Huawei Ascend: torch_npu's profiler for Python programs, and msprof for the rest."""

import shutil
import sys
from functools import partial
from pathlib import Path

from kernelscope.chips.identity import identify
from kernelscope.errors import CollectionError
from kernelscope.model import Device
from kernelscope.readers.ascend.device import VENDOR

from ...injection import injected
from ...plan import CountersUnavailable, Plan, Step
from ...request import Request
from ...visibility import NPU_MASKS, showing_only
from . import captures, joining, outcomes
from .groups import PIPES, groups_for
from .machine import SOURCE_CANN, checks, chip_name, has_hardware

__all__ = ["NAMES", "checks", "has_hardware", "plan"]

NAMES = ("ascend", "torch_npu", "msprof")


def plan(request: Request, raw: Path) -> Plan:
    tool = (request.backend or "").lower()
    uses_torch = tool == "torch_npu" or (tool != "msprof" and request.is_python)
    if not request.is_dry_run and not shutil.which("msprof"):  # torch_npu parses with it too
        raise CountersUnavailable(f"msprof is not on PATH. {SOURCE_CANN}")
    chip = identify(Device(VENDOR, None if request.soc else chip_name()), request.soc)
    if chip.vendor != VENDOR:
        raise CollectionError(f"--soc {request.soc} is not an Ascend chip.")
    groups, notes = groups_for(request, chip)
    if request.nvtx:
        notes.append("--nvtx is ignored: Ascend's profilers do not filter by range.")
    if request.kernels or request.launch_skip or request.launch_count:
        notes.append("Ascend's profilers record every launch, so the filters are applied afterwards.")
    steps_of = _torch_npu_steps if uses_torch else _msprof_steps
    steps = [step for group in groups for step in steps_of(request, group, raw / group)]
    find = captures.from_torch_npu if uses_torch else captures.from_msprof
    return Plan(steps, partial(joining.read, find, raw, groups, request, chip.name), notes=notes)


def _torch_npu_steps(request: Request, group: str, folder: Path) -> list[Step]:
    settings = {"folder": str(folder), "group": group, "l2_cache": group == PIPES}
    env, files = injected("npu_hook", "torch_npu", settings, folder)
    export = (sys.executable, str(Path(__file__).with_name("export.py")), str(folder))
    env |= showing_only(request.device, NPU_MASKS)
    return [
        Step(group, request.program, env, files, check=outcomes.check_torch_npu_pass),
        Step(f"export-{group}", export, is_pass=False, check=partial(outcomes.check_export, folder)),
    ]


def _msprof_steps(request: Request, group: str, folder: Path) -> list[Step]:
    counters = ("--task-time=l1", "--ai-core=on", "--aic-mode=task-based", f"--aic-metrics={group}")
    argv = ("msprof", f"--output={folder}", *counters, *(["--l2=on"] if group == PIPES else []), *request.program)
    return [Step(group, argv, showing_only(request.device, NPU_MASKS), check=outcomes.check_msprof_pass)]
