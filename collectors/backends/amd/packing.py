"""Packs hardware counters into the fewest passes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from kernelscope.readers.amd.accumulators import DENOMINATORS, is_level

# How many counters each block of gfx906 to gfx950 reads at once.
LIMITS = {"SQ": 8, "TA": 2, "TD": 2, "TCP": 4, "TCC": 4, "CPC": 2, "CPF": 2, "SPI": 6, "GRBM": 2, "GDS": 4}
ACCUM = "_ACCUM"


def event_of(counter: str) -> str:
    """What the hardware counts. A sum and the channels are views of one event, and share its slot."""
    return re.sub(r"(_sum|_avr|_min|_max|\[\w+\])$", "", counter)


def block_of(event: str) -> str:
    block = event.partition("_")[0]
    return "SQ" if block == "SQC" else block


def pack(events: Sequence[str], together: Iterable[Sequence[str]] = ()) -> list[list[str]]:
    """There are as many passes as the fullest block needs, or as there are SQ levels, of which a pass takes one.

    Each group in `together`, the most important first, shares a pass where there is still room for that.
    """
    levels = [event for event in events if is_level(event.removesuffix(ACCUM))]
    count = max([len(levels), *(-(-used // LIMITS[block]) for block, used in _slots(events).items())])
    passes: list[list[str]] = [[] for _ in range(count)]
    for level, members in zip(levels, passes, strict=False):
        members += [level, *([DENOMINATORS[level]] if DENOMINATORS.get(level) in events else [])]
    # All that is left takes one slot, so no choice made here can cost a pass.
    for group in (*together, *([event] for event in events)):
        _place([event for event in dict.fromkeys(group) if event in events], passes)
    return passes


def _place(group: Sequence[str], passes: list[list[str]]) -> None:
    homes = [members for members in passes if any(event in members for event in group)]
    if len(homes) > 1:
        return
    for members in homes or passes:
        new = [event for event in group if event not in members]
        if all(used <= LIMITS[block] for block, used in _slots([*members, *new]).items()):
            members += new
            return


def _slots(events: Iterable[str]) -> Counter[str]:
    slots: Counter[str] = Counter()
    for event in events:
        slots[block_of(event)] += 2 if event.endswith(ACCUM) else 1  # the level, and its accumulator
    return slots
