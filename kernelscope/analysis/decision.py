"""Decides whether a change in time is real."""

import math
from collections.abc import Sequence
from statistics import median
from typing import Literal, NamedTuple

import numpy as np

from ..errors import counted
from ..result import Verdict

_SIGNIFICANCE = 0.05
_FEWEST_ROUNDS = 5  # with fewer, no outcome of the test is significant


class Decision(NamedTuple):
    verdict: Verdict
    speedup: float
    judged_by: Literal["rounds", "threshold"]
    reason: str | None = None


def by_threshold(base_ns: float, new_ns: float, threshold_pct: float) -> Verdict:
    limit = 1 + threshold_pct / 100
    return "slower" if new_ns > base_ns * limit else "faster" if base_ns > new_ns * limit else "same"


def by_rounds(base: Sequence[Sequence[float]], new: Sequence[Sequence[float]], threshold_pct: float) -> Decision:
    """Each side has positive samples for each round. Without paired rounds, the threshold alone decides.

    Samples of one process understate the noise, so the unit of evidence is a round's ratio of medians.
    """
    before, after = [median(samples) for samples in base], [median(samples) for samples in new]
    if len(before) != len(after) or len(before) == 1:
        base_ns, new_ns = median(before), median(after)
        return Decision(by_threshold(base_ns, new_ns, threshold_pct), base_ns / new_ns, "threshold")
    ratios = [new_ns / base_ns for base_ns, new_ns in zip(before, after, strict=True)]
    ratio = median(ratios)
    verdict = by_threshold(1, ratio, threshold_pct)
    sign = 1 if verdict == "slower" else -1
    if verdict == "same" or signed_rank_p([sign * math.log(each) for each in ratios]) < _SIGNIFICANCE:
        return Decision(verdict, 1 / ratio, "rounds")
    doubt = "are too few to tell" if len(ratios) < _FEWEST_ROUNDS else "disagree"
    reason = f"seems {verdict}, but {counted(len(ratios), 'round')} {doubt}; add rounds"
    return Decision("inconclusive", 1 / ratio, "rounds", reason)


def signed_rank_p(differences: Sequence[float]) -> float:
    """Wilcoxon's exact one-sided test: the chance of so positive a sum of ranks, were the signs random."""
    values = np.array([each for each in differences if each])
    sizes = np.sort(np.abs(values))
    # Twice the mean rank, which is whole for ties too.
    ranks = np.searchsorted(sizes, np.abs(values), "left") + np.searchsorted(sizes, np.abs(values), "right") + 1
    chances = np.zeros(ranks.sum() + 1)
    chances[0] = 1
    for rank in ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return float(chances[ranks[values > 0].sum() :].sum())
