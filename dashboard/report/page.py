"""Puts runs into the report, thinning the shorter kernels until it fits."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from jinja2 import Template

from kernelscope import __version__
from kernelscope.analysis.floors import Floors
from kernelscope.analysis.view import Pairing, View, analyze, check_blocks
from kernelscope.metrics.series import Normalization
from kernelscope.result import Pair, PairSummary, PanelResult, RunResult
from kernelscope.units import Notation

from .. import assets
from ..display import blocks as web
from ..display import kernel_blocks, roofline_blocks, run_blocks
from ..display.comparison import comparisons
from ..display.comparison_blocks import comparison_blocks
from ..display.panels import has_data
from ..display.summary import noun
from ..figures.roofline import plotted_levels
from .history import history_section
from .pool import Pool, embedded
from .section import Section

if TYPE_CHECKING:
    from kernelscope.history.store import Store

# With plotly's 4.7 MB, these keep the file under 8 MB. All runs share them.
DATA_BYTES = 2_700_000
MOST_LISTED = 600
MOST_WITH_PANELS = 60
_PANELS_SHARE = 0.75
_KERNELS_AT_ONCE = 15


def render_report(
    views: Sequence[View],
    blocks: Sequence[str],
    normalization: Normalization,
    notation: Notation,
    *,
    compare: Pairing = (),
    floors: Floors | None = None,
    history: "Store | None" = None,
) -> str:
    check_blocks(views, blocks)
    result = analyze(views, (), normalization, compare=compare, floors=floors)
    compared = {summary.new: (summary, pairs) for summary, pairs in comparisons(result)}
    first = next(iter(compared), result.runs[0].name)
    writer = _Writer(blocks, normalization, notation, len(views))
    runs = [writer.overview(run, compared.get(run.name)) | {"first": run.name == first} for run in result.runs]
    for view, run in zip(views, runs, strict=True):
        sections = [history_section(history, view, floors or Floors(), notation) if run["first"] else None]
        run["sections"] = {section.name: writer.section(section) for section in sections if section}
    for at, (view, run) in enumerate(zip(views, runs, strict=True)):
        run |= writer.kernels(view, (DATA_BYTES - writer.pool.size) // (len(views) - at))
    page: str = Template(assets.text("report.html"), autoescape=True).render(
        title=", ".join(run.name for run in result.runs[:3]),
        version=__version__,
        stylesheet=assets.stylesheet(),
        data=embedded({"pool": writer.pool.items, "runs": runs}).decode(),
        plotly=assets.plotly_script(),
        script=assets.script("report"),
    )
    return page


class _Writer:
    def __init__(self, blocks: Sequence[str], normalization: Normalization, notation: Notation, runs: int) -> None:
        self.blocks, self.normalization, self.notation = blocks, normalization, notation
        self.most_listed, self.most_with_panels = max(20, MOST_LISTED // runs), max(1, MOST_WITH_PANELS // runs)
        self.pool = Pool()

    def overview(self, run: RunResult, against: tuple[PairSummary, list[Pair]] | None) -> dict[str, Any]:
        notation = self.notation
        near = roofline_blocks.roofline_card(run, notation, roofline_blocks.usual_roofs(run, every_level=False))
        listing = run_blocks.kernel_table(run, notation, self.most_listed)
        absence = None if near else web.notes([roofline_blocks.no_roofline(run)])
        kernels = web.card(f"{noun(run).capitalize()}s", listing, absence)
        every_level = None
        if len(plotted_levels(run)) > 1 and len(run.kernels) > 1:
            shown = roofline_blocks.usual_roofs(run, every_level=True)
            every_level = roofline_blocks.roofline_card(run, notation, shown, tall=True)
        strip = run_blocks.summary_strip(run, notation, against[0] if against else None)
        regions = {
            "top": web.present(strip, run_blocks.warnings(run)),
            "middle": web.present(web.row(kernels, near), run_blocks.findings_card(run, notation)),
            "compare": comparison_blocks(*against, notation) if against else [],
            "roofline": web.present(every_level),
        }
        name = run.name.encode(errors="replace").decode()
        return {"name": name, "heading": name, **{key: self.pool.pack(each) for key, each in regions.items()}}

    def section(self, section: Section) -> dict[str, Any]:
        packed = {name: self.pool.pack(getattr(section, name)) for name in ("above", "absent", "below")}
        variants = {choice: self.pool.pack(shown) for choice, shown in section.variants.items()}
        return {
            "title": section.title.encode(errors="replace").decode(),
            "key": section.key,
            "variants": variants,
            **packed,
        }

    def kernels(self, view: View, budget: int) -> dict[str, Any]:
        """The longest get panels, the next only their verdict and evidence, and the rest only their row."""
        start, kernels, with_panels = self.pool.size, {}, 0
        names = kernel_blocks.panel_names(view, self.blocks)
        evaluated: dict[int, list[PanelResult]] = {}
        for at, kernel in enumerate(view.kernels[: self.most_listed]):
            spent = self.pool.size - start
            if at and spent > budget:
                break
            has_panels = not at or (at < self.most_with_panels and spent < _PANELS_SHARE * budget)
            with_panels += has_panels
            if has_panels and at % _KERNELS_AT_ONCE == 0:
                evaluated = view.panels_of_each(view.kernels[at : at + _KERNELS_AT_ONCE], names, self.normalization)
            thinned = None if has_panels else f"To keep this file small, only the longest {with_panels} have panels."
            panels = evaluated.get(kernel.rank, []) if has_panels else []
            kernels[str(kernel.rank)] = self._kernel(kernel_blocks.view_of(view, kernel), names, panels, thinned)
        text = f"To keep it small, only the longest {len(kernels):,} have details. Write another report with -k RANK."
        return {
            "kernels": kernels,
            "options": kernel_blocks.kernel_options(view.kernels[: len(kernels)], self.notation),
            "absent": self.pool.pack([web.notice("This kernel is not in the report", text)]),
        }

    def _kernel(
        self, view: View, names: Sequence[str], results: list[PanelResult], thinned: str | None
    ) -> dict[str, Any]:
        run, (kernel,) = view.result(), view.kernels
        panels = {panel.id: kernel_blocks.panel_tables(panel, self.notation) for panel in results if has_data(panel)}
        if thinned:
            last = [web.notice("No panels", f"{thinned} Write another report with -k {kernel.rank}.")]
        else:
            chosen = view.subject.catalog.choose(names)
            last = kernel_blocks.panel_section(chosen, [each for each in chosen if each.id in panels])
        return {
            "verdict": self.pool.pack([kernel_blocks.verdict(kernel, run, self.notation, linked=True)]),
            "blocks": self.pool.pack([*kernel_blocks.evidence(run, self.notation), *last]),
            "panels": {name: self.pool.pack(tables) for name, tables in panels.items()},
        }
