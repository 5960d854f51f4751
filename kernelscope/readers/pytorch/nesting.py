"""Which operator encloses which, and which encloses a launch call."""

import numpy as np

from ...model.columns import Floats, Ints, Mask
from .events import Spans

_ROUNDING_NS = 2  # a timestamp of 13 digits and 3 decimals is at the limit of a double


class Nesting:
    """Operators are known by their row in the file's order; -1 is none."""

    def __init__(self, operators: Spans, origin_us: float) -> None:
        self.start, self.end = operators.interval_ns(origin_us)
        self._thread = operators.thread
        self._order = np.lexsort((-self.end, self.start, self._thread))
        self.parent = np.full(len(operators), -1)
        for rows in np.split(self._order, np.flatnonzero(np.diff(self._thread[self._order])) + 1):
            self.parent[rows] = np.append(rows, -1)[_parents(self.start[rows].tolist(), self.end[rows].tolist())]

    def innermost(self, thread: Ints, start: Floats, end: Floats) -> Ints:
        """The innermost operator on the same thread that contains each interval."""
        found = np.full(len(thread), -1)
        sorted_threads = self._thread[self._order]
        for each in np.flatnonzero(np.bincount(thread)):
            first, last = np.searchsorted(sorted_threads, [each, each + 1])
            rows, asked = self._order[first:last], thread == each
            found[asked] = np.append(rows, -1)[np.searchsorted(self.start[rows], start[asked], side="right") - 1]
        pending = np.flatnonzero(found >= 0)
        while len(pending := pending[self.end[found[pending]] + _ROUNDING_NS < end[pending]]):
            found[pending] = self.parent[found[pending]]
            pending = pending[found[pending] >= 0]
        return found

    def enclosing(self, marked: Mask) -> Mask:
        """The operators that have a marked one inside them."""
        found = np.zeros(len(marked), bool)
        rows = np.flatnonzero(marked)
        while len(rows):
            rows = self.parent[rows]
            rows = rows[rows >= 0]
            rows = rows[~found[rows]]
            found[rows] = True
        return found

    def nearest(self, marked: Mask, rows: Ints) -> Ints:
        """Each of these operators if it is marked, else the closest marked one around it."""
        found = rows.copy()
        pending = np.flatnonzero(found >= 0)
        while len(pending := pending[~marked[found[pending]]]):
            found[pending] = self.parent[found[pending]]
            pending = pending[found[pending] >= 0]
        return found

    def inside(self, marked: Mask) -> Mask:
        """The operators that have a marked one around them."""
        return self.nearest(marked, self.parent) >= 0


def _parents(starts: list[float], ends: list[float]) -> Ints:
    """One sweep over a thread's operators, sorted by start and then longest first."""
    parents = []
    open_rows: list[int] = []
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        while open_rows and (ends[open_rows[-1]] + _ROUNDING_NS < end or ends[open_rows[-1]] < start):
            open_rows.pop()
        parents.append(open_rows[-1] if open_rows else -1)
        open_rows.append(row)
    return np.array(parents, np.int64)
