"""Fairs, free days and anniversaries that no calendar lists, but that come back on the same date or weekday."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from forecast_cli.core.periods import days_back
from forecast_cli.core.snapshot import Array
from forecast_cli.models.calendar.bases import stacked
from forecast_cli.models.calendar.effect import Effect

YEARS = 3
ORDINARY = 2.0
"""Anomalies up to this size are as likely to be the weather."""
FORTNIGHT = 15


def anomalies_of(adjusted: Array) -> Array:
    """Each day of a series that has had the calendar taken out, less the days around it."""
    return adjusted - pd.Series(adjusted).rolling(FORTNIGHT, center=True, min_periods=1).median().to_numpy()


def recurring_effects(anomalies: Array, dates: pd.DatetimeIndex, start: int) -> list[Effect]:
    """For `dates`, which begin at row `start`. How much comes back is learnt like any other effect."""
    rows = start + np.arange(len(dates))[:, None] - np.array(_lags(dates))
    past = np.append(anomalies, np.nan)[np.where((rows >= 0) & (rows < len(anomalies)), rows, -1)]
    past, years = np.nan_to_num(past), np.isfinite(past).sum(axis=2)
    mild = past.clip(-ORDINARY, ORDINARY)
    # The median of three years or the lesser of two, so that what stands out did so twice.
    twice = np.median(past - mild, axis=2)
    once = np.maximum(past - mild, 0).sum(axis=2) * (years == 1)
    # A festival keeps to one way of counting on all its days: that on which the years agree most.
    padded = np.pad(np.abs(twice), [(0, 0), (FORTNIGHT // 2,) * 2], "symmetric")
    counting = sliding_window_view(padded, FORTNIGHT, axis=1).mean(axis=2).round(6).argmax(axis=0)[None]
    # The lesser of two understates it, so their mean is taken as far as they agree.
    size = np.where(
        years == 2,
        np.minimum(np.abs(past.sum(axis=2)) / 2, 1.25 * (np.abs(twice) + ORDINARY)),
        np.abs(twice) + ORDINARY,
    )
    large = np.take_along_axis(size * np.tanh(twice), counting, axis=0)[0]
    return [
        Effect("recurring", 0.015, (mild.sum(axis=2) / (years + 1)).T, group="season", is_slow=True),
        Effect("recurring event", 0.1, stacked(large), group="event", is_slow=True, mean=1.0),
        Effect(
            "last year's event",
            0.1,
            stacked(once[0] + ORDINARY * np.tanh(once[0])),
            group="event",
            is_slow=True,
            mean=0.6,
        ),
    ]


def _lags(dates: pd.DatetimeIndex) -> list[np.ndarray]:
    """(day, year) back to: the same date, the nearest same weekday, and the same weekday in that week of the month."""
    by_date = np.column_stack([days_back(dates, years) for years in range(1, YEARS + 1)])
    day_of_week = (np.asarray(dates.day)[:, None] - 1) % 7
    return [
        by_date,
        7 * np.round(by_date / 7).astype(int),
        by_date + day_of_week - (day_of_week + by_date) % 7,
    ]
