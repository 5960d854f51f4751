"""Finds the entry for a device. Where two chips fit, neither is chosen."""

from collections.abc import Mapping
from math import isclose

from ..model import Device
from .catalog import entries
from .figures import Figures
from .schema import Entry, folded

_RESERVED_MEMORY = 0.1  # drivers report a little less than is fitted


def plain_arch(device: Device) -> str:
    """The architecture without target features, as in gfx90a:sramecc+:xnack-."""
    return folded(device.arch).partition(":")[0]


def match(device: Device, reported: Mapping[str, float]) -> Entry:
    """The device's chip, else its architecture, else an empty entry."""
    name, arch = folded(device.name), plain_arch(device)
    known = entries(device.vendor)
    architecture = next((entry for entry in known if not entry.is_chip and arch in entry.arch_names), None)
    chips = [entry for entry in known if entry.is_chip and (architecture is None or arch in entry.arch_names)]
    kin = [
        chip for chip in chips if name in chip.shared_names or (name in chip.generic_names and arch in chip.arch_names)
    ]
    for candidates in (
        [chip for chip in chips if device.pci_id in chip.shared_ids and _fits(chip, reported)],
        [chip for chip in chips if device.pci_id in chip.ids],
        [chip for chip in chips if name in chip.names],
        # An id that no entry lists belongs to some other chip.
        [chip for chip in kin if (device.pci_id is None or not chip.ids) and _fits(chip, reported)],
    ):
        if len(candidates) == 1:
            return candidates[0]
    return architecture or Entry()


def _fits(chip: Entry, reported: Mapping[str, float]) -> bool:
    nominal = Figures(chip.figures).values
    if "compute_units" not in reported or reported["compute_units"] != nominal.get("compute_units"):
        return False
    if "memory_size" in reported and "memory_size" in nominal:
        return isclose(reported["memory_size"], nominal["memory_size"], rel_tol=_RESERVED_MEMORY)
    return True
