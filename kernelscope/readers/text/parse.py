"""Splits a table's rows into Arrow columns, and refuses a table that is cut off or torn."""

import csv
import io
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ...progress import advance
from . import arrow
from .header import Header
from .numbers import MISSING_WORDS

_BLOCK_BYTES = 1 << 24  # no row may be longer
_TAIL_BYTES = 1 << 20
csv.field_size_limit(max(csv.field_size_limit(), _BLOCK_BYTES))


def parse_rows(
    header: Header, names: Sequence[str], numeric: Sequence[str], ragged: bool
) -> tuple[dict[str, pa.ChunkedArray], bool]:
    """Return the named columns, and whether the last value may be incomplete.

    Columns are binary, but for `numeric` ones in a file whose numbers are all plainly written.
    """
    body = _body(header)
    ends_mid_line = _check_ending(header, body, ragged)
    if ragged or body[:_TAIL_BYTES].to_pybytes().count(f'{header.delimiter} "'.encode()):
        body = _rewritten(header, body, ragged)
    if not body.size:
        return {name: pa.chunked_array([], pa.binary()) for name in names}, False
    table = None
    if numeric and header.delimiter == ",":
        table = _parse(header, body, names, numeric)
    if table is None:
        table = _parse(header, body, names, ())
    advance(body.size if header.file.is_plain else 0)
    return dict(zip(names, _without_filler(table, names).columns, strict=True)), ends_mid_line


def _body(header: Header) -> pa.Buffer:
    file = header.file
    content = pa.memory_map(str(file.path)).read_buffer() if file.is_plain else pa.py_buffer(file.content())
    return content.slice(header.body_offset)


def _check_ending(header: Header, body: pa.Buffer, ragged: bool) -> bool:
    tail: bytes = body[-_TAIL_BYTES:].to_pybytes()
    if tail.endswith(b"\0"):
        raise header.file.cut_off("it ends in zero bytes")
    last = tail.replace(b"\r", b"\n").rpartition(b"\n")[2].decode("utf-8", "replace").strip(" \x1a")
    if not last:
        return False
    cells = _cells(last, header)
    if last.count('"') % 2:
        raise header.file.cut_off("its last line ends inside a quoted cell")
    if len(cells) < len(header.names) and not (ragged and last.removesuffix(header.delimiter).endswith('"')):
        raise header.file.cut_off(f"its last line has {len(cells)} of {len(header.names)} cells")
    return ragged or not last.endswith('"')


def _cells(line: str, header: Header) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=header.delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [line]


def _rewritten(header: Header, body: pa.Buffer, pad: bool) -> pa.Buffer:
    """Mend what Arrow's parser does not take: short rows, and blanks before a quoted cell."""
    lines = io.StringIO(body.to_pybytes().decode("utf-8", "replace").replace("\0", ""), newline="")
    out = io.StringIO()
    writer = csv.writer(out, delimiter=header.delimiter)
    try:
        for row in csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True):
            writer.writerow(row + [""] * (len(header.names) - len(row)) if pad and len(row) > 1 else row)
    except csv.Error as error:
        raise header.file.fault(f"is not a well-formed table ({error}). Export it again.") from error
    return pa.py_buffer(out.getvalue().encode())


def _parse(header: Header, body: pa.Buffer, names: Sequence[str], numeric: Sequence[str]) -> pa.Table | None:
    """Parse with `numeric` columns as floats; None where one of them holds something else."""
    torn: list[arrow_csv.InvalidRow] = []

    def on_odd_row(row: arrow_csv.InvalidRow) -> str:
        cells = [cell for cell in _cells(row.text, header) if cell.strip()]
        is_remark = len(cells) == 1 and not cells[0][0].isdigit()
        if not cells or is_remark or row.text.startswith("#"):
            return "skip"
        torn.append(row)
        return "error"

    # Columns go by position, since a header may repeat a name or leave one blank.
    position = {name: str(index) for index, name in reversed(list(enumerate(header.names)))}
    types = {position[name]: pa.binary() for name in names} | {position[name]: pa.float64() for name in numeric}
    try:
        return arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=list(map(str, range(len(header.names)))), block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(delimiter=header.delimiter, newlines_in_values=True, invalid_row_handler=on_odd_row),
            arrow_csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=MISSING_WORDS),
        )
    except pa.ArrowInvalid as error:
        if torn:
            row = torn[0]
            raise header.file.fault(
                f"a row has {row.actual_columns} cells where the header has {row.expected_columns} (it starts "
                f"'{row.text[:40]}'). The file is cut off or damaged: mend that row, or repeat the capture."
            ) from error
        if numeric:
            return None
        raise header.file.fault(f"is not a well-formed table ({str(error)[:100]}). Export it again.") from error


def _without_filler(table: pa.Table, names: Sequence[str]) -> pa.Table:
    """Drop blank rows, remarks padded to the table's width, and the repeated headers of joined files."""
    if table.num_columns < 3:
        return table
    keep = None
    for column in table.columns[1:]:
        filled = pc.is_valid(column) if pa.types.is_floating(column.type) else pc.match_substring_regex(column, r"\S")
        keep = filled if keep is None else pc.or_(keep, filled)
        if arrow.flags(keep).all():
            break
    if all(pa.types.is_binary(column.type) for column in table.columns[1:3]):
        repeats = [pc.starts_with(table.column(index), names[index]) for index in (1, 2)]
        keep = pc.and_not(keep, pc.and_(*repeats))
    return table if arrow.flags(keep).all() else table.filter(keep)
