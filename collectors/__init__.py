"""Runs kernels and records what they did."""
