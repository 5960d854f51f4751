"""Numbers written in any locale. `13.056` alone is ambiguous, so the style is decided once per file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

MISSING_WORDS = ("", "N/A", "n/a", "NA", "NaN", "nan", "-nan", "None", "NULL", "null", "#N/A", "-", "--")
_MISSING = frozenset(word.lower() for word in MISSING_WORDS) | {"inf", "-inf", "+inf"}
_SPACING = str.maketrans({" ": None, "\xa0": None, "\u202f": None, "'": None, "’": None, "−": "-"})
_THREE_AFTER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class NumberStyle:
    decimal_mark: str = "."

    @classmethod
    def detect(cls, cells: Iterable[str]) -> NumberStyle | None:
        """The style that most of the telling cells show; None where no cell tells."""
        styles = (cls("."), cls(","))
        votes = [0, 0]
        for cell in cells:
            if "." in cell or "," in cell:
                fits = [style.plain(cell) is not None for style in styles]
                if fits[0] != fits[1]:
                    votes[fits[1]] += 1
                    if abs(votes[0] - votes[1]) > 200:
                        break
        return styles[votes[1] > votes[0]] if any(votes) else None

    @staticmethod
    def is_ambiguous(cell: str) -> bool:
        return bool(_THREE_AFTER_MARK.fullmatch(cell))

    @staticmethod
    def is_missing(cell: str) -> bool:
        return cell.lower() in _MISSING

    def plain(self, cell: str) -> str | None:
        """The number as Python spells it, or None where the cell is not one in this style."""
        text = cell.translate(_SPACING)
        if not self._pattern.fullmatch(text):
            return None
        return text.replace(self._group_mark, "").replace(self.decimal_mark, ".")

    def number(self, cell: str) -> float | None:
        plain = self.plain(cell)
        return None if plain is None else float(plain)

    @property
    def _group_mark(self) -> str:
        return "," if self.decimal_mark == "." else "."

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        point, group = re.escape(self.decimal_mark), re.escape(self._group_mark)
        # Groups of two before the last are the Indian style.
        whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}}|\d+"
        return re.compile(rf"[-+]?(?:(?:{whole})(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d{{1,3}})?", re.ASCII)
