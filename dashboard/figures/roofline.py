"""The roofline: labelled roofs, and points sized by time and coloured by bound."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from kernelscope.result import Kernel, RoofLine, RoofPoint, RunResult
from kernelscope.units import Notation

from .style import BOUND_COLOURS, LINE, Figure, axis, figure, plain

MOST_KERNELS = 500
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "hexagon")
_PREFIXES = ("", " k", " M", " G", " T", " P", " E")
_MARKER = {"opacity": 0.8, "line": {"width": 0.5, "color": "rgba(0,0,0,0.35)"}}
_LINE, _LINE_IF_TALL = 0.055, 0.04  # a line of text, as a share of the plot's height


class _Frame(NamedTuple):
    """In decades."""

    left: float
    right: float
    bottom: float
    top: float
    line: float  # the height of a line of text


def plotted_levels(run: RunResult) -> list[str]:
    """Those that have points, farthest from the cores first."""
    present = {point.level for point in run.roofline.points}
    return [key for key in run.labels if key in present]


def roof_text(roof: RoofLine, notation: Notation) -> str:
    unit = "B/s" if roof.kind == "memory" else _rate_unit(roof.key)
    return f"{roof.label} {notation.text(roof.per_second, unit)}"


def roofline_figure(run: RunResult, notation: Notation, shown: Collection[str], *, tall: bool = False) -> Figure | None:
    """`shown` holds the keys of memory levels and compute roofs. None where there would be no point."""
    points = [point for point in run.roofline.points if point.level in shown and point.per_second > 0]
    ranks = set(sorted({point.rank for point in points})[:MOST_KERNELS])
    points = [point for point in points if point.rank in ranks]
    if not points:
        return None
    roofs = sorted((roof for roof in run.roofline.roofs if roof.key in shown), key=lambda roof: -roof.per_second)
    memory, compute = ([roof for roof in roofs if roof.kind == kind] for kind in ("memory", "compute"))
    frame = _frame(points, memory, compute, _LINE_IF_TALL if tall else _LINE)
    return figure(
        [*_lines(memory, compute, frame), *_markers(run, points, notation)],
        xaxis=axis("Arithmetic intensity (operations per byte)", **_decades(frame.left, frame.right)),
        yaxis=axis("Operations per second", **_decades(frame.bottom, frame.top)),
        annotations=[*_memory_labels(memory, frame, notation), *_compute_labels(compute, frame, notation)],
        showlegend=True,
    )


def _rate_unit(work: str | None) -> str:
    return "OP/s" if "_int" in (work or "") else "FLOP/s"


def _frame(points: Sequence[RoofPoint], memory: Sequence[RoofLine], compute: Sequence[RoofLine], line: float) -> _Frame:
    ridges = [flat.per_second / slope.per_second for flat in compute for slope in memory]
    xs = [math.log10(x) for x in (*(point.intensity for point in points), *(ridge / 10 for ridge in ridges), *ridges)]
    ys = [math.log10(point.per_second) for point in points] + [math.log10(roof.per_second) for roof in compute]
    left, right = min(xs) - 0.5, max(xs) + max(0.8, 6.5 * line * (max(xs) - min(xs)))  # room for labels
    ys += [math.log10(roof.per_second) + left + 0.5 for roof in memory[-1:]]
    bottom, top = min(ys) - 0.4, max(ys) + 0.3
    for _ in range(3 if compute else 0):  # room for the highest labels, which take more as the frame grows
        highest = _stacks(compute, line * (top - bottom))[-1]
        top = max(top, math.log10(highest[0].per_second) + min(0.45, (len(highest) + 1.5) * line) * (top - bottom))
    return _Frame(left, right, bottom, top, line * (top - bottom))


def _decades(low: float, high: float) -> dict[str, Any]:
    powers = range(math.floor(low), math.ceil(high) + 1, 1 + int(high - low) // 8)
    texts = [f"{10 ** (n % 3)}{_PREFIXES[n // 3]}" if 0 <= n < 21 else f"{10.0**n:g}" for n in powers]
    return {"type": "log", "range": [low, high], "tickvals": [10.0**n for n in powers], "ticktext": texts}


def _lines(memory: Sequence[RoofLine], compute: Sequence[RoofLine], frame: _Frame) -> Iterator[dict[str, Any]]:
    left, right = 10 ** (frame.left - 3), 10 ** (frame.right + 3)  # past the frame, for zooming out
    for roof in (*memory, *compute):
        if roof.kind == "memory":
            xs = [left, compute[0].per_second / roof.per_second if compute else right]
            ys = [x * roof.per_second for x in xs]
        else:
            xs, ys = [roof.per_second / memory[0].per_second if memory else left, right], [roof.per_second] * 2
        line = {"color": LINE, "width": 1.6, "dash": "solid" if roof.used else "dot"}
        yield {"mode": "lines", "x": xs, "y": ys, "line": line, "hoverinfo": "skip", "showlegend": False}


def _clusters(roofs: Sequence[RoofLine], frame: _Frame) -> list[list[RoofLine]]:
    clusters: list[list[RoofLine]] = []
    for roof in roofs:
        gap = math.log10(clusters[-1][0].per_second / roof.per_second) if clusters else math.inf
        if gap < frame.line:
            clusters[-1].append(roof)
        else:
            clusters.append([roof])
    return clusters


def _stacks(roofs: Sequence[RoofLine], line: float) -> list[list[RoofLine]]:
    """Flat roofs whose labels would touch, highest first within a stack, which stands on its highest roof."""
    stacks: list[list[RoofLine]] = []
    for roof in reversed(roofs):
        gap = math.log10(roof.per_second / stacks[-1][0].per_second) if stacks else math.inf
        if stacks and gap < (len(stacks[-1]) + 1.5) * line:
            stacks[-1].insert(0, roof)
        else:
            stacks.append([roof])
    return stacks


def _label(roofs: Sequence[RoofLine], notation: Notation, between: str, **place: Any) -> dict[str, Any]:
    text = between.join(plain(roof_text(roof, notation)) for roof in roofs)
    about = "<br>".join(plain(f"{roof.label}, {roof.basis}: {roof.source}", 110) for roof in roofs)
    return {"text": text, "hovertext": about, "showarrow": False, "font": {"size": 11}, **place}


def _memory_labels(roofs: Sequence[RoofLine], frame: _Frame, notation: Notation) -> Iterator[dict[str, Any]]:
    """Each stands where its roof enters the frame. The page turns those named `slope` to lie along the line."""
    for cluster in _clusters(roofs, frame):
        height = math.log10(cluster[0].per_second)
        x = max(frame.left, frame.bottom - height) + 0.03 * (frame.right - frame.left)
        yield _label(cluster, notation, " · ", name="slope", x=x, y=x + height, xanchor="left", yanchor="bottom")


def _compute_labels(roofs: Sequence[RoofLine], frame: _Frame, notation: Notation) -> Iterator[dict[str, Any]]:
    place = {"xref": "paper", "x": 1, "xanchor": "right", "align": "right", "yanchor": "bottom"}
    for stack in _stacks(roofs, frame.line):
        yield _label(stack, notation, "<br>", y=math.log10(stack[0].per_second), yshift=8, **place)


def _markers(run: RunResult, points: Sequence[RoofPoint], notation: Notation) -> Iterator[dict[str, Any]]:
    kernels = {kernel.rank: kernel for kernel in run.kernels}
    longest = max(kernels[point.rank].total_ns or 0 for point in points) or 1
    levels = [level for level in plotted_levels(run) if any(point.level == level for point in points)]
    symbols = {level: _SYMBOLS[at % len(_SYMBOLS)] for at, level in enumerate(plotted_levels(run))}
    for bound, colour in BOUND_COLOURS.items():
        if own := [point for point in points if kernels[point.rank].bound == bound]:
            sizes = [round(7 + 13 * math.sqrt((kernels[point.rank].total_ns or 0) / longest), 1) for point in own]
            yield {
                "mode": "markers",
                "name": bound,
                "x": [point.intensity for point in own],
                "y": [point.per_second for point in own],
                "customdata": [point.rank for point in own],
                "hovertext": [_hover(point, kernels[point.rank], run, notation) for point in own],
                "hoverinfo": "text",
                "marker": {"color": colour, "size": sizes, "symbol": [symbols[p.level] for p in own], **_MARKER},
            }
    for level in levels if len(levels) > 1 else ():
        marker = {"color": LINE, "symbol": f"{symbols[level]}-open"}
        yield {"mode": "markers", "name": plain(run.labels[level]), "x": [None], "y": [None], "marker": marker}


def _hover(point: RoofPoint, kernel: Kernel, run: RunResult, notation: Notation) -> str:
    rate = notation.text(point.per_second, _rate_unit(point.work))
    lines = [
        f"{rate} {run.labels.get(point.work or '', '')}",
        f"{notation.number(point.intensity)} operations per byte at {run.labels[point.level]}",
        f"{notation.text(kernel.total_ns, 'ns')}, {notation.text(kernel.share, '%')} of the run",
        *(["Above its roof: check the roof or the counts"] if point.above_roof else []),
    ]
    return "<br>".join([f"<b>#{point.rank} {plain(point.short_name)}</b>", *map(plain, lines)])
