"""The device, as both of NVIDIA's profilers describe it."""

from collections.abc import Iterable, Mapping

from ...errors import listed
from ...model import Device


def device_of(name: str | None, major: float | None, minor: float | None, figures: Mapping[str, float]) -> Device:
    has_arch = major is not None and minor is not None and major > 0 and minor >= 0
    return Device(
        vendor="nvidia",
        name=name or None,
        arch=f"sm_{major:.0f}{minor:.0f}" if has_arch else None,
        figures={figure: float(value) for figure, value in figures.items() if value > 0},
    )


def one_device(devices: Iterable[Device]) -> tuple[Device, list[str]]:
    """The device of a run, with a warning. Unlike devices get no figures, lest one is held to the other's roofs."""
    models = {(device.name, device.arch): device for device in reversed(list(devices))}
    if len(models) == 1:
        return next(iter(models.values())), []
    names = listed(sorted(name or arch or "unknown" for name, arch in models))
    warning = f"The launches ran on unlike devices ({names}). Pick one with --gpu-id, and name it with --soc."
    return Device(vendor="nvidia"), [warning] if models else []
