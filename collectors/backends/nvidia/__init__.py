"""Collects with Nsight Compute (`ncu`)."""

from pathlib import Path

NAMES = ("nvidia", "ncu")


def has_hardware() -> bool:
    return any(Path("/dev").glob("nvidia[0-9]*"))
