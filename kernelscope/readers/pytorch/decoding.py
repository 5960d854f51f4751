"""The parts of a trace's JSON that are read, and how a part that does not fit is passed over."""

from collections.abc import Sequence
from math import nan
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct

from ..text.json_depth import check_depth

T = TypeVar("T")
INVALID = (msgspec.DecodeError, UnicodeDecodeError)


class Document(Struct, rename="camel"):
    """Known keys only: others hold host names, environments and tokens."""

    trace_events: list[Raw]
    device_properties: Raw = Raw(b"null")
    distributed_info: Raw = Raw(b"null")
    cupti_version: Raw = msgspec.field(default=Raw(), name="cupti_version")
    roctracer_version: Raw = msgspec.field(default=Raw(), name="roctracer_version")


class Event(Struct, gc=False):
    ph: str | None = None
    cat: str | None = None
    name: str = ""
    pid: int | str | None = None
    tid: int | str | None = None
    ts: float = nan
    dur: float = nan
    args: Raw = Raw(b"{}")


def optional(raw: Raw | bytes, kind: type[T]) -> T | None:
    """Decode a part that the trace is still of use without."""
    try:
        return msgspec.json.decode(raw, type=kind, strict=False)
    except INVALID:
        return None


def as_array(parts: Sequence[Raw]) -> bytes:
    """One call that decodes an array costs far less than a call for each element."""
    return b"[%b]" % b",".join(parts)


def decode_events(array: bytes | bytearray) -> list[Event | None]:
    """None stands for a malformed event. Invalid JSON raises."""
    try:
        events = msgspec.json.decode(array, type=list[Event | None], strict=False)
    except msgspec.ValidationError:
        events = [_event(raw) for raw in msgspec.json.decode(array, type=list[Raw])]
    check_depth(array, outer_levels=3)  # the array, an event and its args
    return events


def _event(raw: Raw) -> Event | None:
    try:
        return msgspec.json.decode(raw, type=Event, strict=False)
    except msgspec.ValidationError:
        return None
