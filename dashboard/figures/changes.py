"""The changes that matter: a bar for each, from no change to its speedup."""

import math
from collections.abc import Mapping, Sequence

from kernelscope.result import Pair

from .names import abridged
from .style import LINE, VERDICT_COLOURS, Figure, axis, figure, plain

_LEAST_ROWS = 4  # so that two bars do not fill the chart


def changes_figure(
    pairs: Sequence[Pair], texts: Sequence[str], hovers: Sequence[Sequence[str]], links: Sequence[Mapping[str, object]]
) -> Figure:
    """On a scale of ratios, so that half and double the speed are as long as each other."""
    lengths = [round(math.log2(pair.speedup or 1), 4) for pair in pairs]
    low, high = min(0, *lengths), max(0, *lengths)
    room = 0.7 * max(high - low, 0.1)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": lengths,
        "y": list(range(len(pairs))),
        "width": 0.62,
        "text": list(texts),
        "textposition": "outside",
        "cliponaxis": False,
        "customdata": [dict(link) for link in links],
        "hovertext": ["<br>".join(map(plain, lines)) for lines in hovers],
        "hoverinfo": "text",
        "marker": {"color": [VERDICT_COLOURS[pair.verdict] for pair in pairs]},
    }
    span = [low - room * (1 if low else 0.1), high + room * (1 if high else 0.1)]
    spare = max(0, _LEAST_ROWS - len(pairs)) / 2
    names = [f"{plain(abridged(pair.short_name, 28))} " for pair in pairs]
    return figure(
        [bars],
        xaxis=axis("← slower · speedup · faster →", range=span, tickvals=[0], ticktext=["1×"], gridcolor=LINE),
        yaxis=axis("", range=[len(pairs) + spare - 0.5, -0.5 - spare], tickvals=bars["y"], ticktext=names),
        margin={"l": 8, "r": 8, "t": 20, "b": 44},
        showlegend=False,
    )
