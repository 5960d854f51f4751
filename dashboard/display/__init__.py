"""Turns a result into words and tables, once, for the terminal, the dashboard and the report."""
