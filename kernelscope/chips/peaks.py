"""Chooses each peak among the user's, the capture's own, the entry's formula and the data sheet."""

from collections.abc import Collection

from .chip import CAPTURE, PEAK, Roof
from .figures import Figures
from .schema import Entry

_CLOCK = "_mhz"


def peaks_of(entry: Entry, figures: Figures, fixed: Collection[str]) -> tuple[dict[str, Roof], dict[str, Roof]]:
    """The peaks, and the data sheet's roofs that hold for this device. `fixed` names what the user gave."""
    nominal = Figures(entry.figures).values
    own = {name.removeprefix(PEAK): name for name in figures.values if name.startswith(PEAK)}
    peaks, published = {}, {}
    for key in dict.fromkeys([*entry.roofs, *entry.published, *own]):
        formula = entry.roofs.get(key)
        inputs = formula.names if formula else ()
        derived = sheet = reported = None
        if formula and (value := figures.evaluate(formula)):
            derived = Roof(key, value, "derived", _worked(formula.text, inputs, figures), figures.doubt(formula))
        if (fact := entry.published.get(key)) and (value := figures.evaluate(fact.formula)):
            sheet = Roof(key, value, "published", fact.source, fact.doubt)
        if key in own:
            reported = Roof(key, figures.values[own[key]], "derived", figures.source(own[key]))

        # A data sheet describes the whole chip: it holds at another clock, but not for a part of the chip.
        is_part = any(
            name in nominal and figures.values.get(name) != nominal[name] and not name.endswith(_CLOCK)
            for name in inputs
        )
        is_part = is_part or (key == "dram" and is_slice(entry, figures))
        has_own_clock = any(name.endswith(_CLOCK) and name in figures.reported for name in inputs)
        if key in fixed:
            sheet = best = sheet or derived
        elif (reported and reported.source != CAPTURE) or (derived and any(name in fixed for name in inputs)):
            sheet, best = None, reported if PEAK + key in fixed else derived
        else:
            sheet = None if is_part else sheet
            best = reported or (derived if has_own_clock else None) or sheet or derived
        if best:
            peaks[key] = best
        if sheet:
            published[key] = sheet
    return peaks, published


def is_slice(entry: Entry, figures: Figures) -> bool:
    """Whether the device is a part of its chip, with an unknown share of the memory's bandwidth."""
    whole = Figures(entry.figures).values.get("compute_units", 0)
    return entry.partitions_split_memory and figures.values.get("compute_units", whole) < whole


def _worked(text: str, inputs: Collection[str], figures: Figures) -> str:
    given = [f"{name} {figures.values[name]:.10g}" for name in inputs if name in figures.values]
    return f"{text}, with {', '.join(given)}" if given else text
