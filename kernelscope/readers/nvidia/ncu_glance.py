"""What can be learnt of a large CSV without parsing it. Folders are searched far more often than they are read."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ..text import Header, InputFile
from .ncu_csv import read_csv
from .results import Profile

# One match takes all the rows of a launch.
_LAUNCH = re.compile(rb'\n([" ]*(\d{1,18})[" ]*[,;\t|][" ]*(\d+)[^\d\n]?).*(?:\n\1(?!\d).*)*')


class _Head(InputFile):
    """The whole lines of a file's head, as a file."""

    def __init__(self, file: InputFile) -> None:
        super().__init__(file.path)
        self._lines = file.head[: file.head.rfind(b"\n") + 1]

    @property
    def is_plain(self) -> bool:
        return False

    def content(self) -> bytes:
        return self._lines


def first_launches(header: Header) -> Profile:
    return read_csv(replace(header, file=_Head(header.file)))


def process_ids(file: InputFile) -> list[str]:
    """The process of each stretch of rows whose IDs rise. Another may start at any row, so all are skimmed, once."""
    status = file.path.stat()
    # The head counts too, since a file may be rewritten within one tick of the clock.
    return list(_skimmed(file.path, status.st_size, status.st_mtime_ns, status.st_ctime_ns, hash(file.head)))


@lru_cache(maxsize=1024)
def _skimmed(path: Path, *stamp: object) -> list[str]:
    stretches: list[str] = []
    last = (-1, b"")
    for block in InputFile(path).blocks():
        lines = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
        for _, launch, process in _LAUNCH.findall(b"\n" + lines):
            if int(launch) < last[0] or process != last[1]:
                stretches.append(process.decode())
            last = (int(launch), process)
    return stretches
