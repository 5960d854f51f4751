"""Gives a PyTorch trace made on this machine what the trace itself leaves out."""

from dataclasses import replace

from kernelscope.errors import InputError
from kernelscope.model import Run

from .calibration import roofs_for


def holds_nothing(fault: InputError) -> bool:
    """Whether a trace was refused for being empty, and not for damage."""
    return "holds no kernels and no operators" in str(fault)


def with_this_device(run: Run, python: str, threads: int) -> Run:
    """Names the CPU, where that ran the operators on `threads` threads, and attaches the measured roofs."""
    device, warnings = roofs_for(run.device, python), list(run.warnings)
    measured_on = device.figures.get("compute_units", 0)
    if device.vendor == "cpu" and threads < measured_on:
        warnings.append(f"The roofs are those of {measured_on:g} threads, and the program used {threads}.")
    return replace(run, device=device, warnings=tuple(warnings))
