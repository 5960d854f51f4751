"""Answers a query with a page, a panel or a file. Knows nothing of Dash, and keeps nothing about a visitor."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from kernelscope.analysis.floors import Floors
from kernelscope.analysis.view import ALL_PANELS, analyze
from kernelscope.errors import InputError, KernelscopeError, SelectionError
from kernelscope.export import sheet
from kernelscope.history.store import Store
from kernelscope.units import Notation

from .. import exports
from ..display import blocks, kernel_blocks
from ..display.blocks import Block
from ..display.comparison import side_by_side
from ..report import render_report
from .filters import filter_bar
from .history_page import HistoryPage
from .library import Library
from .pages import PAGES, Content, Request
from .query import FILTER_KEYS, Query, parts
from .runs_page import RunsPage

# The table that each page's CSV holds.
_SHEETS = {"overview": "kernels", "kernel": "metrics", "roofline": "roofline", "compare": "comparison"}
MOST_FURTHER_RUNS = 4
_SOON_MS, _LATER_MS = 200, 4000


class Site:
    def __init__(self, library: Library, notation: Notation, floors: Floors, history: Store | None = None) -> None:
        self.library, self.notation, self.floors = library, notation, floors
        self._runs_page = RunsPage(library, notation)
        self._history_page = HistoryPage(history, notation, floors)

    def page(self, query: Query) -> dict[str, Any]:
        query = self._completed(query)
        if query.page == "runs":
            listing, is_partial = self._runs_page.blocks()
            return _answer(query, Content(listing), title="Runs", refresh_ms=_SOON_MS if is_partial else _LATER_MS)
        if query.page == "history":
            content, filters = self._history_page.content(query)
            offered = [("Times as CSV", "csv"), ("Times as JSON", "json")] if content.rest else []
            return _answer(query, content, title="History", filters=filters, exports=offered)
        run = None
        with suppress(KernelscopeError):  # reported below
            run = self.library.open(query.run).run
        shared = {"title": query.run, "filters": filter_bar(query, self.library.entries(), run)}
        try:
            with self._request(query) as request:
                content = PAGES[query.page](request)
                selected = request.kernel.rank
                return _answer(query, content, **shared, run=query.run, selected=selected, exports=_exports(query))
        except KernelscopeError as fault:
            return _answer(query, Content([_explained(fault, query)]), **shared)

    def panel(self, query: Query, name: str) -> list[Block]:
        try:
            with self._request(self._completed(query)) as request:
                view = request.kernel_view
                if query.page == "compare" and (against := request.comparison()):
                    sides = [
                        each.result([name], query.normalization) for each in (request.counterpart(against[1]), view)
                    ]
                    sides[0].name, sides[1].name = "Baseline", "This run"
                    return kernel_blocks.tables(side_by_side(sides, self.notation))
                names = kernel_blocks.panel_names(view, () if name == "other" else [name])
                panels = (panel for panel in view.panels(names, query.normalization) if panel.id == name)
                return [table for panel in panels for table in kernel_blocks.panel_tables(panel, self.notation)]
        except KernelscopeError as fault:
            return blocks.present(blocks.notes([str(fault)]))

    def export(self, query: Query, kind: str) -> str:
        """`kind` is csv, json or html. The Kernel page gives its kernel with every metric."""
        query = self._completed(query)
        if query.page == "history":
            return str(exports.sheet_as(kind, self._history_page.sheet(query), "history"))
        with self._request(query) as request:
            is_kernel = query.page == "kernel"
            views = [request.kernel_view if is_kernel else request.shown.view]
            if request.base and not is_kernel:
                views.insert(0, request.base.view)
            pairing = [(0, 1)] if len(views) > 1 else []
            if kind == "html":
                return render_report(
                    views,
                    ALL_PANELS,
                    query.normalization,
                    self.notation,
                    compare=pairing,
                    floors=self.floors,
                    history=self._history_page.store,
                )
            panels = ALL_PANELS if is_kernel else ()
            result = analyze(views, panels, query.normalization, compare=pairing, floors=self.floors)
        return exports.to_json(result) if kind == "json" else exports.to_csv(sheet(result, _sheet(query)))

    def _completed(self, query: Query) -> Query:
        names = list(self.library.entries())
        usual = "overview" if query.run or len(names) == 1 else "runs" if self.library.roots else "history"
        page = query.page if query.page in (*PAGES, "runs", "history") else usual
        return replace(query, page=page, run=query.run or next(iter(names), ""))

    @contextmanager
    def _request(self, query: Query) -> Iterator[Request]:
        further = parts(query.also)[:MOST_FURTHER_RUNS] if query.page in ("roofline", "sweeps") else ()
        with self.library.showing([query.run, *filter(None, [query.base]), *further], query) as (shown, *others):
            base = others.pop(0) if query.base else None
            yield Request(query, shown, base, self.notation, self.floors, others, list(self.library.entries()))


def _answer(query: Query, content: Content, **more: Any) -> dict[str, Any]:
    return {"name": query.page, "filters": [], "exports": [], "selected": None, **vars(content), **more}


def _sheet(query: Query) -> str:
    return "kernels" if query.page == "compare" and not query.base else _SHEETS.get(query.page, "kernels")


def _exports(query: Query) -> list[tuple[str, str]]:
    return [(f"{_sheet(query).capitalize()} as CSV", "csv"), ("This view as JSON", "json"), ("Offline report", "html")]


def _explained(fault: KernelscopeError, query: Query) -> Block:
    drop = [("Drop the baseline", {"base": None})] if query.base else []
    if isinstance(fault, SelectionError):
        cleared = dict.fromkeys((*FILTER_KEYS.values(), "by", "sel", "bsel"))
        return blocks.notice("Nothing matches the filters", str(fault), ("Clear the filters", cleared), *drop)
    title = "This run cannot be opened" if isinstance(fault, InputError) else "This run cannot be analysed"
    return blocks.notice(title, str(fault), ("See all runs", {"page": "runs", "run": None}), *drop, is_error=True)
