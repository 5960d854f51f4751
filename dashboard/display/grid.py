"""A table ready to draw."""

from collections.abc import Sequence

from msgspec import Struct


class Heading(Struct):
    label: str
    numeric: bool = False
    priority: int = 0  # where space is short, the highest number goes first; 0 always stays
    elastic: bool = False  # its text may be shortened
    hint: str | None = None


class Cell(Struct, omit_defaults=True):
    text: str
    value: float | None = None  # to sort by
    tone: str | None = None  # a bound or a comparison's verdict, which keeps its colour everywhere
    bar: float | None = None  # percent
    hint: str | None = None
    metric: str | None = None  # the id of the metric that it names


class Grid(Struct):
    title: str
    headings: list[Heading]
    rows: list[list[Cell]]
    notes: list[str] = []

    def without_blank_columns(self, blank: str) -> "Grid":
        """Drop the optional columns in which nothing is known."""
        kept = [
            at
            for at, heading in enumerate(self.headings)
            if not heading.priority or any(row[at].text not in ("", blank) for row in self.rows)
        ]
        return self.with_columns(kept)

    def with_columns(self, kept: Sequence[int]) -> "Grid":
        rows = [[row[at] for at in kept] for row in self.rows]
        return Grid(self.title, [self.headings[at] for at in kept], rows, self.notes)
