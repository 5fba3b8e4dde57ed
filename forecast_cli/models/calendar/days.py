"""The effects of a daily or hourly series.

Each prior is a variance, in units of the typical change from one week to the next. The data moves it.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array
from forecast_cli.models.calendar.covariance import Effect
from forecast_cli.models.calendar.shapes import (
    bumps,
    crossed,
    cyclic,
    fading,
    instant,
    one_hot,
    stacked,
)

Calendar = Mapping[str, np.ndarray]

MONDAY, WEDNESDAY, FRIDAY, SATURDAY, SUNDAY = 0, 2, 4, 5, 6
LONG_BREAK = 5


def daily(dates: pd.DatetimeIndex, calendar: Calendar, yearly: bool) -> list[Effect]:
    lags = np.arange(len(dates), dtype=float)
    weekday = np.asarray(dates.day_of_week)
    kinds = one_hot(_acts_like(weekday, calendar))
    off = stacked(calendar.get("day_off", weekday >= SATURDAY))
    effects = [
        Effect("noise", 0.1, memory=instant(lags)),
        Effect("spell", 0.2, memory=fading(lags, 2)),
        Effect("weeks", 0.2, memory=fading(lags, 12)),
        Effect("level", 3, memory=fading(lags, 1000)),
        Effect("drift", 0.3, stacked(lags / YEAR)),
        Effect("kind of day", 1, kinds, fading(lags, 3000), is_calendar=True),
        Effect("weekday", 0.05, one_hot(weekday), is_calendar=True),
        Effect("recent days off", 0.05, off, fading(lags, 20)),
        Effect("noise on days off", 0.02, off, instant(lags)),
    ]
    if yearly:
        year = cyclic(lags, YEAR, 10) * fading(lags, 2000)
        effects += [
            Effect("year", 0.15, memory=year),
            Effect("year in detail", 0.025, memory=cyclic(lags, YEAR, 2.5) * fading(lags, 2000)),
            Effect("kind of day by year", 0.02, kinds, year),
            Effect("days off by year", 0.05, off, year),
        ]
    return effects + (_holidays(weekday, calendar, lags) if calendar else [])


def hourly(dates: pd.DatetimeIndex, calendar: Calendar) -> list[Effect]:
    lags = np.arange(len(dates), dtype=float)
    weekday = np.asarray(dates.day_of_week)
    kinds = one_hot(_acts_like(weekday, calendar))
    off = one_hot(calendar.get("day_off", weekday >= SATURDAY))
    same_hour = (lags % 24 == 0) * fading(lags, 24 * 365)
    near_hour = cyclic(lags, 24, 3)
    effects = [
        Effect("noise", 0.1, memory=instant(lags)),
        Effect("spell", 0.2, memory=fading(lags, 4)),
        Effect("days", 0.1, memory=fading(lags, 48)),
        Effect("level", 1, memory=fading(lags, 24 * 200)),
        Effect("hour", 10, memory=same_hour, is_calendar=True),
        Effect("recent hours", 0.1, memory=near_hour * fading(lags, 24 * 7)),
        Effect("hour on days off", 2, off, same_hour, is_calendar=True),
        Effect("kind of day", 0.2, kinds, near_hour, is_calendar=True),
        Effect("kind of day in detail", 0.05, kinds, same_hour, is_calendar=True),
    ]
    if calendar:
        in_break = stacked(calendar["holiday_break"])
        effects += [
            Effect("break", 1, in_break, near_hour, is_calendar=True),
            Effect("this break", 0.5, in_break, near_hour * fading(lags, 72)),
        ]
    return effects


def _acts_like(weekday: np.ndarray, calendar: Calendar) -> np.ndarray:
    """The ordinary day that each day is most like, so that a first holiday already has a forecast."""
    if not calendar:
        return weekday
    in_break, works = calendar["holiday_break"] > 0, calendar["day_off"] == 0
    rules = [
        (in_break & (calendar["break_day"] == calendar["break_length"]), SUNDAY),
        (in_break, SATURDAY),
        (works & (calendar["days_to_break"] == 1), FRIDAY),
        (works & (calendar["days_since_break"] == 1), MONDAY),
        (calendar["makeup_workday"] > 0, WEDNESDAY),
    ]
    return np.select([days for days, _ in rules], [kind for _, kind in rules], default=weekday)


def _holidays(weekday: np.ndarray, calendar: Calendar, lags: Array) -> list[Effect]:
    day, length, names = calendar["break_day"], calendar["break_length"], calendar["holiday"]
    before, after = calendar["days_to_break"], calendar["days_since_break"]
    in_break, makeup, weekend = day > 0, calendar["makeup_workday"] > 0, weekday >= SATURDAY
    # People keep the lunar new year by the moon, wherever that year's official break starts.
    moon = calendar.get("lunar_offset", np.full(len(day), np.inf))
    by_the_break = np.where((moon >= -4) & (moon <= 10), 0.3, 1.0)[:, None]

    position = bumps((day - 0.5) / np.maximum(length, 1), 0, 1, 0.25) * in_break[:, None] * by_the_break
    ends = stacked(in_break, 0.5 * (day == 1), 0.5 * (in_break & (day == length))) * by_the_break
    shape = stacked(ends, 0.7 * position)
    lengths = bumps(np.log(np.maximum(length, 1)), 0, 2.4, 0.6)
    itself = stacked(in_break & ~weekend, calendar["public_holiday"], calendar["public_holiday"] * weekend)
    lead_up, aftermath = _approach(before) * by_the_break, _approach(after) * by_the_break
    around_long = stacked(
        lead_up * stacked(calendar["next_length"] >= LONG_BREAK),
        aftermath * stacked(calendar["last_length"] >= LONG_BREAK),
    )
    named = one_hot(names, in_break)
    just_ended = one_hot(names[np.maximum(lags - after, 0).astype(int)], (after > 0) & (after <= lags))

    lasting = {
        "break": (2.5, shape),
        "break by length": (0.8, crossed(lengths, shape)),
        "holiday itself": (0.8, itself),
        "make-up day": (1.2, stacked(makeup, one_hot(weekday, makeup) * 0.5)),
        "around a break": (0.5, stacked(lead_up, aftermath)),
        "around a long break": (0.5, around_long),
        "bridge day": (0.5, _bridges(weekday, calendar)),
        "holiday by name": (0.8, named),
        "holiday by name and day": (0.25, crossed(named, position)),
        "holiday itself by name": (0.8, named * stacked(calendar["public_holiday"] * ~weekend)),
        "day after by name": (0.3, just_ended * stacked(after == 1)),
        "after a holiday by name": (0.12, just_ended * stacked(fading(after - 1, 3))),
    }
    if "lunar_offset" in calendar:
        for width, prior in (12, 5.0), (4, 2.0), (1.5, 0.7):
            lasting[f"lunar new year, {width} days"] = (prior, bumps(moon, -24, 30, width))
    breaks = stacked(in_break)
    near = stacked(np.isin(before, (1, 2)) | np.isin(after, (1, 2)) | makeup)
    return [
        *(Effect(name, prior, columns, is_calendar=True) for name, (prior, columns) in lasting.items()),
        Effect("noise in a break", 0.1, breaks, instant(lags)),
        Effect("this break", 0.2, breaks, fading(lags, 4)),
        Effect("noise near a break", 0.05, near, instant(lags)),
    ]


def _approach(distance: Array) -> Array:
    """`distance` counts days to or from a break, and is 0 far from one."""
    gradual = (distance > 0) * fading(distance - 1, 3)
    return stacked(distance == 1, 0.6 * (distance == 2), 0.4 * (distance == 3), 0.6 * gradual)


def _bridges(weekday: np.ndarray, calendar: Calendar) -> Array:
    """Short runs of workdays between a break and a weekend, which many take off; and weekends near a break."""
    works, before, after = calendar["day_off"] == 0, calendar["days_to_break"], calendar["days_since_break"]
    run = np.minimum(
        np.where(before > 0, weekday + before, 5), np.where(after > 0, FRIDAY - weekday + after, 5)
    )
    run = np.where(works & (weekday < SATURDAY), run, 5)
    near = np.isin(before, (1, 2, 3, 4)) | np.isin(after, (1, 2, 3, 4))
    return stacked(run == 1, run == 2, run <= 3, near & ~works)
