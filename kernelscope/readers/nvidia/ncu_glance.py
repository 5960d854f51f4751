"""What can be learnt of a large CSV without parsing it. Folders are searched far more often than they are read."""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..text import Header, InputFile
from .ncu_csv import read_csv
from .results import Profile

_LAUNCH = re.compile(rb'[" ]*(\d{1,18})[" ]*[,;\t|][" ]*(\d+)')
_OPENING_BYTES = 40  # enough for a row's ID and process
_BLOCK_BYTES = 1 << 20


def first_launches(header: Header) -> Profile:
    head = header.file.head
    return read_csv(header.within(head[: head.rfind(b"\n") + 1]))


def process_ids(file: InputFile) -> list[str]:
    """The process of each stretch of rows whose IDs rise. Another may start at any row, so all are skimmed, once."""
    status = file.path.stat()
    # The head counts too, since a file may be rewritten within one tick of the clock.
    return list(_skimmed(file.path, status.st_size, status.st_mtime_ns, status.st_ctime_ns, hash(file.head)))


@lru_cache(maxsize=1024)
def _skimmed(path: Path, *stamp: object) -> list[str]:
    stretches: list[str] = []
    last = (-1, b"")
    for block in InputFile(path).blocks(_BLOCK_BYTES):
        for launch, process in (found.groups() for found in map(_LAUNCH.match, _openings(block)) if found):
            if int(launch) < last[0] or process != last[1]:
                stretches.append(process.decode())
            last = (int(launch), process)
    return stretches


def _openings(lines: bytes) -> list[bytes]:
    """How each line starts, but for those that start like the one before, as the rows of one launch do."""
    text = np.frombuffer(lines + bytes(_OPENING_BYTES), np.uint8)
    starts = np.append(0, np.flatnonzero(text == ord("\n" if b"\n" in lines else "\r")) + 1)
    openings = sliding_window_view(text, _OPENING_BYTES)[starts].view(f"S{_OPENING_BYTES}").ravel()
    distinct: list[bytes] = openings[np.append(True, openings[1:] != openings[:-1])].tolist()
    return distinct
