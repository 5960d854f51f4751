"""Names the accumulators. `SQ_ACCUM_PREV_HIRES` integrates the counter before it, so it differs in every pass."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...model import Columns
from ..passes import Pass

UNNAMED = "SQ_ACCUM_PREV_HIRES"
# A latency is an accumulator over a count of instructions, and is exact only when both come from one pass.
DENOMINATORS = {
    "SQ_IFETCH_LEVEL_ACCUM": "SQ_IFETCH",
    "SQ_INST_LEVEL_LDS_ACCUM": "SQ_INSTS_LDS",
    "SQ_INST_LEVEL_SMEM_ACCUM": "SQ_INSTS_SMEM",
    "SQ_INST_LEVEL_VMEM_ACCUM": "SQ_INSTS_VMEM",
}
_LEVEL = re.compile(r"SQC?_(?:\w+_)?LEVEL(?:_\w+)?(?<!_ACCUM)")


def with_named_accumulator(one_pass: Pass) -> Pass:
    """In a single pass, name the accumulator after its counter and set that pass's denominator aside."""
    sources = dict(one_pass.launches.columns.sources)
    if UNNAMED in sources and (level := _accumulated(list(sources), one_pass.name)):
        sources[f"{level}_ACCUM"] = sources[UNNAMED]
    for accumulator, denominator in DENOMINATORS.items():
        if accumulator in sources and denominator in sources:
            sources[f"{denominator}.accum_pass"] = sources[denominator]
    return without_unnamed(replace(one_pass, launches=replace(one_pass.launches, columns=Columns(sources))))


def without_unnamed(source: Pass) -> Pass:
    kept = {
        name: each for name, each in source.launches.columns.sources.items() if not name.startswith("SQ_ACCUM_PREV")
    }
    return replace(source, launches=replace(source.launches, columns=Columns(kept)))


def is_level(counter: str) -> bool:
    """Whether a counter is the depth of a queue in the sequencer, which an accumulator integrates."""
    return bool(_LEVEL.fullmatch(counter))


def is_needed_from_its_pass(counter: str) -> bool:
    """Whether a pass's own copy of a counter matters even though another pass has it too."""
    return counter == UNNAMED or counter in DENOMINATORS.values() or is_level(counter)


def _accumulated(counters: Sequence[str], file_name: str) -> str | None:
    levels = list(filter(_LEVEL.fullmatch, counters))
    if len(levels) == 1:
        return levels[0]
    stem = file_name.partition(".")[0]
    return stem if _LEVEL.fullmatch(stem) else None
