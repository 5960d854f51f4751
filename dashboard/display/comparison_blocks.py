"""Two runs against each other on a web page."""

from collections import Counter
from collections.abc import Sequence

from kernelscope.errors import counted
from kernelscope.result import Pair, PairSummary
from kernelscope.units import Notation

from . import blocks
from .blocks import Block, Link
from .comparison import comparison_grid, speedup_text

MOST_PAIRS = 300


def comparison_blocks(summary: PairSummary, pairs: Sequence[Pair], notation: Notation) -> list[Block]:
    tiles = [
        blocks.tile("Speedup", speedup_text(summary.geomean), f"geometric mean of {counted(summary.matched, 'match')}"),
        blocks.tile("Worst speedup", speedup_text(summary.worst), "below 1× is slower"),
        blocks.share_tile("Verdicts", Counter(pair.verdict for pair in pairs)),
    ]
    shown = [pair for at, pair in enumerate(pairs) if at < MOST_PAIRS or pair.verdict in ("failed", "slower")]
    shown = shown[: 5 * MOST_PAIRS]
    grid = comparison_grid(summary, shown, notation)
    if len(shown) < len(pairs):
        grid.notes.append(f"{len(shown):,} of {len(pairs):,} are listed: the longest, then the slower and the failed.")
    links: list[Link | None] = [None if p.new_rank is None else {"sel": p.new_rank, "bsel": None} for p in shown]
    listing = blocks.table(grid, links, filtered=True, titled=False)
    return blocks.present({"type": "tiles", "tiles": tiles}, blocks.card(grid.title, listing, name="comparison"))
