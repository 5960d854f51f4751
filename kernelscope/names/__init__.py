"""Kernel names for people to read. The full name stays the key; these are for display."""

from .demangle import readable
from .distinct import short_names

__all__ = ["readable", "short_names"]
