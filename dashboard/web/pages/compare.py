"""The Compare page: two runs, then two kernels."""

from ...display import blocks, kernel_blocks
from ...display.comparison_blocks import comparison_blocks
from .request import Content, Request, picker


def compare(request: Request) -> Content:
    against, notation = request.comparison(), request.notation
    if against is None or request.base is None:
        text = "Choose one under Baseline, above. To compare with a run that is not listed, serve both: "
        return Content([blocks.notice("No baseline yet", f"{text}kernelscope serve BEFORE AFTER")])
    before, after = request.counterpart(against[1]), request.kernel_view
    pickers = blocks.controls(
        picker("bsel", "Baseline's kernel", request.base.view.kernels, before.kernels[0], notation),
        picker("sel", "This run's kernel", request.shown.view.kernels, after.kernels[0], notation),
    )
    verdicts = [kernel_blocks.verdict(view.kernels[0], view.result(), notation) for view in (before, after)]
    for verdict, side in zip(verdicts, ("Baseline", "This run"), strict=True):
        verdict["title"] = f"{side}: {verdict['title']}"
    of_base = {panel.title for panel in before.subject.catalog.panels if before.has_data_for(panel)}
    with_metrics = (panel for panel in after.subject.catalog.panels if any(table.metrics for table in panel.tables))
    panels = [panel for panel in with_metrics if panel.title in of_base and after.has_data_for(panel)]
    rest = blocks.present(pickers, blocks.row(*verdicts), kernel_blocks.panel_list(panels))
    return Content(comparison_blocks(*against, notation), rest=rest)
