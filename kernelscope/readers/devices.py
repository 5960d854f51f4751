"""The device of a run whose launches may have run on several."""

from collections.abc import Iterable

from ..errors import listed
from ..model import Device

_PICK_ONE = "Pick one with --gpu-id, and name it with --soc."


def one_device(devices: Iterable[Device], vendor: str | None, remedy: str = _PICK_ONE) -> tuple[Device, list[str]]:
    """Unlike devices are named together and get no figures, lest one is held to the other's roofs."""
    models: dict[object, Device] = {}
    for device in devices:
        models.setdefault((device.name, device.arch, device.figures.get("compute_units")), device)
    if len(models) < 2:
        return next(iter(models.values()), Device(vendor)), []
    names = sorted({device.name or device.arch or "unnamed" for device in models.values()})
    together = " + ".join(names) if len(names) > 1 else None
    return Device(vendor, together), [f"The launches ran on unlike devices ({listed(names)}). {remedy}"]
