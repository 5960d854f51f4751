"""The GPUs that rocprofv3 lists, from agent_info.csv or a rocpd database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...model import Device, Launches
from ..text import Header, InputFile, find_header, read_table

_FIGURES = {
    "compute_units": "cu_count",
    "clock_mhz": "max_engine_clk_fcompute",
    "simds_per_cu": "simd_per_cu",
    "wave_size": "wave_front_size",
    "max_waves_per_cu": "max_waves_per_cu",
    "max_block_size": "workgroup_max_size",
    "shader_engines": "num_shader_banks",
    "xcds": "num_xcc",
    "shared_size": "lds_size_in_kb",
    "memory_size": "size_in_bytes",  # of a memory bank, which only rocpd lists
}


@dataclass(frozen=True)
class Agent:
    labels: tuple[str, ...]  # what launches may call it, which depends on the release and on --agent-index
    device: Device


def agents_header(file: InputFile) -> Header | None:
    return find_header(file, "Agent_Type", "Node_Id", "Cu_Count")


def read_agents(header: Header) -> list[Agent]:
    table = read_table(header)
    table = table.keep(table.text("Agent_Type").where(lambda kind: kind.upper() == "GPU"))
    numbers = {name: table.numbers(name, strict=False) for name in (*_FIGURES.values(), "device_id")}
    return [
        Agent(
            (table.ids("Logical_Node_Id")[row], table.ids("Node_Id")[row], f"GPU {row}"),
            described(
                table.text("Product_Name")[row],
                table.text("Name")[row],
                {name: values[row] for name, values in numbers.items()},
            ),
        )
        for row in range(len(table))
    ]


def described(product: str | None, arch: str | None, facts: Mapping[str, object]) -> Device:
    known = {name: float(value) for name, value in facts.items() if isinstance(value, int | float) and value > 0}
    figures = {ours: known[theirs] for ours, theirs in _FIGURES.items() if theirs in known}
    if "shared_size" in figures:
        figures["shared_size"] *= 1024
    pci_id = int(known.get("device_id", 0))
    name = None if product in ("", "unknown") else product  # the second where the driver has no name for a new GPU
    return Device(vendor="amd", name=name, arch=arch or None, pci_id=pci_id or None, figures=figures)


def device_that_ran(launches: Launches, agents: Sequence[Agent]) -> tuple[Device, list[str]]:
    """The device with the most kernel time, and warnings."""
    labels = launches.device
    times = np.bincount(labels.codes, np.nan_to_num(launches.duration_ns), len(labels.names))
    busiest_first = sorted(labels.present(), key=lambda label: -times[labels.names.index(label)])
    used = [(label, device) for label in busiest_first if (device := _labelled(label, agents))]
    if not used:
        if agents and all(agent.device == agents[0].device for agent in agents):
            return agents[0].device, []
        return Device(vendor="amd"), [
            "The device is unknown: no agent info describes the GPU that ran the kernels. "
            "Keep agent_info.csv beside the capture, or name the chip with --soc."
        ]
    label, device = used[0]
    if all(other == device for _, other in used):
        return device, []
    return device, [f"The kernels ran on GPUs of different kinds. The roofs are those of device {label}, the busiest."]


def _labelled(label: str, agents: Sequence[Agent]) -> Device | None:
    """Numberings are tried in the order of the agents' labels, the profiler's default first."""
    found = [agent for agent in agents if label in agent.labels]
    return min(found, key=lambda agent: agent.labels.index(label)).device if found else None
