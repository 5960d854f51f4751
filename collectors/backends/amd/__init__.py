"""Collects on AMD GPUs with rocprofv3, or with rocprof where that is all there is."""

from pathlib import Path

NAMES = ("amd", "rocprofv3", "rocprof")


def has_hardware() -> bool:
    return Path("/dev/kfd").exists()
