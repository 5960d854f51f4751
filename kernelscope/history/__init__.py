"""Results over time: the SQL store, the regression gate and trends."""
