"""The device, as both of NVIDIA's profilers describe it."""

from collections.abc import Mapping

from ...model import Device


def device_of(name: str | None, major: float | None, minor: float | None, figures: Mapping[str, float]) -> Device:
    has_arch = major is not None and minor is not None and major > 0 and minor >= 0
    return Device(
        vendor="nvidia",
        name=name or None,
        arch=f"sm_{major:.0f}{minor:.0f}" if has_arch else None,
        figures={figure: float(value) for figure, value in figures.items() if value > 0},
    )
