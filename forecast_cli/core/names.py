"""Names with a fixed meaning in a run's tables."""

import pandas as pd

from forecast_cli.core.files import file_name

BASELINE = "seasonal_naive"
"""The model that every backtest includes."""
LAST_YEAR = "last_year"
"""The analyst's rule, which joins wherever there is a year of data."""
ALL_SERIES = "(all)"
"""The `series` of rows that cover every series."""
SCENARIO = "scenario"
"""What a review calls a prediction's scenario, which it scores as one more model."""
TOTAL = "total"
"""The series that `dataset.total` adds."""
LEVEL = "level"
"""The piece of a forecast that an average ordinary period would have."""
BOOKINGS = "bookings"
"""The piece of a forecast that bookings add."""

MARKED_TABLES = {
    "forecasts",
    "metrics",
    "steps",
    "holidays",
    "significance",
    "breaks",
    "explain",
    "totals",
    "recent",
    "periods",
    "abnormal",
    "changes",
    "change_totals",
    "new_figures",
    "impact",
    "placebos",
    "bookings",
    "booking_curve",
}
"""One of these that is copied out of its folder still says what it rests on."""
RUN_TABLES = MARKED_TABLES | {
    "fitted",
    "data",
    "searches",
    "comparison",
    "scenario",
    "abnormal_days",
    "left_out",
    "parts",
    "importance",
}
"""No model may write these."""
SHARED_TABLES = {
    "notes": {"note"},
    "assumptions": {"assumption"},
    "settings": {"setting", "value"},
    "tuning": {"setting", "error", "chosen"},
    "convergence": {"evaluation", "error", "best"},
    "training": {"epoch"},
    "keywords": {"stage", "keyword", "score", "kept"},
    "components": {"date"},
    "modes": {"date"},
    "regrouping": {"component", "group"},
    "effects": {"effect", "change"},
    "weights": {"member", "weight"},
}
"""Any model may add rows to these, with the columns that the report reads."""


def own_table(name: str, table: pd.DataFrame, model_type: str) -> tuple[str, pd.DataFrame]:
    """Return a file name and headings for a model's table of details that cannot be taken for the run's own."""
    name = file_name(str(name)).lower()
    if name in RUN_TABLES or not SHARED_TABLES.get(name, set()) <= set(table.columns):
        name = file_name(f"{name}_of_{model_type}").lower()
    labels = {"model": "own_model", "series": "own_series"}
    headings = [labels.get(heading, str(heading)) for heading in table.columns]
    return name, table if headings == list(table.columns) else table.set_axis(headings, axis="columns")
