"""Fairs, free days and anniversaries that no calendar lists, but that come back on the same date or weekday."""

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array
from forecast_cli.models.calendar.effect import Effect
from forecast_cli.models.calendar.shapes import stacked

YEARS = 3


def oddness(errors: Array) -> Array:
    """Each day's one-step error, less what it shared with the days around it."""
    own = errors - pd.Series(errors).rolling(9, center=True, min_periods=1).median().to_numpy()
    own[: int(np.isfinite(own).argmax()) + 14] = np.nan  # The filter had yet to learn the week.
    return own


def echoes(oddness: Array, dates: pd.DatetimeIndex, start: int) -> list[Effect]:
    """For `dates`, which begin at row `start`. How much comes back is learnt like any other effect."""
    padded, faint, repeated = np.append(oddness, np.nan), [], []
    for lags in _lags(dates):
        rows = start + np.arange(len(dates))[:, None] - lags
        past = padded[np.where((rows >= 0) & (rows < len(oddness)), rows, -1)]
        past, years = np.nan_to_num(past), np.isfinite(past).sum(axis=1)
        twice = np.median(past, axis=1)
        faint += [
            past.clip(-2, 2).sum(axis=1) / (years + 1),
            twice.clip(-2, 2),
            past[:, 0] - past[:, 0].clip(-1.5, 1.5),
        ]
        repeated.append(twice - twice.clip(-2, 2))
    # What was large at least twice is no accident. The filter would go on calling it an outlier.
    largest = np.take_along_axis(np.array(repeated), np.abs(repeated).argmax(axis=0)[None], axis=0)[0]
    return [
        Effect("echo", 0.015, stacked(*faint), group="season", is_slow=True),
        Effect("returning event", 0.1, stacked(largest), group="event", is_slow=True, mean=0.6),
    ]


def _lags(dates: pd.DatetimeIndex) -> list[np.ndarray]:
    """(day, year) back to: the nearest same weekday, the same date, and the same weekday in that week of the month."""
    by_date = np.column_stack(
        [(dates - (dates - pd.DateOffset(years=back))).days for back in range(1, YEARS + 1)]
    )
    day_of_week = (np.asarray(dates.day)[:, None] - 1) % 7
    return [
        7 * np.round(by_date / 7).astype(int),
        by_date,
        by_date + day_of_week - (day_of_week + by_date) % 7,
    ]
