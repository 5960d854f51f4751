"""The Kernel page: one verdict, its evidence and every panel."""

from ...display import blocks, kernel_blocks
from ...display.comparison import speedup_text
from ...display.summary import noun
from ..query import parts
from .request import Content, Request, picker


def kernel(request: Request) -> Content:
    view, notation, chosen = request.kernel_view, request.notation, request.kernel
    chooser = picker("sel", noun(request.shown.run).capitalize(), request.shown.view.kernels, chosen, notation)
    top = [blocks.controls(chooser), *kernel_blocks.evidence(view.result(), notation)]
    if against := request.comparison():
        pair = next((pair for pair in against[1] if pair.new_rank == chosen.rank), None)
        if pair and pair.speedup:
            times = f"{notation.text(pair.base_ns, 'ns')} → {notation.text(pair.new_ns, 'ns')} a call"
            line = f"Against {pair.base}: {times}, speedup {speedup_text(pair.speedup)} ({pair.verdict})."
            top[1]["text"] += f" {line}"
    catalog = view.subject.catalog
    opened = [panel.id for panel in catalog.choose(parts(request.query.open))]
    panels = catalog.choose(kernel_blocks.panel_names(view))
    shown = [panel for panel in panels if panel.id in opened or view.has_data_for(panel)]
    return Content(top, rest=kernel_blocks.panel_section(panels, shown, opened))
