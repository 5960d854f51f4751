"""Benchmark results: each is a case, and the files of one format in one folder form one run."""

from .formats import FORMATS, find, read_result

__all__ = ["FORMATS", "find", "read_result"]
