"""Names with a fixed meaning in a run's tables."""

BASELINE = "seasonal_naive"
"""The model that every backtest includes."""
ALL_SERIES = "(all)"
"""The `series` of rows that cover every series."""
