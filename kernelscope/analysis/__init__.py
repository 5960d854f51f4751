"""Turns a run into a result: selection, metrics, roofline and verdicts."""
