"""Small made-up series for tests."""

from dataclasses import fields

import numpy as np
import pandas as pd

import forecast_cli as fc
from forecast_cli.core.periods import Frequency
from forecast_cli.data.dataset import Dataset

OFFSETS = {
    "15min": "15min",
    "hourly": "h",
    "daily": "D",
    "weekly": "W-MON",
    "monthly": "MS",
    "quarterly": "QS",
}
OFFSETS |= {"yearly": "YS", "5min": "5min"}


def dataset_of(target, search=None, known=None, frequency="daily", start="2021-01-04", **more):
    def frame(columns):
        rows = max([len(target), *(len(values) for values in (columns or {}).values())])
        return pd.DataFrame(
            columns or {}, pd.date_range(start, periods=rows, freq=OFFSETS[frequency]), dtype=float
        )

    dates = pd.date_range(start, periods=len(target), freq=OFFSETS[frequency])
    series = pd.Series(np.asarray(target, float), dates, name="visitors")
    return Dataset(Frequency.named(frequency), series, frame(search), frame(known), **more)


def weekly_pattern(rows=140, noise=2.0, seed=0):
    days = np.arange(rows)
    return 100 + 20 * np.sin(2 * np.pi * days / 7) + np.random.default_rng(seed).normal(0, noise, rows)


def days_near(level, dates, noise=0.04, seed=0):
    """Busier at weekends."""
    weekdays = np.array([0.8, 0.8, 0.85, 0.9, 1, 1.4, 1.25])[dates.day_of_week]
    return pd.Series(
        level * weekdays * np.random.default_rng(seed).lognormal(0, noise, len(dates)), dates, name="n"
    )


def predicted(data, horizon, **dataset):
    return fc.predict({"dataset": dataset}, data, horizon=horizon)


def assert_same_snapshot(one, other):
    for field in fields(one):
        mine, theirs = getattr(one, field.name), getattr(other, field.name)
        if isinstance(mine, pd.Index):
            mine, theirs = mine.to_numpy(), theirs.to_numpy()
        np.testing.assert_equal(mine, theirs, err_msg=field.name)
