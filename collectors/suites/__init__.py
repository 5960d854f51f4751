"""Suites: `expand` turns a file into tasks, a `CaseRunner` runs one, and `driver` keeps the results."""
