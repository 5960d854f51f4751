"""Reads a workload's sysinfo.csv and roofline.csv. Figures are taken as written, right or wrong."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone

import numpy as np

from ...model import Device, Provenance, SideTable
from ...model.run import Cell
from ..text import Header, InputFile, Table, find_header, read_table

_ARCH = ("gpu_arch", "gpu_soc")
_NAME = ("gpu_model", "name")
_FIGURES: Mapping[str, tuple[str, ...]] = {
    "compute_units": ("cu_per_gpu", "numCU"),
    "clock_mhz": ("max_sclk", "sclk"),
    "memory_clock_mhz": ("max_mclk", "mclk"),
    "simds_per_cu": ("simd_per_cu", "numSIMD"),
    "wave_size": ("wave_size",),
    "max_waves_per_cu": ("max_waves_per_cu",),
    "max_block_size": ("workgroup_max_size", "maxWorkgroupSize"),
    "shader_engines": ("se_per_gpu", "numSE"),
    "scalar_caches": ("sqc_per_gpu", "numSQC"),
    "xcds": ("num_xcd",),
    "l2_channels": ("total_l2_chan", "L2Banks"),
    "memory_channels": ("num_memory_channels", "num_hbm_channels"),
    "lds_banks": ("lds_banks_per_cu",),
    "pipes": ("pipes_per_gpu",),
    "l1_size": ("gpu_l1", "L1"),
    "l2_size": ("gpu_l2", "L2"),
}
_IN_KIB = ("l1_size", "l2_size")
_CHANNEL_BYTES_PER_CYCLE = 32
_FACTS: Mapping[str, tuple[str, ...]] = {
    "Compute partition": ("compute_partition",),
    "Memory partition": ("memory_partition",),
    "GPU series": ("gpu_series",),
    "VBIOS": ("vbios",),
    "GPU driver": ("amd_gpu_kernel_version",),
    "CPU": ("cpu_model", "host_cpu"),
    "System BIOS": ("sbios",),
    "Linux distribution": ("linux_distro", "host_distro"),
    "Linux kernel": ("linux_kernel_version", "host_kernel"),
}
_DATE_LAYOUTS = ("%a %b %d %H:%M:%S %Y", "%a %d %b %Y %I:%M:%S %p", "%a %d %b %Y %H:%M:%S")
# FP8Flops and BF16Flops are left out: their makers withdrew them as erroneous.
_ROOFS = {
    "dram": "HBMBw",
    "llc": "MALLBw",
    "l2": "L2Bw",
    "l1": "L1Bw",
    "shared": "LDSBw",
    **{f"vector_fp{bits}": f"FP{bits}Flops" for bits in (64, 32, 16)},
    **{f"vector_int{bits}": f"I{bits}Ops" for bits in (8, 32, 64)},
    **{f"matrix_fp{bits}": f"MFMAF{bits}Flops" for bits in (64, 32, 16, 8, 6, 4)},
    "matrix_bf16": "MFMABF16Flops",
    "matrix_int8": "MFMAI8Ops",
}


@dataclass(frozen=True)
class System:
    device: Device = field(default_factory=lambda: Device(vendor="amd"))
    provenance: Provenance = field(default_factory=Provenance)
    tables: dict[str, SideTable] = field(default_factory=dict)


def sysinfo_header(file: InputFile) -> Header | None:
    return find_header(file, _ARCH, ("workload_name", *_FIGURES["compute_units"]))


def roofline_header(file: InputFile) -> Header | None:
    return find_header(file, "HBMBw", "L2Bw")


def read_system(header: Header) -> System:
    table = read_table(header)
    described = table.text(*_ARCH).where(bool) | table.text(*_NAME).where(bool)
    table = table.keep(described) if described.any() else table
    if not len(table):
        raise header.file.cut_off("it has no row below its header")
    pci_id = _number(table, "gpu_chip_id", "chip_id")
    device = Device(
        vendor="amd",
        name=(_text(table, *_NAME) or "").upper() or None,  # 1.x writes mi200
        arch=_text(table, *_ARCH),
        pci_id=int(pci_id) if pci_id else None,
        figures=_figures(table),
    )
    tools = {"rocm": _text(table, "rocm_version", "host_rocmver"), "rocprofiler-compute": table.ids("version")[0]}
    date = _text(table, "timestamp", "date")
    provenance = Provenance(
        date=date and _iso_date(date),
        command=_text(table, "command"),
        tools={tool: version for tool, version in tools.items() if version},
    )
    facts: list[list[Cell]] = [[item, value] for item, names in _FACTS.items() if (value := _text(table, *names))]
    return System(device, provenance, {"system": SideTable("System", ["Item", "Value"], facts)} if facts else {})


def read_roofs(header: Header) -> dict[str, float]:
    """The ceilings of the first device that was measured. The file's numbering is not that of GPU_ID."""
    table = read_table(header)
    rates = np.array([table.numbers(column) for column in _ROOFS.values()]).T
    for row in rates:
        if (row > 0).any():
            return {roof: float(rate) * 1e9 for roof, rate in zip(_ROOFS, row, strict=True) if rate > 0}
    raise header.file.fault("holds no measurement. Repeat the roofline benchmark.")


def _figures(table: Table) -> dict[str, float]:
    figures = {name: value for name, spellings in _FIGURES.items() if (value := _number(table, *spellings))}
    figures |= {name: figures[name] * 1024 for name in _IN_KIB if name in figures}
    gb_per_s = _number(table, "hbm_bw")
    if gb_per_s and "memory_clock_mhz" in figures:
        channels = gb_per_s * 1000 / figures["memory_clock_mhz"] / _CHANNEL_BYTES_PER_CYCLE
        figures.setdefault("memory_channels", round(channels, 2))
    return figures


def _number(table: Table, *spellings: str) -> float | None:
    value = float(table.numbers(*spellings, strict=False)[0])
    return value if value > 0 else None


def _text(table: Table, *spellings: str) -> str | None:
    text = table.text(*spellings)[0]
    return None if table.style.is_missing(text) else text


def _iso_date(text: str) -> str:
    """The date is in the profiling user's locale, then the zone's abbreviation. Others stay as written."""
    time = " ".join(re.sub(r"\(.*\)$", "", text).split())
    for layout in _DATE_LAYOUTS:
        try:
            date = datetime.strptime(time, layout)
        except ValueError:
            continue
        return date.replace(tzinfo=timezone.utc if text.endswith(("(UTC)", "(GMT)")) else None).isoformat()
    return text
