"""The Roofline page."""

from kernelscope.result import RunResult

from ...display import blocks, kernel_blocks, roofline_blocks
from ...display.blocks import Block, Link
from ...figures.roofline import plotted_levels
from ..query import SEPARATOR, Query, parts
from .request import Content, Request


def roofline(request: Request) -> Content:
    run, query, notation = request.shown.run, request.query, request.notation
    if not run.roofline.points:
        text = " ".join([*run.roofline.notes, "A point needs a kernel's operations, memory traffic and duration."])
        return Content([blocks.notice("Nothing to plot", text, ("Back to the overview", {"page": "overview"}))])
    shown = parts(query.show) if query.show else tuple(roofline_blocks.usual_roofs(run, every_level=True))
    card = roofline_blocks.roofline_card(run, notation, shown, tall=True)
    empty = blocks.notice("No memory level is chosen", "Turn one on above.", ("Reset", {"show": None}))
    verdict = kernel_blocks.verdict(request.kernel, run, notation, linked=True)
    return Content([_roof_toggles(run, query, shown), verdict], rest=[card or empty])


def _roof_toggles(run: RunResult, query: Query, shown: tuple[str, ...]) -> Block:
    def toggle(key: str, label: str, is_on: bool, link: Link) -> Block:
        return {"key": key, "label": label, "on": is_on, "link": link}

    def flip(key: str) -> Block:
        after = [each for each in shown if each != key] if key in shown else [*shown, key]
        return toggle(key, run.labels[key], key in shown, {"show": SEPARATOR.join(after) or "none"})

    bases = {"measured": "Measured, where there are any", "published": "Published"}
    groups = {
        "Memory": [flip(level) for level in plotted_levels(run)],
        "Compute": [flip(roof.key) for roof in run.roofline.roofs if roof.kind == "compute"],
        "Roofs": [toggle(key, label, key == query.roof_basis, {"roofs": key}) for key, label in bases.items()],
    }
    return {"type": "toggles", "groups": [group for group in groups.items() if group[1]]}
