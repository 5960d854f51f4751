"""Kernel names for people to read. The full name stays the key; these are for display."""

from .demangle import KEPT_NAMES, readable
from .distinct import short_names

__all__ = ["KEPT_NAMES", "readable", "short_names"]
