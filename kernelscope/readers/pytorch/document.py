"""Reads a trace's file, and says what is wrong with one that cannot be read."""

import codecs
from collections import deque
from collections.abc import Iterator

import msgspec

from ...progress import advance
from ..text import InputFile
from .decoding import Document
from .events import Events
from .stretches import DamagedError, Stretches

BLOCK_BYTES = 1 << 20
_REPAIRED = (
    "The trace is not valid JSON: the profiler wrote unescaped text or malformed numbers. "
    "These were mended in memory, so a name may differ by a character."
)


def read_document(file: InputFile) -> tuple[Document, Events, list[str]]:
    """Return the trace's keys, its events, and warnings."""
    blocks, stretches = _blocks(file), Stretches(BLOCK_BYTES)
    try:
        document = stretches.read(blocks)
    except msgspec.ValidationError as error:
        raise file.fault(f"not laid out as a PyTorch profiler trace ({error}). Export it again.") from error
    except DamagedError as error:
        deque(blocks, maxlen=0)  # being cut off, or bad gzip data, is the better explanation
        if error.ends_early:
            raise file.cut_off("its JSON ends early") from error
        raise file.fault(f"the trace is damaged beyond repair ({error}). Export it again.") from error
    return document, stretches.events, [_REPAIRED] if stretches.was_mended else []


def _blocks(file: InputFile) -> Iterator[bytes]:
    ending = b""
    for number, block in enumerate(_with_progress(file)):
        ending = (ending + block[-4096:])[-4096:]
        yield block if number else block.removeprefix(codecs.BOM_UTF8)
    if ending.rstrip()[-1:] not in (b"", b"}"):
        raise file.cut_off("its JSON does not end in a closing brace")


def _with_progress(file: InputFile) -> Iterator[bytes]:
    """Reports each block's share of the stored bytes, once it has been dealt with."""
    if file.magic.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        yield file.content()  # which reports for itself
        return
    # gzip ends with the unpacked size. Where that is wrong, only the pace suffers.
    stated = 0 if file.is_plain else int.from_bytes(file.tail(4), "little")
    stored, done, reported = file.path.stat().st_size, 0, 0
    for block in file.blocks(BLOCK_BYTES):
        yield block
        done += len(block)
        reached = min(done * stored // max(stated, stored, 1), stored)
        advance(reached - reported)
        reported = reached
    advance(stored - reported)
