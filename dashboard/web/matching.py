"""Which kernels of two runs belong together, and which two the Compare page sets side by side."""

import weakref
from dataclasses import dataclass
from functools import cached_property

from kernelscope.analysis.comparison import common_grouping, compare_sides, without_ranks
from kernelscope.analysis.floors import Floors
from kernelscope.analysis.view import View
from kernelscope.result import GroupBy, Kernel, Pair, PairSummary

from ..display.blocks import Link
from ..display.kernel_blocks import view_of
from .library import Shown


@dataclass(frozen=True)
class Matching:
    """Holds no view, so that keeping it keeps no run open."""

    summary: PairSummary
    pairs: list[Pair]  # with the ranks of the regrouped views, where there are any
    regrouped_by: GroupBy | None

    @cached_property
    def pairs_of_runs(self) -> list[Pair]:
        """With the ranks of the runs as they are shown, or none where they were regrouped to be compared."""
        return without_ranks(self.pairs) if self.regrouped_by else self.pairs

    def link(self, pair: Pair) -> Link:
        """`sel` is a rank on every page, so it cannot name what was regrouped or what only the baseline has."""
        if self.regrouped_by or pair.new_rank is None:
            return {"bsel": pair_key(pair.base_rank, pair.new_rank)}
        return {"sel": pair.new_rank, "bsel": None}


@dataclass(frozen=True)
class Duel:
    """A kernel of each side. One is None where the other has no match and none was picked."""

    sides: tuple[View, View]
    before: Kernel | None
    after: Kernel | None

    @property
    def ranks(self) -> tuple[int | None, int | None]:
        return self.before.rank if self.before else None, self.after.rank if self.after else None

    def views(self) -> tuple[View, View] | None:
        if self.before is None or self.after is None:
            return None
        return view_of(self.sides[0], self.before), view_of(self.sides[1], self.after)


def pair_key(*ranks: int | None) -> str:
    """A value of `bsel`. Naming both ranks keeps it from pairing with a kernel that is chosen later."""
    return ":".join("" if rank is None else str(rank) for rank in ranks)


def identity(shown: Shown) -> weakref.ref[View]:
    """For a cache's key. Other files or filters give another view, and this does not keep it alive."""
    return weakref.ref(shown.view)


def matching_of(base: Shown, shown: Shown, floors: Floors) -> Matching:
    def match() -> Matching:
        by = common_grouping(base.view, shown.view)
        pairs, summary = compare_sides((_side(base, by), _side(shown, by)), floors, is_regrouped=bool(by))
        return Matching(summary, pairs, by)

    found: Matching = shown.kept.get(("matching", identity(base), floors), match)
    return found


def duel_of(base: Shown, shown: Shown, matching: Matching | None, chosen: Kernel, bsel: str) -> Duel:
    by, pairs = (matching.regrouped_by, matching.pairs) if matching else (None, [])
    sides = _side(base, by), _side(shown, by)
    first, colon, second = bsel.partition(":")
    before = ranked(sides[0].kernels, first)
    if by:
        after = ranked(sides[1].kernels, second)
        if colon and (before or after):
            return Duel(sides, before, after)
        longest = next((pair for pair in pairs if pair.speedup), pairs[0])
        return Duel(sides, ranked(sides[0].kernels, longest.base_rank), ranked(sides[1].kernels, longest.new_rank))
    if before and colon and not second and matching:
        return Duel(sides, before, None)
    if before is None or (colon and second != str(chosen.rank)):
        before = ranked(sides[0].kernels, next((p.base_rank for p in pairs if p.new_rank == chosen.rank), None))
    return Duel(sides, before, chosen)


def ranked(kernels: list[Kernel], rank: str | int | None) -> Kernel | None:
    wanted = str(rank)
    return next((kernel for kernel in kernels if str(kernel.rank) == wanted), None)


def _side(shown: Shown, by: GroupBy | None) -> View:
    view: View = shown.kept.get(("regrouped", by), lambda: shown.view.regrouped(by)) if by else shown.view
    return view
