"""Checks and times a candidate model against its reference, each in a process of its own."""
