"""The effects of a daily or hourly series.

Each prior is a variance, in units of the typical change from one week to the next. The data moves it.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from forecast_cli.models.calendar.covariance import Effect
from forecast_cli.models.calendar.shapes import (
    YEAR,
    bumps,
    crossed,
    cyclic,
    fading,
    instant,
    one_hot,
    smooth,
    stacked,
)
from forecast_cli.snapshot import Array

Calendar = Mapping[str, np.ndarray]

MONDAY, WEDNESDAY, FRIDAY, SATURDAY, SUNDAY = 0, 2, 4, 5, 6
LONG_BREAK = 5


def daily(dates: pd.DatetimeIndex, calendar: Calendar, yearly: bool, growth: bool) -> list[Effect]:
    lags = np.arange(len(dates), dtype=float)
    weekday = np.asarray(dates.dayofweek)
    kinds = one_hot(_acts_like(weekday, calendar))
    off = stacked(calendar.get("day_off", weekday >= SATURDAY))
    effects = [
        Effect("noise", 0.1, memory=instant(lags)),
        Effect("spell", 0.2, memory=fading(lags, 2)),
        Effect("weeks", 0.2, memory=fading(lags, 12)),
        Effect("level", 3, memory=fading(lags, 1000)),
        Effect("kind of day", 1, kinds, fading(lags, 3000), is_calendar=True),
        Effect("weekday", 0.05, one_hot(weekday), is_calendar=True),
        Effect("recent days off", 0.05, off, fading(lags, 20)),
        Effect("noise on days off", 0.02, off, instant(lags)),
    ]
    if growth:
        effects.append(Effect("swell", 0.1, memory=smooth(lags, 40)))
    if yearly:
        year = cyclic(lags, YEAR, 10) * fading(lags, 2000)
        effects += [
            Effect("year", 0.3, memory=year),
            Effect("year in detail", 0.05, memory=cyclic(lags, YEAR, 2.5) * fading(lags, 2000)),
            Effect("kind of day by year", 0.02, kinds, year),
            Effect("days off by year", 0.1, off, year),
        ]
    return effects + (_holidays(weekday, calendar, lags) if calendar else [])


def hourly(dates: pd.DatetimeIndex, calendar: Calendar, growth: bool) -> list[Effect]:
    lags = np.arange(len(dates), dtype=float)
    weekday = np.asarray(dates.dayofweek)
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
    if growth:
        effects.append(Effect("swell", 0.1, memory=smooth(lags, 24 * 40)))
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
    return np.select(*zip(*rules, strict=True), default=weekday)


def _holidays(weekday: np.ndarray, calendar: Calendar, lags: Array) -> list[Effect]:
    day, length, names = calendar["break_day"], calendar["break_length"], calendar["holiday"]
    before, after = calendar["days_to_break"], calendar["days_since_break"]
    in_break, makeup = day > 0, calendar["makeup_workday"] > 0
    weekend = weekday >= SATURDAY

    position = bumps((day - 0.5) / np.maximum(length, 1), 0, 1, 0.25) * in_break[:, None]
    shape = stacked(in_break, position * 0.7, 0.5 * (day == 1), 0.5 * (in_break & (day == length)))
    lengths = bumps(np.log(np.maximum(length, 1)), 0, 2.4, 0.6)
    sorts = stacked(in_break & ~weekend, calendar["public_holiday"], calendar["public_holiday"] * weekend)
    lead_up = stacked(_approach(before), _approach(after))
    near_long = np.repeat(stacked(calendar["next_length"], calendar["last_length"]) >= LONG_BREAK, 4, axis=1)
    named = one_hot(names, in_break)
    just_ended = one_hot(names[np.maximum(lags - after, 0).astype(int)], (after > 0) & (after <= lags))
    near = stacked(((before > 0) & (before <= 2)) | ((after > 0) & (after <= 2)) | makeup)

    lasting = {
        "break": (1.0, shape),
        "break by length": (0.3, crossed(lengths, shape)),
        "holiday itself": (0.3, sorts),
        "make-up day": (0.5, stacked(makeup, one_hot(weekday, makeup) * 0.5)),
        "around a break": (0.2, lead_up),
        "around a long break": (0.2, lead_up * near_long),
        "holiday by name": (0.3, named),
        "holiday by name and day": (0.1, crossed(named, position)),
        "after a holiday by name": (0.05, just_ended * fading(after - 1, 3)[:, None]),
    }
    if "lunar_offset" in calendar:
        for width, prior in (12, 1.0), (4, 0.3), (1.5, 0.1):
            lasting[f"lunar new year, {width} days"] = (
                prior,
                bumps(calendar["lunar_offset"], -24, 30, width),
            )
    breaks = stacked(in_break)
    return [
        *(Effect(name, prior, columns, is_calendar=True) for name, (prior, columns) in lasting.items()),
        Effect("noise in a break", 0.1, breaks, instant(lags)),
        Effect("this break", 0.2, breaks, fading(lags, 4)),
        Effect("noise near a break", 0.05, near, instant(lags)),
    ]


def _approach(distance: Array) -> Array:
    return stacked(
        distance == 1,
        0.6 * (distance == 2),
        0.4 * (distance == 3),
        0.6 * (distance > 0) * fading(distance - 1, 3),
    )
