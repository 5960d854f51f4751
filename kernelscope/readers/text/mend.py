"""Mends what Arrow's parser does not take: short rows, and blanks before a quoted cell."""

import csv
import io
from collections.abc import Iterator
from itertools import chain

import pyarrow as pa

from .header import Header

_BLOCK_BYTES = 1 << 22


def rewritten(header: Header, body: pa.Buffer, pad: bool) -> pa.Buffer:
    mark, width = header.delimiter.encode(), len(header.names) if pad else 0
    between, endings = b'"' + mark + b'"', (b'"', b'"' + mark)
    lines, out = _lines(body), io.BytesIO()
    text = io.TextIOWrapper(out, "utf-8", newline="", write_through=True)
    writer = csv.writer(text, delimiter=header.delimiter)
    for line in lines:
        row = line.rstrip(b"\r\n")
        quoted = row.count(between) + 1
        if quoted > 1 and row.count(b'"') == 2 * quoted and row.startswith(b'"') and row.endswith(endings):
            out.write(row + mark * (width - quoted - row.endswith(mark)) + b"\n")  # its cells need no splitting
            continue
        rest = (each.decode("utf-8", "replace") for each in chain([line], lines))
        try:
            cells = next(csv.reader(rest, delimiter=header.delimiter, skipinitialspace=True), [])
            writer.writerow(cells + [""] * (width - len(cells)) if len(cells) > 1 else cells)
        except csv.Error as error:
            raise header.file.fault(f"is not a well-formed table ({error}). Export it again.") from error
    return pa.py_buffer(out.getvalue())


def _lines(body: pa.Buffer) -> Iterator[bytes]:
    stream = io.BufferedReader(pa.BufferReader(body))
    while block := stream.read(_BLOCK_BYTES):
        yield from (block + stream.readline()).replace(b"\0", b"").splitlines(keepends=True)
