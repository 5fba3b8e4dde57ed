"""What the sentences, tables and charts of a prediction share."""

import pandas as pd

from forecast_cli.report.run import Run
from forecast_cli.runs.last_year import year_in_periods


def totals(run: Run, series: str | None = None) -> pd.DataFrame:
    """Over the horizon. A folder of format 1 has none of its own."""
    if "totals" in run.results.tables:
        return run.table("totals", series=series)
    groups = run.table("forecasts", series=series).groupby("series" if run.many else "model", sort=False)
    return groups.agg(start=("date", "min"), forecast=("forecast", "sum")).reset_index()


def pieces(run: Run, series: str | None) -> pd.DataFrame:
    """A row per date, and a column for each effect that does anything."""
    if (rows := run.table("explain", series=series)).empty:
        return rows
    wide = rows.pivot(index="date", columns="effect", values="change")[rows["effect"].unique()].fillna(0)
    return wide.loc[:, (wide != 0).any() | (wide.columns == "level")]


def year_back(run: Run, series: str | None) -> int:
    dates = run.table("forecasts", series=series)["date"]
    return year_in_periods(run.frequency, dates.min(), len(dates))


def last_year(run: Run, series: str | None) -> pd.Series:
    """By date: the value of a year before, as the totals compare it."""
    return run.table("data", series=series).set_index("date")["actual"].shift(year_back(run, series))
