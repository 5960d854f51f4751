"""Lays out a result as text: the verdict first, the evidence second, panels on request."""

from collections.abc import Iterator
from dataclasses import dataclass

from kernelscope.result import Kernel, Result, RunResult
from kernelscope.units import Notation

from ..display import comparison, summary
from ..display.kernel import kernel_facts, verdict_text
from ..display.panels import table_grid
from .pens import Pen, shorten

_KERNELS_ON_A_SCREEN = 15
_FINDINGS_ON_A_SCREEN = 4
_LONGEST_NAME = 300


@dataclass(frozen=True)
class Page:
    pen: Pen
    notation: Notation
    top: int | None = None

    def render(self, result: Result) -> str:
        blocks = self._comparison(result) if result.summary else self._runs(result)
        return "\n\n".join(filter(None, blocks)) + "\n"

    def _runs(self, result: Result) -> Iterator[str]:
        for run in result.runs:
            yield self._headline(run)
            if len(run.kernels) == 1:
                yield self._kernel(run.kernels[0], run)
            else:
                most = self.top or (_KERNELS_ON_A_SCREEN if len(result.runs) == 1 else 5)
                yield self.pen.grid(summary.kernel_grid(run, self.notation, most))
            yield self._findings(run)
            for table in (table for panel in run.panels for table in panel.tables):
                yield self.pen.grid(table_grid(table, self.notation))

    def _headline(self, run: RunResult) -> str:
        outlook = summary.outlook(run, self.notation) if len(run.kernels) > 1 else None
        return "\n".join(
            [self.pen.heading(*summary.headline(run, self.notation)), *map(self.pen.text, filter(None, [outlook]))]
        )

    def _kernel(self, kernel: Kernel, run: RunResult) -> str:
        is_shortened = kernel.name not in kernel.short_name
        facts = [
            ("Verdict", verdict_text(kernel, run, self.notation)),
            *kernel_facts(kernel, run, self.notation),
            *([("Full name", shorten(kernel.name, _LONGEST_NAME))] if is_shortened else []),
        ]
        return f"{self.pen.heading(f'#{kernel.rank} {kernel.short_name}')}\n{self.pen.facts(facts)}"

    def _findings(self, run: RunResult) -> str:
        found = summary.ranked_findings(run)
        shown = found if len(run.kernels) == 1 else found[:_FINDINGS_ON_A_SCREEN]
        lines = [
            (f"#{kernel.rank}", finding.text + (f" (explain {finding.metric})" if finding.metric else ""))
            for kernel, finding in shown
        ]
        more = f" ({len(shown)} of {len(found):,})" if len(shown) < len(found) else ""
        return f"{self.pen.heading(f'Findings, by time at stake{more}')}\n{self.pen.facts(lines)}" if lines else ""

    def _comparison(self, result: Result) -> Iterator[str]:
        yield "\n".join(self.pen.heading(*summary.headline(run, self.notation)) for run in result.runs)
        for totals, pairs in comparison.comparisons(result):
            yield self.pen.text(comparison.comparison_text(totals, pairs), "bold")
            yield self.pen.grid(
                comparison.comparison_grid(totals, pairs, self.notation, self.top or _KERNELS_ON_A_SCREEN)
            )
        for run in result.runs:
            for table in (table for panel in run.panels for table in panel.tables if table.listing):
                grid = table_grid(table, self.notation)
                grid.title += f" of {run.name}"
                yield self.pen.grid(grid)
        yield from map(self.pen.grid, comparison.side_by_side(result.runs, self.notation))
