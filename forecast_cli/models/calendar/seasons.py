"""The effects of a weekly, monthly or quarterly series.

Each prior is a variance, in units of the typical surprise in a change on the year before.
"""

from collections.abc import Mapping

import numpy as np

from forecast_cli.core.periods import YEAR, Frequency
from forecast_cli.models.calendar.covariance import Effect
from forecast_cli.models.calendar.shapes import cyclic, fading, instant, smooth, stacked

# Each effect's prior, and its counts of days with what a large change in each would be.
_COUNTS = {
    "days off": (0.2, {"day_off": 4, "holiday_break": 8, "days": 2}),
    "lunar new year": (1.5, {"lunar_before": 15, "lunar_festival": 7, "lunar_after": 14}),
}


def seasonal(
    rows: int, frequency: Frequency, calendar: Mapping[str, np.ndarray], growth: str
) -> list[Effect]:
    lags = np.arange(rows, dtype=float)
    year = YEAR / 7 if frequency == Frequency.WEEKLY else frequency.season
    months = lags * 12 / year
    same_period, near_period = cyclic(lags, year, 0.3), cyclic(months, 12, 2.5)
    effects = [
        Effect("noise", 0.15, memory=instant(lags)),
        Effect("spell", 0.1, memory=fading(months, 2)),
        Effect("months", 0.2, memory=fading(months, 10)),
        Effect("level", 10, memory=fading(months, 1000)),
        Effect("period", 2, memory=same_period, is_calendar=True),
        Effect("season", 2, memory=near_period, is_calendar=True),
        Effect("changing period", 0.3, memory=same_period * fading(months, 100), is_calendar=True),
        Effect("changing season", 0.3, memory=near_period * fading(months, 100), is_calendar=True),
    ]
    if growth == "changing":
        effects.append(Effect("growth", 10, memory=smooth(months, 100)))
    else:
        effects.append(Effect("growth", 0.3 if growth == "steady" else 0.03, stacked(months) / 12))
    for name, (prior, sizes) in _COUNTS.items():
        if columns := [calendar[key] / size for key, size in sizes.items() if key in calendar]:
            effects.append(Effect(name, prior, stacked(*columns), is_calendar=True))
    return effects
