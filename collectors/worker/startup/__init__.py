"""The folder that goes first on a profiled program's PYTHONPATH."""
