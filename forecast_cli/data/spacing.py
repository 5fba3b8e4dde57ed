"""The frequency of a set of dates."""

import numpy as np

from forecast_cli.core.periods import Frequency
from forecast_cli.data.arrays import day_of, without_gaps

_STEPS = {
    Frequency.DAILY: (1, 4),
    Frequency.WEEKLY: (6, 8),
    Frequency.MONTHLY: (26, 35),
    Frequency.QUARTERLY: (85, 95),
    Frequency.YEARLY: (360, 370),
}
"""The least and most days from one date to the next."""
DAY = np.timedelta64(1, "D")
EARLIEST, LATEST = np.datetime64("1800-01-01"), np.datetime64("2200-01-01")


def frequency_of(dates: np.ndarray) -> Frequency | None:
    """Return the frequency that these dates keep to, gaps apart, or None if they keep to none."""
    distinct = np.unique(without_gaps(dates))
    days = np.unique(day_of(distinct))
    if len(distinct) >= 1.5 * len(days) > 0:
        return minutes_apart(distinct) or Frequency.HOURLY
    if len(days) < 2:
        return None
    # The shorter steps are the series' own; the longer ones are gaps.
    step = np.sort(np.diff(days))[(len(days) - 2) // 4] / DAY
    return next((frequency for frequency, (least, most) in _STEPS.items() if least <= step <= most), None)


def minutes_apart(distinct: np.ndarray) -> Frequency | None:
    """Return the usual step of sorted times, if it is minutes that divide an hour and nearly all keep to it."""
    steps = np.diff(distinct) / np.timedelta64(1, "m")
    step = float(np.quantile(steps, 0.5, method="lower"))
    if step < 60 and step.is_integer() and 60 % step == 0 and np.mean(steps % step == 0) > 0.95:
        return Frequency("minute", int(step))
    return None


def is_regular(dates: np.ndarray) -> bool:
    """Return whether the dates fill most of a calendar. A mistyped one at either end does not count."""
    distinct = np.unique(without_gaps(dates))
    frequency = frequency_of(distinct)
    # The days of one month, read in another order, are years.
    if frequency is None or frequency == Frequency.YEARLY:
        return False
    steps = np.diff(distinct) / DAY / max(frequency, Frequency.HOURLY).days
    if len(steps) > 12:
        steps = steps[1:-1]
    return bool(steps.mean() < (3 if frequency.within_day else 1.6))
