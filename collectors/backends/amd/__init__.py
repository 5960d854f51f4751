"""Collects on AMD GPUs with rocprofv3, or with rocprof where that is all there is."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from kernelscope.chips import Chip, identify
from kernelscope.errors import CollectionError, listed
from kernelscope.metrics.assemble import assemble
from kernelscope.metrics.files import architectures
from kernelscope.model import Device

from ...plan import Check, CountersUnavailable, Plan
from ...request import Request
from . import commands, devices, results, tools
from .wanted import Passes, passes_for

NAMES = ("amd", tools.V3, tools.V1)
_EXAMPLE_CHIP = "MI300X"


def has_hardware() -> bool:
    """A processor's own graphics, with no profiler for them, must not hide another vendor's card."""
    gpus = devices.in_topology()
    if gpus and any(gpu.device.arch in architectures("amd") for gpu in gpus):
        return True
    is_present = bool(gpus) or (devices.DEV / "kfd").exists()
    return is_present and any(map(devices.find_program, tools.candidates(None)))


def checks(python: str) -> list[Check]:
    gpus, tool = devices.present(), tools.find(None)
    names = listed((gpu.device.name or gpu.device.arch or "unknown" for gpu in gpus), 8)
    found = [Check("AMD GPUs", bool(gpus), names or "none", "Load the amdgpu driver, and see what rocminfo says.")]
    refused = next(filter(None, map(devices.refusal, gpus)), None) if gpus else devices.refusal(None)
    if gpus or refused:
        found.append(Check("AMD device access", not refused, refused or "not refused", devices.ACCESS_REMEDY))
    where = f"{tool.path} {tool.version or ''}".strip() if tool else "neither rocprofv3 nor rocprof"
    found.append(Check("AMD profiler", bool(tool), where, tools.INSTALL_REMEDY))
    if tool and gpus and not refused and (arch := gpus[0].device.arch):
        offer = tools.offer_of(tool, arch) or {}
        remedy = f"Check that this release of {tool.name} supports {arch}."
        found.append(Check("AMD counters", bool(offer), f"{len(offer):,} listed for {arch}", remedy))
    return found


def plan(request: Request, raw: Path) -> Plan:
    tool = _tool(request)
    gpu = devices.chosen(request.device)
    if not request.is_dry_run and (refused := devices.refusal(gpu)):
        raise CountersUnavailable(f"{refused} {devices.ACCESS_REMEDY}")
    notes = [] if tool.is_installed else [f"{tool.name} is not installed here, so the counters are not checked."]
    if request.nvtx:
        notes.append(f"{tool.name} cannot select by range, so --nvtx is ignored.")
    device = gpu.device if gpu else Device(vendor="amd")
    soc = request.soc
    if request.is_dry_run and not (soc or device.arch):
        soc = _EXAMPLE_CHIP
        notes.append(f"No AMD GPU was found, so this is the plan for an {soc}. Name another chip with --soc.")
    chip = identify(device, soc)
    if not chip.arch:
        raise CountersUnavailable("no AMD GPU was found. See what rocminfo says, or name the chip with --soc.")
    if not device.arch:
        if not chip.arch.startswith("gfx"):
            raise CollectionError(f"--soc {soc} is not an AMD GPU. Name one, such as {_EXAMPLE_CHIP}.")
        device = Device(vendor="amd", name=chip.name, arch=chip.arch)

    passes = _passes(request, chip, tool)
    command = commands.rocprofv3 if tool.name == tools.V3 else commands.rocprof
    times = raw / "times"
    folders = {raw / f"pass_{number}": counters for number, counters in enumerate(passes.counters, 1)}
    steps = [replace(command(tool, request, times, {}, chip.arch), check=partial(results.check_times, request))]
    steps += (
        replace(command(tool, request, folder, counters, chip.arch), check=results.check_counters)
        for folder, counters in folders.items()
    )
    versions = {tool.name if tool.name == tools.V3 else "rocm": tool.version} if tool.version else {}
    return Plan(steps, partial(results.read, times, folders, request, device), versions, [*notes, *passes.notes])


def _tool(request: Request) -> tools.Tool:
    names = tools.candidates(request.backend)
    if tool := tools.find(request.backend):
        return tool
    if request.is_dry_run:
        return tools.Tool(names[0], names[0], is_installed=False)
    remedy = tools.INSTALL_REMEDY if tools.V3 in names else "Use --backend amd, or set ROCM_PATH to a ROCm that has it."
    raise CountersUnavailable(f"{' or '.join(names)} was not found. {remedy}")


def _passes(request: Request, chip: Chip, tool: tools.Tool) -> Passes:
    if not chip.arch or chip.arch not in architectures("amd"):
        return Passes(notes=[f"The counters of {chip.arch} are not known to kernelscope, so only times are taken."])
    offer = tools.offer_of(tool, chip.arch)
    passes = passes_for(request, assemble("amd", chip.arch, request.config_dirs), chip, tool, offer)
    if tool.is_installed and offer is None:
        passes.notes.insert(
            0, f"{tool.name} did not list its counters for {chip.arch}, so they are asked for unchecked."
        )
    return passes
