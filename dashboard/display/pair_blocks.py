"""Two kernels against each other on a web page."""

from collections.abc import Sequence

from kernelscope.result import Kernel, Pair, RunResult
from kernelscope.units import Notation

from . import blocks, kernel_blocks
from .blocks import Block
from .comparison import moved_grid, roof_shares_text, speedup_text, times_text
from .comparison_blocks import answer_block, basis_text


def pair_answer(pair: Pair, notation: Notation, *, is_match: bool) -> Block:
    title = f"{pair.verdict.capitalize()}: {times_text(pair, notation)}"
    if pair.speedup:
        title += f", speedup {speedup_text(pair.speedup)}"
    shares = roof_shares_text(pair, notation)
    sentences = [
        f"Of its roof: {shares}." if shares else None,
        f"{pair.reason[0].upper()}{pair.reason[1:].rstrip('.')}." if pair.reason else None,
        None if is_match else f"You picked these two; they need not do the same work. {basis_text([pair])}",
    ]
    return answer_block("pair", title, " ".join(filter(None, sentences)), pair.verdict)


def side_verdict(side: str, kernel: Kernel, run: RunResult, notation: Notation) -> Block:
    verdict = kernel_blocks.verdict(kernel, run, notation)
    return verdict | {"title": f"{side}: {verdict['title']}"}


def moved_card(pair: Pair, notation: Notation) -> Block | None:
    grid = moved_grid(pair, notation)
    return blocks.card(grid.title, blocks.table(grid, titled=False), name="moved") if pair.moved else None


def busy_cards(sides: Sequence[str], kernels: Sequence[Kernel], notation: Notation) -> list[Block | None]:
    """The units that both have come first and in one order, so that their bars stand level."""
    before, after = (kernel.busy for kernel in kernels)
    order = sorted(before | after, key=lambda u: (u not in before or u not in after, -(before | after)[u]))
    absent = blocks.notes(["No counter says how busy its units were."] if order else [])
    cards = (
        kernel_blocks.speed_of_light(kernel, notation, order=order) or blocks.card("Speed of light", absent)
        for kernel in kernels
    )
    return [card and card | {"aside": side, "name": ""} for side, card in zip(sides, cards, strict=True)]
