"""What a forecast is compared with: the same periods, and the same holiday, a year before."""

import numpy as np
import pandas as pd

from forecast_cli.core.periods import YEAR, Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.core.stretches import stretches

WHOLE_WEEKS = 364
A_MONTH = 28
MOVES_BY = 45
"""Days by which a lunar holiday, or Easter, may move from one year to the next."""


def year_in_periods(frequency: Frequency, first: pd.Timestamp, horizon: int) -> int:
    """How far back last year is. Under a month of days meets the same weekdays, and a longer span the same dates."""
    if not frequency.by_day:
        return frequency.season
    if horizon < frequency.periods(A_MONTH):
        return frequency.periods(WHOLE_WEEKS)
    return frequency.periods((first - (first - pd.DateOffset(years=1))).days)


def as_counted(actual: Array, frequency: Frequency) -> Array:
    """With zero at the hours or on the weekday that never have a row. Other gaps stay, and spoil a total."""
    slots = np.arange(len(actual)) % frequency.cycle
    return np.where(np.bincount(slots, ~np.isnan(actual))[slots] > 0, actual, 0.0)


def break_a_year_before(in_break: np.ndarray, start: int, frequency: Frequency) -> np.ndarray:
    """The rows of last year's break, given those of every break of its name and the first row of this one."""
    for first, stop in stretches(in_break):
        if first > 0 and abs((start - first) * frequency.days - YEAR) <= MOVES_BY:
            return np.arange(first, stop)
    return np.arange(0)
