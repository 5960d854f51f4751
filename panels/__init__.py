"""Panel definitions: metrics, tables and verdict rules, as YAML."""
