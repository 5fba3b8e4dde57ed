"""The effects of a weekly, monthly, quarterly or yearly series.

Each prior is a variance, in units of the typical surprise in a change on the year before.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from forecast_cli.core.periods import YEAR, Frequency
from forecast_cli.core.snapshot import BREAK_PREFIX, Array
from forecast_cli.models.calendar.bases import cyclic_bumps, one_hot, stacked, year_phase
from forecast_cli.models.calendar.effect import Effect, fixed

# Each effect's prior, and its counts of days with what a large change in each would be.
_COUNTS = {
    "days off": (0.2, {"day_off": 4, "holiday_break": 8, "days": 2}),
    "lunar new year": (1.5, {"lunar_before": 15, "lunar_festival": 7, "lunar_after": 14}),
    "easter": (1.0, {"easter_before": 7, "easter_after": 8}),
    "ramadan": (1.0, {"ramadan": 22, "eid_before": 7, "eid_after": 10}),
    "school holidays": (0.5, {"school_break": 14}),
}


def seasonal(
    dates: pd.DatetimeIndex, frequency: Frequency, calendar: Mapping[str, np.ndarray], growth: str
) -> list[Effect]:
    """Return the effects of a series of weeks or longer periods."""
    month, is_weekly = YEAR / 12 / frequency.days, frequency == Frequency.WEEKLY
    effects = [
        Effect("noise", 0.15, span=0),
        Effect("spell", 0.1, span=(0.5 if is_weekly else 2) * month),
        Effect("months", 0.2, span=(4 if is_weekly else 10) * month),
        Effect("level", 10, span=1000 * month),
    ]
    if growth == "changing":
        effects.append(Effect("growth", 0.01 / month**2, span=30 * month, is_slope=True))
    else:
        effects.append(
            Effect("growth", (0.4 if growth == "steady" else 0.03) / (12 * month) ** 2, is_slope=True)
        )
    if is_weekly:
        phase = year_phase(dates + pd.Timedelta(days=3))
        seasons: dict[str, tuple[float, Array]] = {
            "period": (1, cyclic_bumps(phase, 52)),
            "season": (2, cyclic_bumps(phase, 12)),
        }
    else:
        period = frequency.numbers(dates.to_numpy()) % frequency.season
        seasons = {"period": (2, one_hot(period, range(frequency.season)))}
        if frequency.season > 4:
            seasons["season"] = (2, cyclic_bumps(period / frequency.season, 5))
    for name, (_prior, columns) in seasons.items():
        if name == "season" or frequency.season in (4, 12):
            prior = 0.6 if name == "season" else 0.3
            effects.append(Effect(f"changing {name}", prior, columns, 100 * month, "season", is_slow=True))
    shorter, holidays = 2 if is_weekly else 1, {}  # A day is more of a week than of a month.
    for name, (prior, sizes) in _COUNTS.items():
        if counts := [calendar[key] / size * shorter for key, size in sizes.items() if key in calendar]:
            holidays[name] = (prior, stacked(*counts))
    if breaks := [np.minimum(days, 5) / 4 for key, days in calendar.items() if key.startswith(BREAK_PREFIX)]:
        holidays["holiday by name"] = (1 if is_weekly else 0.02, stacked(*breaks))
    return effects + fixed("season", seasons) + fixed("holiday", holidays)
