"""Chip figures, as YAML."""
