"""Nsight Compute's CSV: the details page, a row a metric, and the raw page, a row a launch."""

import re
from collections.abc import Iterable, Iterator
from math import nan, prod

from ...model.run import Cell
from ..text import Header, InputFile, NumberStyle, Table, find_header, read_table
from .labels import metric_name, settle_busy_metrics
from .ncu_run import ATTRIBUTE
from .results import Profile, Result
from .units import in_base

_DEVICE_NAME = ATTRIBUTE + "display_name"
_RULE_TYPES = {"INF": "info", "OK": "info", "OPT": "optimization", "WRN": "warning", "ERR": "error"}
_WHOLE_UNITS = ("ns", "nsecond", "byte", "cycle", "inst", "sector", "")
_BARE_METRICS = ("inst_executed", "thread_inst_executed", "memory_")


def header_of(file: InputFile) -> Header | None:
    # A program's own output comes first, and may be of any length.
    is_log = b"==prof==" in file.lower_head
    for whole_file in (False, True)[: 1 + is_log]:
        if header := find_header(file, "Process ID", "ID", "Kernel Name", whole_file=whole_file):
            return header if is_long(header) or any("__" in name for name in header.names) else None
    return None


def is_long(header: Header) -> bool:
    return header.find("Metric Name") is not None


def process_ids(header: Header) -> list[str]:
    """The process of each stretch of rows whose IDs rise, without parsing the table."""
    stretches: list[str] = []
    last = (-1, b"")
    for launch, process in re.findall(rb'(?:^|[\r\n])[" ]*(\d+)[" ]*[,;\t|][" ]*(\d+)', header.file.content()):
        if int(launch) < last[0] or process != last[1]:
            stretches.append(process.decode())
        last = (int(launch), process)
    return stretches


def read_csv(header: Header) -> Profile:
    if is_long(header) and not (header.find("Metric Value") and header.find("Metric Unit")):
        raise header.file.fault("has no Metric Unit or Metric Value column. Export it again with ncu --csv.")
    table = read_table(header, ragged=is_long(header))
    if not is_long(header):
        return Profile(_read_wide(table), table.warnings)
    results = _read_long(table)
    return Profile(results, table.warnings or _short_ending(results, header.file))


def _read_long(table: Table) -> list[Result]:
    table = table.keep(table.text("Kernel Name").where(bool))
    sections, labels, units, cells = (
        table.text(name).tolist() for name in ("Section Name", "Metric Name", "Metric Unit", "Metric Value")
    )
    style = _style(table, ["Metric Value", "Estimated Speedup"], zip(cells, units, strict=True))
    results: list[Result] = []
    latest: dict[tuple[str, ...], tuple[Result, set[tuple[str, str]]]] = {}
    base_units: dict[str, str] = {}
    previous = None
    keys = zip(*(table.text(name).tolist() for name in ("ID", "Process ID", "Kernel Name")), strict=True)
    for row, key in enumerate(keys):
        item = (sections[row], labels[row])
        # A launch that comes back with a metric it already has is from another run in the same file.
        if key not in latest or (key != previous and labels[row] and item in latest[key][1]):
            results.append(_result(table, row, style, base_units))
            latest[key] = (results[-1], set())
        previous = key
        result, seen = latest[key]
        seen.add(item)
        if labels[row]:
            _store(table, row, result, metric_name(*item), cells[row], units[row], style)
        elif rule := _rule(table, row, style):
            result.rules.append(rule)
    if "compute workload analysis" in map(str.lower, set(sections)):
        settle_busy_metrics(results)
    return results


def _read_wide(table: Table) -> list[Result]:
    kernels = table.text("Kernel Name").tolist()
    if not kernels:
        return []
    if kernels[0]:
        raise table.file.fault("the row of units below the header is missing. Export it again with ncu --csv.")
    names = [name for name in table.names if "__" in name or name.startswith(_BARE_METRICS)]
    cells = {name: table.text(name).tolist() for name in names}
    style = _style(table, names, ((cell, column[0]) for column in cells.values() for cell in column[1:]))
    ours = {name: name.lower() if name.isupper() or name.istitle() else name for name in names}
    results = []
    base_units: dict[str, str] = {}
    for row, kernel in enumerate(kernels):
        if not kernel and not table.text("ID")[row]:
            units_row = row  # joined files have one each
            continue
        results.append(_result(table, row, style, base_units))
        for name, column in cells.items():
            _store(table, row, results[-1], ours[name], column[row], column[units_row], style)
    return results


def _style(table: Table, names: Iterable[str], values: Iterator[tuple[str, str]]) -> NumberStyle:
    """Judged by the values alone, since CC keeps its point in every locale."""
    # Where nothing else tells: ncu prints no count with three decimals, so `13.056` ns is in thousands.
    marks = (cell[-4] for cell, unit in values if unit in _WHOLE_UNITS and NumberStyle.is_ambiguous(cell))
    default = {".": NumberStyle(","), ",": NumberStyle(".")}.get(next(marks, ""))
    return table.style_of(filter(table.find, names), default)


def _result(table: Table, row: int, style: NumberStyle, units: dict[str, str]) -> Result:
    def cell(name: str) -> str:
        return table.text(name)[row]

    def identifier(name: str) -> str:
        number = _number(cell(name), style)
        return f"{number:.0f}" if number is not None and number >= 0 else ""

    if not identifier("ID").isdigit() or len(identifier("ID")) > 18:
        raise table.fault(row, f"'{cell('ID')[:40]}' is not a launch's ID. Mend the row, or export the file again.")
    process, device, stream = map(identifier, ("Process ID", "Device", "Stream"))
    result = Result(int(identifier("ID")), cell("Kernel Name"), process, device, stream, units=units)
    for column, name in (("Grid Size", "launch__grid_size"), ("Block Size", "launch__block_size")):
        sizes = [re.sub(r"\D", "", size) for size in re.split(", " if ", " in cell(column) else ",", cell(column))]
        if len(sizes) == 3 and all(size.strip("0") for size in sizes):  # (0, 0, 0) where it was not recorded
            result.metrics[name] = prod(map(float, sizes))
    if capability := re.fullmatch(r"(\d+)(?:[.,](\d)0*)?", cell("CC")):
        result.metrics[ATTRIBUTE + "compute_capability_major"] = float(capability[1])
        result.metrics[ATTRIBUTE + "compute_capability_minor"] = float(capability[2] or 0)
    return result


def _store(table: Table, row: int, result: Result, name: str, cell: str, unit: str, style: NumberStyle) -> None:
    if name == _DEVICE_NAME:
        result.device_name = cell
        return
    number = _number(cell, style)
    factor, base = in_base(unit)
    if name.startswith("gpu__time_duration.") and base != "ns" and not NumberStyle.is_missing(cell):
        raise table.fault(row, f"'{unit[:20]}' is not a unit of time. Export it again with --print-units base.")
    if number is None:
        if base in ("ns", "hz", "byte", "byte/s", "cycle", "%"):
            raise table.fault(row, f"'{cell[:40]}' for {name} is not a number. Mend or empty the cell.")
        return  # a setting, such as the cache configuration
    # Twelve digits drop the noise that scaling adds: 160.74 us is 160740 ns.
    result.metrics[name] = number if factor == 1 else float(f"{number * factor:.12g}")
    result.units[name] = base


def _number(cell: str, style: NumberStyle) -> float | None:
    total = cell.partition(" (")[0]  # instances may follow in brackets
    if total.isascii() and total.isdigit():
        return float(total)
    return (
        nan
        if NumberStyle.is_missing(total) or total.lower().startswith(("no data", "(!)", "nan(", "-nan("))
        else style.number(total)
    )


def _rule(table: Table, row: int, style: NumberStyle) -> list[Cell] | None:
    name, kind, speedup, text = (
        table.text(column)[row] for column in ("Rule Name", "Rule Type", "Estimated Speedup", "Rule Description")
    )
    if not (name and kind and text):
        return None
    return [name, _RULE_TYPES.get(kind.upper(), kind), style.number(speedup), text]


def _short_ending(results: list[Result], file: InputFile) -> list[str]:
    """A file cut between rows shows only in that its last launch has less than any other of its process."""
    others = [len(result.metrics) for result in results[:-1] if result.process == results[-1].process]
    if not others or len(results[-1].metrics) >= min(others):
        return []
    return [f"The last launch in {file.path.name} has fewer metrics than the others: the file may be cut off."]
