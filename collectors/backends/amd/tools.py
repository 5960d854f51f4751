"""Finds the profiler, and asks it which counters it offers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from kernelscope.errors import CollectionError

from ... import process
from .devices import find_program

V3, V1 = "rocprofv3", "rocprof"
INSTALL_REMEDY = "Install ROCm's rocprofiler-sdk, and put its bin folder on PATH or set ROCM_PATH."
_ENTRY = re.compile(r"^[ \t]*(?:Counter_Name|Name|gpu-agent\d+)\s*:\s*(?=\w)", re.MULTILINE)
_QUERY_TIMEOUT_S = 120


@dataclass(frozen=True)
class Tool:
    name: str
    path: str
    version: str | None = None
    is_installed: bool = True

    @property
    def takes_definitions(self) -> bool:
        """Before 1.0, in ROCm 7, extra counters had another schema or none."""
        return self.name == V3 and (not self.is_installed or not (self.version or "0.").startswith("0."))


class Instances(NamedTuple):
    each: int
    xcds: int | None = None  # None where the counter has no such dimension


Offer = Mapping[str, Instances | None]


def find(backend: str | None) -> Tool | None:
    for name in candidates(backend):
        if path := find_program(name):
            text = process.ask(path, "--version") or ""
            version = re.search(r"^\s*(?:ROCm )?version: *(\d[\w.-]*)", text, re.MULTILINE)
            return Tool(name, path, version[1] if version else None)
    return None


def candidates(backend: str | None) -> list[str]:
    return [name for name in (V3, V1) if name == (backend or "").lower()] or [V3, V1]


def offer_of(tool: Tool, arch: str) -> Offer | None:
    """None where the tool does not say."""
    if not tool.is_installed:
        return None
    flags = ["--list-avail"] if tool.name == V3 else ["--list-basic", "--list-derived"]
    try:
        # rocprof exits with 1 after a good listing.
        texts = [process.run([tool.path, flag], timeout_s=_QUERY_TIMEOUT_S)[1] for flag in flags]
    except CollectionError:
        return None
    return parse_listing("\n".join(texts), arch) or None


def parse_listing(text: str, arch: str) -> Offer:
    offer: dict[str, Instances | None] = {}
    is_ours = True
    for entry in _ENTRY.split(text)[1:]:
        name = re.split(r"\W", entry, maxsplit=1)[0]
        if name.startswith("gfx"):
            is_ours = name == arch
        elif is_ours:
            each = re.match(r"\w+\[0-(\d+)\]", entry) or re.search(r"DIMENSION_INSTANCE\[0:(\d+)\]", entry)
            xcds = re.search(r"DIMENSION_XCC\[0:(\d+)\]", entry)
            offer.setdefault(name, Instances(int(each[1]) + 1, int(xcds[1]) + 1 if xcds else None) if each else None)
    return offer
