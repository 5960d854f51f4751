"""Holds JSON to the limit on nesting. Decoders stop only where the stack ends, which on Python 3.14 is very deep."""

import re

import numpy as np

from ...limits import JSON_NESTING

_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # 1 and -1, as signed bytes
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))
_STRING = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"')


def check_depth(text: bytes | bytearray, outer_levels: int = 1) -> None:
    """Takes valid JSON, and refuses it as a decoder does. The outer levels, which the format has, are not counted."""
    most = JSON_NESTING.most + outer_levels
    # Few strings hold brackets that do not balance, and removing strings is the slow part.
    if _depth(text) > most and _depth(_STRING.sub(b"", text)) > most:
        raise RecursionError


def _depth(text: bytes | bytearray) -> int:
    return int(np.cumsum(np.frombuffer(text.translate(_STEPS, _NOT_BRACKETS), np.int8)).max(initial=0))
