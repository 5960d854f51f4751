"""The roofline on a web page."""

from collections.abc import Collection

from kernelscope.result import RunResult
from kernelscope.units import Notation

from ..figures.roofline import MOST_KERNELS, plotted_levels, roofline_figure
from . import blocks
from .blocks import Block


def usual_roofs(run: RunResult, *, every_level: bool) -> list[str]:
    """The roofs over these kernels, with all of their memory levels or only the outermost."""
    used = [roof.key for roof in run.roofline.roofs if roof.kind == "compute" and roof.used]
    return [*plotted_levels(run)[: None if every_level else 1], *used]


def roofline_card(run: RunResult, notation: Notation, shown: Collection[str], *, tall: bool = False) -> Block | None:
    figure = roofline_figure(run, notation, shown, tall=tall)
    if figure is None:
        return None
    lines = list(run.roofline.notes)
    if len({point.rank for point in run.roofline.points}) > MOST_KERNELS:
        lines.append(f"Only the longest {MOST_KERNELS} are plotted.")
    bases = " and ".join(sorted({roof.basis for roof in run.roofline.roofs if roof.key in shown}))
    parts = [f"{bases} roofs" if bases else "no roofs are known for this device: name it with --soc"]
    if len(run.kernels) > 1:
        parts.append("larger points take more time")
    return blocks.card("Roofline", blocks.plot(figure, tall=tall), blocks.notes(lines), aside=" · ".join(parts))


def no_roofline(run: RunResult) -> str:
    return " ".join(["No roofline.", *run.roofline.notes])
