"""One kernel on a web page: the verdict, the evidence, then its panels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kernelscope.analysis.view import ALL_PANELS, View
from kernelscope.metrics.catalog import Panel
from kernelscope.result import Kernel, PanelResult, RunResult
from kernelscope.units import Notation

from . import blocks
from .blocks import Block
from .grid import Grid
from .kernel import busiest, kernel_facts, verdict_text
from .panels import collect_hint, no_data_note, table_grid
from .roofline_blocks import no_roofline, roofline_card, usual_roofs
from .run_blocks import finding_list

MOST_ROWS = 500


def view_of(view: View, kernel: Kernel) -> View:
    return view.with_selection(replace(view.selection, kernels=(str(kernel.rank),), exclude=()))


def kernel_options(kernels: Iterable[Kernel], notation: Notation) -> list[tuple[str, str]]:
    return [(str(k.rank), f"#{k.rank} {k.short_name[:80]} · {notation.text(k.total_ns, 'ns')}") for k in kernels]


def verdict(kernel: Kernel, run: RunResult, notation: Notation, *, linked: bool = False) -> Block:
    return {
        "type": "verdict",
        "title": f"#{kernel.rank} {kernel.short_name}",
        "name": kernel.name,
        "tone": kernel.bound if kernel.status == "ok" else kernel.status,
        "text": verdict_text(kernel, run, notation),
        "link": {"page": "kernel", "sel": kernel.rank} if linked else None,
    }


def speed_of_light(kernel: Kernel, notation: Notation) -> Block | None:
    limiter = kernel.limiter.unit if kernel.limiter else None
    bars = [
        {"label": unit, "pct": pct, "text": notation.text(pct, "%"), "tone": kernel.bound if unit == limiter else None}
        for unit, pct in busiest(kernel)
    ]
    aside = f"how busy #{kernel.rank} keeps each unit"
    return blocks.card("Speed of light", {"type": "bars", "bars": bars} if bars else None, aside=aside, name="busy")


def facts_card(kernel: Kernel, run: RunResult, notation: Notation, notes: Sequence[str] = ()) -> Block | None:
    facts = [fact for fact in kernel_facts(kernel, run, notation) if fact[0] != "Busy"]  # which has its own bars
    if kernel.name not in kernel.short_name:
        facts.append(("Full name", kernel.name[:2000]))
    listed = {"type": "facts", "facts": facts} if facts else None
    return blocks.card("Facts", listed, blocks.notes(notes), aside=f"of #{kernel.rank}")


def evidence(run: RunResult, notation: Notation) -> list[Block]:
    """`run` is the result for one kernel alone."""
    (kernel,) = run.kernels
    roofline = roofline_card(run, notation, usual_roofs(run, every_level=True))
    found = finding_list([(kernel, finding) for finding in kernel.findings], notation, named=False)
    measured = facts_card(kernel, run, notation, [] if roofline else [no_roofline(run)])
    busy = speed_of_light(kernel, notation)
    return blocks.present(
        verdict(kernel, run, notation),
        blocks.card("Findings", found, aside="by time at stake"),
        blocks.row(blocks.stack(busy, measured), roofline) if roofline else blocks.row(busy, measured),
    )


def panel_names(view: View, wanted: Sequence[str] = ALL_PANELS) -> list[str]:
    """The panels asked for, and the metrics that these kernels' findings point to."""
    names = [panel.id for panel in view.subject.catalog.panels] if tuple(wanted) == ALL_PANELS else wanted
    return [*names, *dict.fromkeys(each.metric for kernel in view.kernels for each in kernel.findings if each.metric)]


def panel_list(panels: Sequence[Panel], opened: Sequence[str] = ()) -> Block:
    """Headings and words to search; the page asks for a panel's tables when it is opened."""
    peaks = (panel.id for panel in panels if any(table.spec.chart == "peak" for table in panel.tables))
    opened = opened or [next(peaks, "")]
    items = [
        {
            "id": panel.id,
            "number": panel.number,
            "title": panel.title,
            "about": panel.about,
            "open": panel.id in opened,
            "words": "\n".join(_words(panel)).lower(),
        }
        for panel in panels
    ]
    return {"type": "panels", "items": items}


def panel_section(panels: Sequence[Panel], shown: Sequence[Panel], opened: Sequence[str] = ()) -> list[Block]:
    """The panels that have data, and one line for those whose counters were not collected."""
    ids = {panel.id for panel in shown}
    absent = (panel for panel in panels if panel.id not in ids)
    empty = [panel for panel in absent if any(table.metrics and not table.spec.source for table in panel.tables)]
    return blocks.present(panel_list(shown, opened), blocks.notes([no_data_note(empty)] if empty else []))


def _words(panel: Panel) -> Iterable[str]:
    for table in panel.tables:
        yield table.spec.title
        yield from (word for metric in table.metrics for word in (metric.label, metric.id))


def panel_tables(panel: PanelResult, notation: Notation) -> list[Block]:
    hint = blocks.notes(filter(None, [collect_hint(panel)]))
    return blocks.present(*tables(table_grid(table, notation) for table in panel.tables), hint)


def tables(grids: Iterable[Grid]) -> list[Block]:
    drawn = []
    for grid in grids:
        if len(grid.rows) > MOST_ROWS:
            note = f"The first {MOST_ROWS} of {len(grid.rows):,} rows."
            drawn.append(blocks.table(Grid(grid.title, grid.headings, grid.rows[:MOST_ROWS], [note, *grid.notes])))
        else:
            drawn.append(blocks.table(grid))
    return drawn
