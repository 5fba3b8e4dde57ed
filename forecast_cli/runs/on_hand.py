"""A prediction's bookings: what is on hand and still to come, and how it has built up, beside last year."""

import numpy as np
import pandas as pd

from forecast_cli.backtest.forecasts import ModelForecasts
from forecast_cli.backtest.job import Job
from forecast_cli.data.dataset import Dataset
from forecast_cli.runs.last_year import year_in_periods

CURVE_DAYS, LEAST_CURVE = 90, 12
"""How far back the curve goes, in days and at least in periods."""
Tables = dict[str, pd.DataFrame]


def booking_tables(models: list[ModelForecasts], job: Job) -> Tables:
    """Return `bookings` and `booking_curve`. A network's sum has them if all its parts do."""
    own = {each.series: _tables(each, plan.horizon) for each, plan in job.plans if each.bookings}
    for name, places in job.hierarchy.members.items() if job.hierarchy else ():
        parts = [own.get(job.hierarchy.parts[place].series) for place in places] if job.hierarchy else []
        if all(parts):
            own[name] = {
                key: sum(part[key] for part in parts if part) for key in ("bookings", "booking_curve")
            }
    found: dict[str, list[pd.DataFrame]] = {}
    for model in models:
        series = model.fit.dataset.series
        for key, table in own.get(series, {}).items():
            if key == "bookings":
                table = table.assign(to_come=model.forecast[-1] - table["on_hand"])
            if table["on_hand"].notna().any():
                found.setdefault(key, []).append(table if series is None else table.assign(series=series))
    return {key: pd.concat(tables).reset_index() for key, tables in found.items()}


def _tables(dataset: Dataset, horizon: int) -> Tables:
    assert dataset.bookings is not None
    origin, frequency = len(dataset) - 1, dataset.frequency
    bookings, rows = dataset.bookings.through(origin, horizon), origin + np.arange(1, horizon + 1)
    now = bookings.newest(origin)
    dates = dataset.dates(max(rows[-1], now) + 1)
    back = year_in_periods(frequency, dates[origin + 1], horizon)
    on_hand = bookings.at(rows, now)[:, 0]
    by_date = {"on_hand": on_hand, "on_hand_last_year": bookings.at(rows - back, now - back)[:, 0]}

    issues = np.arange(max(now - max(frequency.periods(CURVE_DAYS), LEAST_CURVE), 0), len(dates))
    reached = rows[np.isfinite(on_hand)]
    curve = pd.DataFrame(
        {
            name: bookings.at(reached - shift, issues[:, None] - shift)[..., 0].sum(axis=1)
            for name, shift in (("on_hand", 0), ("on_hand_last_year", back))
        },
        dates[issues].rename("as_of"),
    )
    curve = curve.mask(np.column_stack([issues, issues - back]) > now).iloc[: len(curve) * bool(len(reached))]
    return {
        "bookings": pd.DataFrame(by_date, dates[rows].rename("date")),
        "booking_curve": curve.dropna(how="all"),
    }
