"""Holds JSON to the limit on nesting. Decoders stop only where the stack ends, which on Python 3.14 is very deep."""

import re

import numpy as np

from ...limits import JSON_NESTING

SHALLOW_BYTES = 2 * JSON_NESTING.most  # so short a value cannot be too deep
_STRING = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"')


def check_depth(values: bytes) -> None:
    """Takes valid JSON values, end to end, and refuses them as a decoder does. The outermost level is not counted."""
    # Few strings hold brackets that do not balance, and removing strings is the slow part.
    if _depth(values) > JSON_NESTING.most + 1 and _depth(_STRING.sub(b"", values)) > JSON_NESTING.most + 1:
        raise RecursionError


def _depth(text: bytes) -> int:
    folded = np.frombuffer(text, np.uint8) | 0x20  # square brackets become braces
    braces = folded[(folded == ord("{")) | (folded == ord("}"))]
    return int(np.cumsum(np.where(braces == ord("{"), 1, -1)).max(initial=0))
