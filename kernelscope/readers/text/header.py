"""Finds a table's header line among titles, banners and program output."""

import csv
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from ...errors import InputError
from .files import InputFile

_DELIMITERS = ",;\t|"
_LINE_END = re.compile(rb"\r\n|\r|\n|\Z")
_MOST_LINES_TRIED = 50


@dataclass(frozen=True)
class Header:
    file: InputFile
    names: tuple[str, ...]
    delimiter: str
    line: int  # counted from 1
    body_offset: int  # where the rows start in the file's content

    def find(self, *spellings: str) -> str | None:
        """The file's own spelling of the first of these columns that it has."""
        return next((self._by_key[key] for key in map(column_key, spellings) if key in self._by_key), None)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {column_key(name): name for name in reversed(self.names)}


@lru_cache(maxsize=1 << 14)
def column_key(name: str) -> str:
    """What remains of a column's name when letter case and spacing are ignored."""
    return re.sub(r"[\s_]+", "", name).lower()


def find_header(file: InputFile, *required: str | tuple[str, ...], whole_file: bool = False) -> Header | None:
    """Find the first line that holds every required column; a tuple lists the spellings of one column.

    Only the head of the file is searched, unless `whole_file`. Put the most distinctive column first.
    """
    try:
        text = file.content() if whole_file else file.head
    except InputError:
        return None
    lower = text.lower() if whole_file else file.lower_head
    wanted = [(column,) if isinstance(column, str) else column for column in required]
    clue = "|".join(r"[ _]*".join(map(re.escape, re.split("[ _]+", name.lower()))) for name in wanted[0])
    for match in islice(re.finditer(clue.encode(), lower), _MOST_LINES_TRIED):
        start = max(text.rfind(b"\n", 0, match.start()), text.rfind(b"\r", 0, match.start())) + 1
        end = _LINE_END.search(text, match.end())
        assert end is not None
        line = text[start : end.start()].decode("utf-8-sig", "replace")
        for delimiter in _DELIMITERS:
            names = _split(line, delimiter)
            keys = set(map(column_key, names))
            if all(keys.intersection(map(column_key, spellings)) for spellings in wanted):
                return Header(file, names, delimiter, text.count(b"\n", 0, start) + 1, end.end())
    return None


def _split(line: str, delimiter: str) -> tuple[str, ...]:
    if delimiter not in line:
        return ()
    try:
        return tuple(cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
    except csv.Error:
        return ()
