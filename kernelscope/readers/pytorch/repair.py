"""Mends the invalid JSON that Kineto is known to write, which it prints field by field without escaping."""

import json
import re

# Kineto follows a name with the process id or a line end, and a path with a line end or another key.
_TEXT_FIELD = re.compile(
    r'("(?:name|traceName|Call stack|kernel_file)": ?")([^\n]*?)'
    r'("(?=, ?"[\w ]+": ?|\s*(?:[,}]+[ \t\r]*)?$|\}+, ?[{"]|\}+\]\Z)|$)',  # an unclosed one takes its line, once
    re.MULTILINE,
)
_NEEDS_ESCAPING = re.compile(r'["\\\x00-\x1f]')
_BACKSLASH = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_DECIMAL_COMMA = re.compile(r'(": ?-?\d+),(?=\d)')
_NOT_A_NUMBER = re.compile(r'": ?-?(?:inf|nan|Infinity|NaN)(?=\s*[,}])')


def repaired(lines: bytes | bytearray) -> bytes:
    text = _TEXT_FIELD.sub(_escaped, lines.decode("utf-8", "replace"))
    text = _BACKSLASH.sub(lambda found: found[1] or "\\\\", text)
    return _NOT_A_NUMBER.sub('": null', _DECIMAL_COMMA.sub(r"\1.", text)).encode()


def _escaped(field: re.Match[str]) -> str:
    opening, text, closing = field.groups()
    if closing and _NEEDS_ESCAPING.search(text):
        try:
            json.loads(f'"{text}"')
        except ValueError:
            return opening + json.dumps(text)[1:-1] + closing
    return field[0]
