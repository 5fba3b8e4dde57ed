"""Stretches of time that are added up: a day, a week, a month, a quarter, a year or a holiday break."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from forecast_cli.core.periods import Frequency, typed_period
from forecast_cli.core.snapshot import Array

By = Literal["day", "week", "month", "quarter", "year", "holiday"]
DAY = pd.Timedelta(days=1)
_UNITS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_NAMES = {
    "day": "{:%Y-%m-%d}",
    "week": "{:%G-W%V}",
    "month": "{:%Y-%m}",
    "quarter": "{0.year}-Q{0.quarter}",
    "year": "{:%Y}",
}
TO_DATE = " to date"
"""Ends the name of a month or a year that is cut at the data's end."""
OF_MONTHS = ("month", "quarter", "year")
"""The kinds that are compared with the same dates a year before, as official statistics are."""


@dataclass(frozen=True, order=True)
class Span:
    start: pd.Timestamp
    stop: pd.Timestamp
    """The instant just after it."""
    name: str
    kind: str = "holiday"
    """One of `By`, or `days` for any other dates."""

    @classmethod
    def holding(cls, instant: pd.Timestamp, kind: str) -> Self:
        """Return the day, week, month, quarter or year that holds an instant. Weeks are ISO weeks, from Monday."""
        period = instant.to_period(_UNITS[kind])
        return cls(period.start_time, (period + 1).start_time, _NAMES[kind].format(period.start_time), kind)

    @classmethod
    def typed(cls, text: str) -> Self | None:
        """Return the span written as 2027, 2027-Q1, 2027-03, 2027-W09 or 2027-03-01; None for any other text."""
        with suppress(ValueError):
            if week := re.fullmatch(r"(\d{4})-?[Ww](\d\d?)", text.strip()):
                return cls.holding(pd.Timestamp.fromisocalendar(int(week[1]), int(week[2]), 1), "week")
            period = typed_period(text)
            for kind, unit in _UNITS.items():
                if period.freqstr.startswith(unit):
                    return cls.holding(period.start_time, kind)
        return None

    def previous(self) -> Self | None:
        """Return the dates of the day, week, month, quarter or year before this one. A holiday has none."""
        if self.kind == "week":  # Those of weekly data may begin on any day.
            return replace(self, start=self.start - 7 * DAY, stop=self.start)
        if self.kind in _UNITS and self == self.holding(self.start, self.kind):
            return self.holding(self.start - DAY, self.kind)
        return None

    def shares(self, dates: pd.DatetimeIndex, frequency: Frequency) -> Array:
        """Return how much of each period lies inside it."""
        return shares([self.start], [self.stop], edges_of(dates, frequency))[0]

    def a_year_before(self) -> Self:
        """Return the same dates, a year earlier."""
        year = pd.DateOffset(years=1)
        return replace(self, start=self.start - year, stop=self.stop - year)


def edges_of(dates: pd.DatetimeIndex, frequency: Frequency) -> np.ndarray:
    """Return the first instant of each period, and then the instant just after the last."""
    return np.append(frequency.starts(dates), frequency.ends(dates[-1:]))


def shares(starts: ArrayLike, stops: ArrayLike, edges: np.ndarray) -> Array:
    """Return how much of each period lies in each span, as (span, period).

    A week that straddles two months is split by its days.
    """
    starts, stops = (np.asarray(each, edges.dtype)[:, None] for each in (starts, stops))
    inside = np.minimum(edges[1:], stops) - np.maximum(edges[:-1], starts)
    return np.maximum(inside / np.diff(edges), 0)
