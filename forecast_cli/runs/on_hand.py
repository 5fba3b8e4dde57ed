"""A prediction's bookings: what is on hand and still to come, and how it has built up, beside last year."""

from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.core.issued import Issued
from forecast_cli.core.last_year import comparable_rows
from forecast_cli.data.dataset import Dataset
from forecast_cli.runs.long_tables import Tables, stacked
from forecast_cli.runs.prediction import BySeries

CURVE_DAYS, LEAST_CURVE = 90, 12
"""How far back the curve goes, in days and at least in periods."""


def booking_tables(models: BySeries, job: Job) -> Tables:
    """Return `bookings` and `booking_curve`. A network's sum has them if all its parts do."""
    own = {each.series: _tables(each, plan.horizon) for each, plan in job.plans if each.bookings}
    for name, parts in job.sums.items():
        if own.keys() >= set(parts):
            own[name] = tuple(map(sum, zip(*map(own.get, parts), strict=True)))
    bookings, curves = {}, {}
    for series, model in models.items():
        if series in own:
            by_date, curve = own[series]
            if by_date["on_hand"].notna().any():
                bookings[series] = by_date.assign(
                    to_come=model.forecast[-1] - by_date["on_hand"]
                ).reset_index()
                curves[series] = curve.dropna(how="all").reset_index()
    return {"bookings": stacked(bookings), "booking_curve": stacked(curves)}


def _tables(dataset: Dataset, horizon: int) -> tuple[Any, ...]:
    """Return one series' bookings by the date that they are for, and by the date that they were counted on."""
    assert dataset.bookings is not None
    origin, frequency = len(dataset) - 1, dataset.frequency
    bookings, rows = dataset.bookings.through(origin, horizon), origin + np.arange(1, horizon + 1)
    now = bookings.newest(origin)
    dates = dataset.dates(max(rows[-1], now) + 1)
    back = rows - comparable_rows(dates, frequency, dataset.calendar_columns(len(dates)))[rows]
    issues = np.arange(max(now - max(frequency.periods(CURVE_DAYS), LEAST_CURVE), 0), len(dates))

    # As (date of the count, date that is booked).
    counts = {
        name: bookings.at(rows - shift, issues[:, None] - shift)[..., 0] * _in_targets_unit(dataset, bookings)
        for name, shift in (("on_hand", 0), ("on_hand_last_year", back))
    }
    by_date = {name: each[now - issues[0]] for name, each in counts.items()}
    by_date["on_hand_last_week"] = counts["on_hand"][max(now - frequency.periods(7) - issues[0], 0)]
    is_reached = np.isfinite(by_date["on_hand"])
    curve = pd.DataFrame(
        {name: each[:, is_reached].sum(axis=1) for name, each in counts.items()},
        dates[issues].rename("as_of"),
    )
    curve = curve.mask(np.column_stack([issues, issues - back.min()]) > now) / (
        is_reached.sum() if dataset.is_rate else 1
    )
    return pd.DataFrame(by_date, dates[rows].rename("date")), curve


def _in_targets_unit(dataset: Dataset, bookings: Issued) -> float:
    """Return what one booking adds to a rate whose bookings are counted in rooms or seats, and else 1."""
    rows, target = np.arange(len(dataset)), dataset.target.to_numpy()
    final = bookings.at(rows, rows)[:, 0]
    is_paired = (final > 0) & (target > 0)
    are_counts = (bookings.values % 1 == 0).all() and ((target % 1 > 0).any() or bookings.values.max() > 100)
    return (
        np.median(target[is_paired] / final[is_paired])
        if dataset.is_rate and are_counts and is_paired.any()
        else 1
    )
