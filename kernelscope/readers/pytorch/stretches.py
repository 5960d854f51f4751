"""Decodes the array of events a stretch at a time, so that a trace's text is never held whole.

A stretch starts where an event does, and ends at a guess of where one ends. It is valid JSON in
brackets only if the guess was right. After a wrong guess the stretch doubles, so that time stays
linear, and whatever could not be split is decoded at the end with the keys around the array.
"""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

import msgspec

from .decoding import INVALID, Document, Event, as_array, decode_events
from .events import Events
from .repair import repaired

T = TypeVar("T")
_OPENING = re.compile(rb'"traceEvents"\s*:\s*\[')
# In valid JSON this never lies within a string, where its quotes would be escaped.
_BETWEEN = re.compile(rb'\}\s*,(?=\s*\{\s*"(?:ph|cat|name|args|pid|tid|ts|dur|id|bp)")')
_POSITION = re.compile(r"(?<=\(byte )\d+")
_TAKEN = b'"the events taken so far"'
_CARRIED_BYTES = 1 << 14
_OPENINGS_TRIED = 8
_EVENTS_AT_ONCE = 4096


class DamagedError(Exception):
    """The JSON is invalid, mended or not."""

    @property
    def ends_early(self) -> bool:
        return "truncated" in str(self)


class Stretches:
    def __init__(self, size: int) -> None:
        self.events = Events()
        self.was_mended = False
        self._size = self._wanted = size
        self._head = b""  # up to the array's bracket
        self._pending = bytearray()
        self._taken = 0  # bytes between the two
        self._last_damage = ""

    def read(self, blocks: Iterable[bytes]) -> Document:
        for block in blocks:
            self._pending += block
            if len(self._pending) >= self._wanted and not self._take_some():
                self._wanted = 2 * len(self._pending)
        return self._take_rest()

    def _take_some(self) -> bool:
        if not self._head and not self._take_head():
            return False
        # The later the cut, the less is carried over.
        early = len(self._pending) // 2
        late = max(len(self._pending) - _CARRIED_BYTES, early)
        cut = _BETWEEN.search(self._pending, late) or _BETWEEN.search(self._pending, early)
        if cut is None or (events := self._stretch(cut.start() + 1)) is None:
            return False
        self.events.add(events)
        self._taken += cut.end()
        del self._pending[: cut.end()]
        self._wanted = self._size
        return True

    def _take_head(self) -> bool:
        for end in [found.end() for found in islice(_OPENING.finditer(self._pending), _OPENINGS_TRIED)]:
            head = bytes(self._pending[:end])
            if _opens_events(head):
                self._head = head
                del self._pending[:end]
                return True
        return False

    def _stretch(self, end: int) -> list[Event | None] | None:
        """None where the cut lies inside an event or after the array, or may do."""
        array = b"".join((b"[", memoryview(self._pending)[:end], b"]"))
        try:
            return decode_events(array)
        except INVALID as error:
            if _is_wrong_cut(error):
                return None
        try:
            return self._mended(decode_events, array, len(self._head) + self._taken - 1)
        except DamagedError as damage:
            if str(damage) == self._last_damage and not _is_wrong_cut(damage):  # the same with another cut
                raise
            self._last_damage = str(damage)
            return None

    def _take_rest(self) -> Document:
        stand_in = _TAKEN + b"," if self._taken else b""
        self._pending[:0] = self._head + stand_in
        shift = self._taken - len(stand_in)
        try:
            document = _document(self._pending)
        except msgspec.ValidationError:
            raise
        except INVALID:
            document = self._mended(_document, self._pending, shift)
        rest = document.trace_events
        if self._taken and _first_event(document) == _TAKEN:
            del rest[0]
        else:
            self.events = Events()  # of a key that is given twice, the last counts
        for start in range(0, len(rest), _EVENTS_AT_ONCE):
            array = as_array(rest[start : start + _EVENTS_AT_ONCE])
            try:
                self.events.add(decode_events(array))
            except INVALID:  # bytes that are not UTF-8 show only now
                self.events.add(self._mended(decode_events, array, shift))
        rest.clear()
        return document

    def _mended(self, decode: Callable[[bytes], T], text: bytes | bytearray, shift: int) -> T:
        """`shift` turns a position in the text into one in the file."""
        try:
            decoded = decode(repaired(text))
        except msgspec.ValidationError:
            raise
        except INVALID as error:
            raise DamagedError(_POSITION.sub(lambda at: str(int(at[0]) + shift), str(error))) from error
        self.was_mended = True
        return decoded


def _document(text: bytes | bytearray) -> Document:
    return msgspec.json.decode(text, type=Document)


def _opens_events(head: bytes) -> bool:
    """The key counts only at the top level, which is where a bracket and a brace complete the JSON."""
    for mend in (bytes, repaired):
        try:
            return _first_event(_document(mend(head + _TAKEN + b"]}"))) == _TAKEN
        except INVALID as error:
            if _is_wrong_cut(error):
                break
    return False


def _first_event(document: Document) -> bytes:
    return b"".join(document.trace_events[:1])


def _is_wrong_cut(error: Exception) -> bool:
    """The only two complaints that a piece of valid JSON can draw."""
    return "truncated" in str(error) or "trailing characters" in str(error)
