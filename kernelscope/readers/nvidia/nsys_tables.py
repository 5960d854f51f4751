"""Finds the table of kernels in what `nsys stats` wrote: one CSV, several in a row, or columns for reading."""

import csv
import io
import re
from itertools import takewhile

from ..text import Header, InputFile, find_header
from ..text.files import Excerpt

NOT_OF_KERNELS = ("Style", "Range", "Source")  # columns of the other reports that count instances
_NEXT_HEADER = re.compile(rb'\n"?(?:Time|Start|Total|Duration) ?\(\w*%?\)[^\r\n]*')
_RULED = re.compile(r"^(?=.* (?:Instances|GrdX) )(.* Name) *\n( *-+(?: +-+)+) *\n", re.MULTILINE)


def is_ruled(file: InputFile) -> bool:
    """Whether a table of kernels is laid out in columns, under a line of dashes."""
    return b"-  -" in file.head and any(map(_is_of_kernels, _RULED.finditer(_text(file.head))))


def ruled_table(file: InputFile) -> tuple[Header, list[str]]:
    """The first such table as CSV, with warnings. The dashes give the width of each column."""
    text = _text(file.content())
    tables = list(filter(_is_of_kernels, _RULED.finditer(text)))
    traces = [table for table in tables if " GrdX " in table[1]]
    first, *others = traces or tables
    starts = [dashes.start() for dashes in re.finditer("-+", first[2])]
    spans = list(map(slice, starts, [*starts[1:], None]))
    *lines, last = text[first.end() :].split("\n")
    rows = list(takewhile(lambda line: line[spans[0]].strip()[:1].isdigit(), lines))
    if len(rows) == len(lines) and last.strip():
        raise file.cut_off("its table of kernels does not end")
    content = io.StringIO()
    csv.writer(content).writerows([line[span].strip() for span in spans] for line in (first[1], *rows))
    header = find_header(Excerpt(file, content.getvalue().encode()), ("Instances", "GrdX"), "Name")
    if header is None:
        raise file.fault("the columns of its table do not line up. Export it with nsys stats --format csv.")
    warnings = []
    if others:
        warnings.append(f"Read only the first of the {1 + len(others):,} tables of kernels in {file.path.name}.")
    if any(row.rstrip().endswith(("…", "...")) for row in rows):
        warnings.append("nsys cut long names short, so some kernels may be merged. For whole names, use --format csv.")
    return header, warnings


def own_rows(header: Header) -> Header:
    """Leaves out the reports that follow this one."""
    if header.line == 1 and header.find("GrdX"):  # a trace on its own may be very large
        return header
    content = header.file.content()
    own = content[: header.body_offset].rstrip(b"\r\n").rpartition(b"\n")[2]
    others = (found for found in _NEXT_HEADER.finditer(content, header.body_offset - 1) if found[0][1:] != own)
    return header.within(content[: next((found.start() + 1 for found in others), None)])


def _is_of_kernels(table: re.Match[str]) -> bool:
    return set(table[1].split()).isdisjoint(NOT_OF_KERNELS)


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
