"""The pages that show one run. Each is a function from the query and the run to blocks."""

from dataclasses import dataclass, field

from kernelscope.analysis.floors import Floors
from kernelscope.analysis.view import View, analyze
from kernelscope.result import Kernel, Pair, PairSummary, RunResult
from kernelscope.units import Notation

from ..display import blocks, kernel_blocks, run_blocks
from ..display.blocks import Block, Link
from ..display.comparison import comparisons, speedup_text
from ..display.summary import noun
from ..figures.roofline import plotted_levels
from .library import Shown
from .query import SEPARATOR, Query, parts

MOST_GRID_ROWS = 2000
_MOST_OPTIONS = 300


@dataclass
class Content:
    """`grid` and `side` stand next to each other, between `top` and `rest`."""

    top: list[Block]
    grid: Block | None = None
    side: list[Block] = field(default_factory=list)
    rest: list[Block] = field(default_factory=list)


@dataclass(frozen=True)
class Request:
    query: Query
    shown: Shown
    base: Shown | None
    notation: Notation
    floors: Floors

    @property
    def kernel(self) -> Kernel:
        kernels = self.shown.view.kernels
        return _ranked(kernels, self.query.sel) or kernels[0]

    @property
    def kernel_view(self) -> View:
        return kernel_blocks.view_of(self.shown.view, self.kernel)

    def comparison(self) -> tuple[PairSummary, list[Pair]] | None:
        if self.base is None:
            return None
        return next(comparisons(analyze([self.base.view, self.shown.view], compare=[(0, 1)], floors=self.floors)))

    def counterpart(self, pairs: list[Pair]) -> View:
        """The baseline's kernel that was picked, or else the one that matches, or else its longest."""
        assert self.base is not None
        kernels, rank = self.base.view.kernels, self.kernel.rank
        match = next((str(pair.base_rank) for pair in pairs if pair.new_rank == rank), "")
        chosen = _ranked(kernels, self.query.bsel) or _ranked(kernels, match) or kernels[0]
        return kernel_blocks.view_of(self.base.view, chosen)


def _ranked(kernels: list[Kernel], rank: str) -> Kernel | None:
    return next((kernel for kernel in kernels if str(kernel.rank) == rank), None)


def _picker(key: str, label: str, among: list[Kernel], chosen: Kernel, notation: Notation) -> Block:
    offered = {kernel.rank: kernel for kernel in (*among[:_MOST_OPTIONS], chosen)}
    options = kernel_blocks.kernel_options(offered.values(), notation)
    named = label if len(among) <= _MOST_OPTIONS else f"{label} (the longest {_MOST_OPTIONS}; search for others)"
    return blocks.choice(key, named, str(chosen.rank), options, ["bsel"] if key == "sel" else [])


def overview(request: Request) -> Content:
    run, notation, kernel = request.shown.run, request.notation, request.kernel
    against = request.comparison()
    roofline = run_blocks.roofline_card(run, notation, run_blocks.usual_roofs(run, every_level=False))
    grid = run_blocks.kernel_table(run, notation, MOST_GRID_ROWS) | {"title": f"{noun(run).capitalize()}s"}
    grid["notes"] = [*grid["notes"], *([] if roofline else [run_blocks.no_roofline(run)])]
    top = blocks.present(
        run_blocks.summary_strip(run, notation, against[0] if against else None),
        run_blocks.warnings(run),
        kernel_blocks.verdict(kernel, run, notation, linked=True),
    )
    words = run_blocks.findings_card(run, notation) or kernel_blocks.facts_card(kernel, run, notation)
    below = blocks.row(words, kernel_blocks.speed_of_light(kernel, notation))
    return Content(top, grid, blocks.present(roofline), blocks.present(below))


def kernel(request: Request) -> Content:
    view, notation, chosen = request.kernel_view, request.notation, request.kernel
    picker = _picker("sel", noun(request.shown.run).capitalize(), request.shown.view.kernels, chosen, notation)
    top = [blocks.controls(picker), *kernel_blocks.evidence(view.result(), notation)]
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


def roofline(request: Request) -> Content:
    run, query, notation = request.shown.run, request.query, request.notation
    if not run.roofline.points:
        text = " ".join([*run.roofline.notes, "A point needs a kernel's operations, memory traffic and duration."])
        return Content([blocks.notice("Nothing to plot", text, ("Back to the overview", {"page": "overview"}))])
    shown = parts(query.show) if query.show else tuple(run_blocks.usual_roofs(run, every_level=True))
    card = run_blocks.roofline_card(run, notation, shown, tall=True)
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


def compare(request: Request) -> Content:
    against, notation = request.comparison(), request.notation
    if against is None or request.base is None:
        text = "Choose one under Baseline, above. To compare with a run that is not listed, serve both: "
        return Content([blocks.notice("No baseline yet", f"{text}kernelscope serve BEFORE AFTER")])
    before, after = request.counterpart(against[1]), request.kernel_view
    pickers = blocks.controls(
        _picker("bsel", "Baseline's kernel", request.base.view.kernels, before.kernels[0], notation),
        _picker("sel", "This run's kernel", request.shown.view.kernels, after.kernels[0], notation),
    )
    verdicts = [kernel_blocks.verdict(view.kernels[0], view.result(), notation) for view in (before, after)]
    for verdict, side in zip(verdicts, ("Baseline", "This run"), strict=True):
        verdict["title"] = f"{side}: {verdict['title']}"
    of_base = {panel.title for panel in before.subject.catalog.panels if before.has_data_for(panel)}
    with_metrics = (panel for panel in after.subject.catalog.panels if any(table.metrics for table in panel.tables))
    panels = [panel for panel in with_metrics if panel.title in of_base and after.has_data_for(panel)]
    rest = blocks.present(pickers, blocks.row(*verdicts), kernel_blocks.panel_list(panels))
    return Content(run_blocks.comparison_blocks(*against, notation), rest=rest)


PAGES = {"overview": overview, "kernel": kernel, "roofline": roofline, "compare": compare}
