"""Which operator encloses which, and which encloses a launch call."""

from array import array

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
        for rows in _by_thread(self._order, self._thread):
            self.parent[rows] = np.append(rows, -1)[_parents(self.start[rows], self.end[rows])]

    def innermost(self, thread: Ints, start: Floats, end: Floats) -> Ints:
        """The innermost operator on the same thread that contains each interval."""
        found = np.full(len(thread), -1)
        sorted_threads = self._thread[self._order]
        for asked in _by_thread(np.argsort(thread, kind="stable"), thread):
            first, last = np.searchsorted(sorted_threads, [thread[asked[0]], thread[asked[0]] + 1])
            rows = self._order[first:last]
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
        # Each round doubles the distance climbed, so that deep nesting costs few of them.
        found = np.append(np.where(marked, np.arange(len(marked)), self.parent), -1)
        while not np.array_equal(further := found[found], found):
            found = further
        return found[rows]

    def inside(self, marked: Mask) -> Mask:
        """The operators that have a marked one around them."""
        return self.nearest(marked, self.parent) >= 0


def _by_thread(order: Ints, thread: Ints) -> list[Ints]:
    """Split rows that are sorted by thread."""
    return np.split(order, np.flatnonzero(np.diff(thread[order])) + 1) if len(order) else []


def _parents(starts: Floats, ends: Floats) -> Ints:
    """One sweep over a thread's operators, sorted by start and then longest first."""
    parents = array("q")
    around, until = -1, np.inf
    further_out: list[tuple[int, float]] = []
    for row, (start, end) in enumerate(zip(starts.data, ends.data, strict=True)):
        while until < start or until + _ROUNDING_NS < end:
            around, until = further_out.pop()
        parents.append(around)
        further_out.append((around, until))
        around, until = row, end
    return np.asarray(parents)
