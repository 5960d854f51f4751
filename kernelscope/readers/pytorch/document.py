"""A trace's JSON: held in memory once, with each event left as a slice of it until it is wanted."""

import codecs
from collections.abc import Callable
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct

from ..text import InputFile
from .repair import repaired

T = TypeVar("T")
_REPAIRED = (
    "The trace is not valid JSON: the profiler wrote unescaped text or malformed numbers. "
    "These were mended in memory, so a name may differ by a character."
)


class Document(Struct, rename="camel"):
    """Known keys only: others hold host names, environments and tokens."""

    trace_events: list[Raw]
    device_properties: Raw = Raw(b"null")
    distributed_info: Raw = Raw(b"null")
    cupti_version: Raw = msgspec.field(default=Raw(), name="cupti_version")
    roctracer_version: Raw = msgspec.field(default=Raw(), name="roctracer_version")


def read_document(file: InputFile, digest: Callable[[Document], T]) -> tuple[T, list[str]]:
    """Return what `digest` makes of the trace, and warnings. It is called again if the JSON needs mending."""
    try:
        return digest(_decode(file, bytes)), []
    except msgspec.ValidationError as error:
        raise file.fault(f"not laid out as a PyTorch profiler trace ({error}). Export it again.") from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        pass  # leaving this block frees the first copy of the content
    try:
        return digest(_decode(file, repaired)), [_REPAIRED]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        if "truncated" in str(error):
            raise file.cut_off("its JSON ends early") from error
        raise file.fault(f"the trace is damaged beyond repair ({error}). Export it again.") from error


def optional(raw: Raw, kind: type[T]) -> T | None:
    """Decode a part that the trace is still of use without."""
    try:
        return msgspec.json.decode(raw, type=kind, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None


def _decode(file: InputFile, mend: Callable[[bytes], bytes]) -> Document:
    content = bytearray()
    for block in file.blocks():
        content += mend(block if content else block.removeprefix(codecs.BOM_UTF8))
    ending = content[-4096:].rstrip()
    if ending and not ending.endswith(b"}"):
        raise file.cut_off("its JSON does not end in a closing brace")
    return msgspec.json.decode(content, type=Document)
