"""The size of an error, in figures."""

import pandas as pd

from forecast_cli.core.names import TOTAL
from forecast_cli.core.text import _
from forecast_cli.report.tables.formats import percent
from forecast_cli.report.view import View


def miss(view: View, model: str, series: str | None) -> str:
    """Of one series, in its own unit and as a share of its mean. Empty if it was not scored."""
    rows = view.table("metrics", series=series, model=model, part=view.part)
    if rows.empty:
        return ""
    # Of the mean, since a few nearly empty days would blow up the mean of the shares.
    actual = view.table("forecasts", series=series, model=model)["actual"].dropna()
    if actual.empty:  # A prediction is judged on its latest rows.
        actual = view.table("data", series=series)["actual"].dropna()
        actual = actual.tail(min(view.frequency.memory, len(actual) * 2 // 5))
    error, mean = rows["mae"].iloc[0], actual.abs().mean()
    size, share = view.error_text(error, series), percent(error / mean, ".1") if mean else ""
    return _("{value} ({share})", value=size, share=share) if share else size


def weighed_miss(view: View, model: str, rows: pd.DataFrame | None = None) -> str:
    """All errors over all actual values, so that a closed or tiny series counts for as little as it is."""
    rows = (view.table("forecasts", model=model) if rows is None else rows).dropna(subset="actual")
    if view.has_total:
        rows = rows[rows["series"] != TOTAL]
    size = rows["actual"].abs().sum()
    return percent((rows["actual"] - rows["forecast"]).abs().sum() / size, ".1") if size else ""
