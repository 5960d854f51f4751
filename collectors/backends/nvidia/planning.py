"""The commands: one that profiles, and two that export the report, so that reading it needs nothing of NVIDIA's."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from kernelscope.chips import identify
from kernelscope.errors import CollectionError
from kernelscope.metrics.assemble import assemble
from kernelscope.model import Device

from ...plan import CountersUnavailable, Plan, Step
from ...request import Request
from .gpus import device_environment, gpus_in_use
from .messages import CLOCK_CONTROL, check_export, check_profile
from .reading import DEFAULT_LAUNCHES, DETAILS_PAGE, PROFILE_LOG, RAW_PAGE, REPORT, read
from .selection import select
from .tool import Ncu, find_ncu

# ncu's defaults differ between versions, and a config.ncu-cfg in the working directory would change them.
_SETTINGS = {
    "--config-file": "off",
    "--target-processes": "all",
    "--replay-mode": "kernel",
    "--cache-control": "all",
    "--profile-from-start": "on",
    "--kill": "no",
    "--kernel-name-base": "demangled",
}
_CLOCKS = ("base", "boost", "none")
_PROCESS_WIDE_RANGES = (2024, 4)


def plan(request: Request, raw: Path) -> Plan:
    ncu, notes = _tool(request)
    gpus = gpus_in_use(request.device)
    is_mig = any(gpu.is_mig for gpu in gpus)
    archs = list(dict.fromkeys(gpu.arch for gpu in gpus))
    if request.soc and not any(archs):
        archs = [identify(Device(vendor="nvidia"), request.soc).arch]
    catalog = assemble("nvidia", next(iter(archs), None), request.config_dirs)
    # A partition lacks metrics that its chip has. In a section that is a warning; by name it is an error.
    selection = select(request, catalog, ncu, [] if is_mig else archs)
    if is_mig:
        notes.append("On a MIG partition ncu cannot lock the clocks, and only its own sections are collected.")
    elif not selection.metrics:
        hint = "" if any(archs) else " Name the chip with --soc."
        notes.append(f"This GPU's metrics could not be listed, so only ncu's own sections are collected.{hint}")
    if request.nvtx and () < ncu.version < _PROCESS_WIDE_RANGES:
        notes.append("Before ncu 2024.4 a pushed NVTX range misses other threads' kernels, such as a backward pass.")
    limit = DEFAULT_LAUNCHES if request.launch_count is None else request.launch_count
    argv = (
        ncu.path,
        *(word for setting in _SETTINGS.items() for word in setting),
        *("--clock-control", _clock_control(is_mig)),
        *selection.arguments(),
        *("--kernel-name", kernel_filter(request, catalog.kinds.get("communication", []))),
        *("--launch-skip", str(request.launch_skip)),
        *(("--launch-count", str(limit)) if limit else ()),
        *_nvtx_filter(request.nvtx, ncu),
        *("--force-overwrite", "--export", str(raw / REPORT).replace("%", "%%")),  # % starts a macro
        *request.program,
    )
    check = partial(check_profile, log=raw / PROFILE_LOG, report=raw / REPORT, filters=_filters(request))
    steps = [
        Step(REPORT.parent.name, argv, device_environment(request.device), check=check),
        *(_export(ncu, raw, page) for page in (RAW_PAGE, DETAILS_PAGE)),
    ]
    tools = {"ncu": ncu.version_text, "driver": gpus[0].driver if gpus else ""}
    return Plan(
        steps,
        partial(read, raw, request),
        {name: version for name, version in tools.items() if version},
        notes,
    )


def _tool(request: Request) -> tuple[Ncu, list[str]]:
    try:
        return find_ncu(), []
    except CountersUnavailable as fault:
        if not request.is_dry_run:
            raise
        return Ncu("ncu"), [str(fault)]


def _clock_control(is_mig: bool) -> str:
    clocks = os.environ.get(CLOCK_CONTROL) or ("none" if is_mig else "base")
    if clocks not in _CLOCKS:
        raise CollectionError(f"{CLOCK_CONTROL} is '{clocks}'. Use {', '.join(_CLOCKS)}.")
    return clocks


def kernel_filter(request: Request, communication: Sequence[str]) -> str:
    """A kernel that waits for another process would hang when it is replayed alone."""
    globs = "|".join(re.escape(glob).replace(r"\*", ".*").replace(r"\?", ".") for glob in communication)
    return f"regex:^(?!(?i:{globs})$).*" + (f"(?:{request.kernel_regex}).*" if request.kernels else "")


def _nvtx_filter(ranges: Sequence[str], ncu: Ncu) -> Iterator[str]:
    if not ranges:
        return
    yield "--nvtx"
    if ncu.version >= _PROCESS_WIDE_RANGES:
        yield from ("--nvtx-push-pop-scope", "process")
    for name in ranges:
        literal = re.sub(r"[][@,/*+]", r"\\\g<0>", name)
        yield from ("--nvtx-include", f"{literal}/", "--nvtx-include", literal)  # push/pop, and start/end


def _filters(request: Request) -> str:
    given = {"-k": request.kernels, "--nvtx": request.nvtx, "--launch-skip": request.launch_skip}
    return " or ".join(option for option, value in given.items() if value)


def _export(ncu: Ncu, raw: Path, page: Path) -> Step:
    source = ("--config-file", "off", "--import", str(raw / REPORT))
    argv = (ncu.path, *source, "--csv", "--print-units", "base", "--page", page.stem)
    # Numbers follow the locale.
    return Step(page.parent.name, argv, {"LC_ALL": "C"}, is_pass=False, stdout=page.name, check=check_export)
