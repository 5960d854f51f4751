"""Runs a benchmark suite's own harness on one kernel."""
