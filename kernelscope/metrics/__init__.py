"""The panel engine: YAML files become a Catalog, and a Scope evaluates its formulas over launches."""
