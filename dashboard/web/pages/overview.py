"""The Overview page: where the time went."""

from ...display import blocks, kernel_blocks, roofline_blocks, run_blocks
from ...display.summary import noun
from .request import Content, Request

MOST_GRID_ROWS = 2000


def overview(request: Request) -> Content:
    run, notation, kernel = request.shown.run, request.notation, request.kernel
    against = request.comparison()
    roofline = roofline_blocks.roofline_card(run, notation, roofline_blocks.usual_roofs(run, every_level=False))
    grid = run_blocks.kernel_table(run, notation, MOST_GRID_ROWS) | {"title": f"{noun(run).capitalize()}s"}
    grid["notes"] = [*grid["notes"], *([] if roofline else [roofline_blocks.no_roofline(run)])]
    top = blocks.present(
        run_blocks.summary_strip(run, notation, against[0] if against else None),
        run_blocks.warnings(run),
        kernel_blocks.verdict(kernel, run, notation, linked=True),
    )
    words = run_blocks.findings_card(run, notation) or kernel_blocks.facts_card(kernel, run, notation)
    below = blocks.row(words, kernel_blocks.speed_of_light(kernel, notation))
    return Content(top, grid, blocks.present(roofline), blocks.present(below))
