"""Huawei Ascend: torch_npu's profiler for Python programs, and msprof for the rest."""

from pathlib import Path

NAMES = ("ascend", "torch_npu", "msprof")


def has_hardware() -> bool:
    return any(Path("/dev").glob("davinci[0-9]*"))
