"""One module a format, each ending in a Run. `find_captures` recognises them by content."""

from .capture import Capture
from .discover import find_captures, read_runs

__all__ = ["Capture", "find_captures", "read_runs"]
