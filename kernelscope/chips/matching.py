"""Finds the entry for a device. Where two chips fit, neither is chosen, and only what they agree on holds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isclose

from ..model import Device
from .catalog import entries
from .figures import Figures
from .schema import Entry, Fact, folded

_RESERVED_MEMORY = 0.1  # drivers report a little less than is fitted


def plain_arch(device: Device) -> str:
    """The architecture without target features, as in gfx90a:sramecc+:xnack-."""
    return folded(device.arch).partition(":")[0]


def match(device: Device, reported: Mapping[str, float]) -> Entry:
    """The device's chip, else what the chips that fit agree on, else its architecture, else an empty entry."""
    name, arch = folded(device.name), plain_arch(device)
    known = entries(device.vendor)
    architecture = next((entry for entry in known if not entry.is_chip and arch in entry.arch_names), None)
    chips = [entry for entry in known if entry.is_chip and (architecture is None or arch in entry.arch_names)]
    kin = [
        chip for chip in chips if name in chip.shared_names or (name in chip.generic_names and arch in chip.arch_names)
    ]
    # An id that no entry lists belongs to some other chip.
    fitting = [chip for chip in kin if (device.pci_id is None or not chip.ids) and _fits(chip, reported)]
    for candidates in (
        [chip for chip in chips if device.pci_id in chip.shared_ids and _fits(chip, reported)],
        [chip for chip in chips if device.pci_id in chip.ids],
        [chip for chip in chips if name in chip.names],
    ):
        if len(candidates) == 1:
            return candidates[0]
    if len(fitting) > 1:
        return _agreed(fitting)
    # A chip that is told apart by its memory may have relatives that no entry lists.
    if fitting and ("memory_size" in reported or "memory_size" not in fitting[0].figures):
        return fitting[0]
    return architecture or Entry()


def _agreed(chips: Sequence[Entry]) -> Entry:
    first = chips[0]
    return replace(
        first,
        name=next(iter(first.arch_names), None),
        is_chip=False,
        figures=_common([chip.figures for chip in chips]),
        published=_common([chip.published for chip in chips]),
        roofs={key: roof for key, roof in first.roofs.items() if all(_says(chip, key, roof.text) for chip in chips)},
    )


def _says(chip: Entry, key: str, text: str) -> bool:
    return key in chip.roofs and chip.roofs[key].text == text


def _common(tables: Sequence[Mapping[str, Fact]]) -> dict[str, Fact]:
    return {
        key: fact
        for key, fact in tables[0].items()
        if all(key in table and table[key].formula.text == fact.formula.text for table in tables)
    }


def _fits(chip: Entry, reported: Mapping[str, float]) -> bool:
    nominal = Figures(chip.figures).values
    if "compute_units" not in reported or reported["compute_units"] != nominal.get("compute_units"):
        return False
    if "memory_size" in reported and "memory_size" in nominal:
        return isclose(reported["memory_size"], nominal["memory_size"], rel_tol=_RESERVED_MEMORY)
    return True
