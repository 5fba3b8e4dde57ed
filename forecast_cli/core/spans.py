"""Stretches of time that are added up: a week, a month, a quarter, a year or a holiday break."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency, typed_period
from forecast_cli.core.snapshot import Array

By = Literal["week", "month", "quarter", "year", "holiday"]
DAY = pd.Timedelta(days=1)
_UNITS = {"week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_NAMES = {"week": "{:%G-W%V}", "month": "{:%Y-%m}", "quarter": "{0.year}-Q{0.quarter}", "year": "{:%Y}"}


@dataclass(frozen=True, order=True)
class Span:
    start: pd.Timestamp
    stop: pd.Timestamp
    """The instant just after it."""
    name: str
    kind: str = "holiday"

    @classmethod
    def holding(cls, instant: pd.Timestamp, kind: str) -> Self:
        """Weeks are ISO weeks, from Monday."""
        period = instant.to_period(_UNITS[kind])
        return cls(period.start_time, (period + 1).start_time, _NAMES[kind].format(period.start_time), kind)

    @classmethod
    def typed(cls, text: str) -> Self | None:
        """The span written as 2027, 2027-Q1, 2027-03 or 2027-W09. None for any other text."""
        with suppress(ValueError):
            if week := re.fullmatch(r"(\d{4})-?[Ww](\d\d?)", text.strip()):
                return cls.holding(pd.Timestamp.fromisocalendar(int(week[1]), int(week[2]), 1), "week")
            period = typed_period(text)
            for kind, unit in _UNITS.items():
                if period == period.start_time.to_period(unit):
                    return cls.holding(period.start_time, kind)
        return None

    @classmethod
    def of_days(cls, first: pd.Timestamp, last: pd.Timestamp, name: str, kind: str = "holiday") -> Self:
        return cls(first.normalize(), last.normalize() + DAY, name, kind)

    def a_year_before(self) -> Self:
        """The same week, month, quarter or year, a year earlier."""
        back = 364 * DAY if self.kind == "week" else pd.DateOffset(years=1)
        return self.holding(self.start - back, self.kind)

    def shares(self, dates: pd.DatetimeIndex, frequency: Frequency) -> Array:
        """How much of each period lies inside it. A week that straddles two months is split by its days."""
        starts, ends = frequency.starts(dates).to_numpy(), frequency.ends(dates).to_numpy()
        inside = np.minimum(ends, self.stop.to_numpy()) - np.maximum(starts, self.start.to_numpy())
        return np.maximum(inside / (ends - starts), 0)
