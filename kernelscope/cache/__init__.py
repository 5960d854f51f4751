"""Runs that were read before, kept on disk. Any of it may be deleted at any time."""
