"""Two ways to put headings, sentences and tables on a page: for a terminal, and as Markdown."""

import re
import textwrap
from collections.abc import Sequence
from typing import Protocol

import tabulate

from ..display.grid import Cell, Grid
from .console import printable

tabulate.MIN_PADDING = 0  # or every heading takes two columns more than it needs
_GAP = 2
_NARROWEST = 28
# A bound keeps its hue in the terminal, the dashboard and the report.
_STYLES = {
    "bold": "1",
    "faint": "2",
    "compute": "38;5;208",
    "memory": "38;5;32",
    "latency": "38;5;175",
    "communication": "38;5;36",
    "faster": "38;5;36",
    "slower": "1;38;5;166",
    "failed": "1;38;5;166",
    "missing": "38;5;166",
}


class Pen(Protocol):
    def heading(self, *parts: str) -> str: ...

    def text(self, text: str, tone: str | None = None) -> str: ...

    def facts(self, facts: Sequence[tuple[str, str]]) -> str: ...

    def names(self, names: Sequence[tuple[str, str]]) -> str: ...

    def grid(self, grid: Grid) -> str: ...


def shorten(text: str, width: int) -> str:
    """Cut the middle, since names tend to differ at their ends."""
    if len(text) <= width:
        return text
    tail = (width - 1) // 3
    return f"{text[: width - 1 - tail]}…{text[len(text) - tail :]}"


class TerminalPen:
    def __init__(self, width: int, colour: bool) -> None:
        self.width = width
        self.colour = colour

    def heading(self, *parts: str) -> str:
        return self._joined([shorten(part, self.width) for part in parts], "bold")

    def next_steps(self, steps: Sequence[str]) -> str:
        """A command is never broken or cut, so that it can be copied."""
        return self._joined([f"Next: {steps[0]}", *steps[1:]], "faint")

    def text(self, text: str, tone: str | None = None) -> str:
        return "\n".join(self._styled(line, tone) for line in self._wrap(text, 0))

    def facts(self, facts: Sequence[tuple[str, str]]) -> str:
        indent = max(len(label) for label, _ in facts) + _GAP
        return "\n".join(
            self._styled(label.ljust(indent), "faint") + f"\n{' ' * indent}".join(self._wrap(text, indent))
            for label, text in facts
        )

    def names(self, names: Sequence[tuple[str, str]]) -> str:
        """Like `facts`, but never wrapped, so that they can be searched and copied."""
        return "\n".join(f"{self._styled(label, 'faint')}  {printable(name)}" for label, name in names)

    def grid(self, grid: Grid) -> str:
        lines = [self.heading(grid.title)] if grid.title else []
        if grid.rows:
            widths = self._fit(grid)
            table = tabulate.tabulate(
                [[self._cell(row[at], width) for at, width in widths.items()] for row in grid.rows],
                [self._cell(Cell(grid.headings[at].label, tone="faint"), width) for at, width in widths.items()],
                tablefmt="plain",
                colalign=["right" if grid.headings[at].numeric else "left" for at in widths],
                disable_numparse=True,
            )
            lines += [line.rstrip() for line in table.splitlines()]
        return "\n".join([*lines, *(self.text(note, "faint") for note in grid.notes)])

    def _joined(self, parts: Sequence[str], tone: str) -> str:
        lines: list[str] = []
        for part in map(printable, parts):
            if lines and len(lines[-1]) + len(part) + 3 <= self.width:
                lines[-1] += f" · {part}"
            else:
                lines.append(part)
        return "\n".join(self._styled(line, tone) for line in lines)

    def _fit(self, grid: Grid) -> dict[int, int]:
        """Drop optional columns until the rest fit, then shorten text columns, widest first."""
        headings = grid.headings
        widths = {
            at: max(len(each.label), *(len(row[at].text) for row in grid.rows)) for at, each in enumerate(headings)
        }

        def excess(floor: int) -> int:
            needed = (min(width, floor) if headings[at].elastic else width for at, width in widths.items())
            return sum(needed) + _GAP * (len(widths) - 1) - self.width

        while excess(max(_NARROWEST, self.width // 3)) > 0 and (worst := max(headings[at].priority for at in widths)):
            widths.pop(max(at for at in widths if headings[at].priority == worst))
        longest = next((limit for limit in range(self.width, 8, -1) if excess(limit) <= 0), 8)
        return {at: min(width, longest) if headings[at].elastic else width for at, width in widths.items()}

    def _cell(self, cell: Cell, width: int) -> str:
        return self._styled(shorten(printable(cell.text), width), cell.tone)

    def _wrap(self, text: str, indent: int) -> list[str]:
        return textwrap.wrap(printable(text), self.width - indent, break_on_hyphens=False)

    def _styled(self, text: str, tone: str | None) -> str:
        return f"\x1b[{_STYLES[tone]}m{text}\x1b[0m" if self.colour and tone in _STYLES else text


class MarkdownPen:
    def heading(self, *parts: str) -> str:
        return f"### {self.text(' · '.join(parts))}"

    def text(self, text: str, tone: str | None = None) -> str:
        marked = re.sub(r"([\\`*_\[\]|~$#])", r"\\\1", printable(text))
        return marked.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "&#64;")

    def facts(self, facts: Sequence[tuple[str, str]]) -> str:
        return "\n".join(f"- {self._label(label)}{self.text(text)}" for label, text in facts)

    def _label(self, label: str) -> str:
        return f"**{self.text(label)}** " if label.strip("- ") else ""

    def names(self, names: Sequence[tuple[str, str]]) -> str:
        return self.facts(names)

    def grid(self, grid: Grid) -> str:
        parts = [f"**{self.text(grid.title)}**"] if grid.title else []
        if grid.rows:
            rows = [[self.text(cell.text) for cell in row] for row in grid.rows]
            alignment = ["right" if heading.numeric else "left" for heading in grid.headings]
            labels = [self.text(heading.label) for heading in grid.headings]
            parts.append(tabulate.tabulate(rows, labels, tablefmt="pipe", colalign=alignment, disable_numparse=True))
        return "\n\n".join([*parts, *map(self.text, grid.notes)])
