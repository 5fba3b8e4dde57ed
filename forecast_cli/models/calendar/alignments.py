"""The ways in which a day can be the same as one of another year: by date, by weekday, by the moon, or by holiday."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from forecast_cli.core.occasions import NONE, event_labels, numbered, within
from forecast_cli.core.stretches import lengths_as_known

AROUND_A_BREAK = 7
FEAST_REACH = {"lunar_offset": 29, "easter_offset": 63, "eid_offset": 180}
"""The days on each side of a moving feast that are counted from it."""


def alignments(dates: pd.DatetimeIndex, calendar: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return, for each way of matching days, a label that a day shares with its like in other years."""
    month, day, weekday = (np.asarray(each, np.int64) for each in (dates.month, dates.day, dates.day_of_week))
    days_left = np.asarray(dates.days_in_month) - day
    labels = {
        "date": month * 32 + day,
        "weekday": (month * 7 + weekday) * 5 + (day - 1) // 7,
        "last weekday": np.where(days_left < 7, month * 7 + weekday, NONE),
    }
    for key, reach in FEAST_REACH.items():
        if key in calendar:
            labels[key] = np.where(np.abs(calendar[key]) <= reach, calendar[key].astype(int) + reach, NONE)
    if "lunar_offset" in calendar:
        labels["lunar date"] = np.where(labels["lunar_offset"] == NONE, _lunar_dates(dates), NONE)
    if "event_name" in calendar:
        labels["event"] = _by_day_of_run(event_labels(calendar, len(dates)))
    if calendar:
        labels["holiday"], labels["break"] = (
            _by_day_of_run(numbered(calendar["holiday_name"])),
            _break_days(calendar),
        )
    return labels


def _by_day_of_run(labels: np.ndarray) -> np.ndarray:
    """Return labels that also tell the first, second and later days of an occasion apart."""
    return within(labels, lengths_as_known(np.append(False, labels[1:] == labels[:-1]), 0))


def _break_days(calendar: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return a label for each day of each named break, and for each day just before or after it."""
    before, after, day = calendar["days_to_break"], calendar["days_since_break"], calendar["break_day"]
    just_ended = calendar["holiday"][(np.arange(len(day)) - after.astype(int)).clip(0)]
    is_before = (before > 0) & (before <= AROUND_A_BREAK) & ((after == 0) | (before <= after))
    cases = [day > 0, is_before, (after > 0) & (after <= AROUND_A_BREAK)]
    names = np.select(cases, [calendar["holiday"], calendar["next_holiday"], just_ended], "")
    return within(numbered(names), np.select(cases, [day, -before, -AROUND_A_BREAK - after]))


def _lunar_dates(dates: pd.DatetimeIndex) -> np.ndarray:
    """Return a label for each month and day of the Chinese calendar. A leap month has none."""
    starts = np.concatenate(
        [_lunar_month_starts(year) for year in range(dates[0].year - 1, dates[-1].year + 1)]
    )
    days = dates.to_numpy().astype("datetime64[D]")
    month = np.searchsorted(starts, days, side="right") - 1
    day = (days - starts[month]).astype(int)
    return np.where(day < 30, month % 12 * 30 + day, NONE)


@cache
def _lunar_month_starts(year: int) -> np.ndarray:
    """Return the first days of the twelve ordinary months of a Chinese lunar year, as Gregorian dates."""
    from borax.calendars.lunardate import LunarDate

    known = min(max(year, 1900), 2099)
    return np.array([LunarDate(known, month, 1).to_solar_date() for month in range(1, 13)], "datetime64[D]")
