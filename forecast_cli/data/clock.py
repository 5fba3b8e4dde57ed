"""Periods as consecutive whole numbers, and the dates that label them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency, typed_period

SECOND = np.timedelta64(1, "s")
_FAR = 2**62
_SPARE = 64
_date_range = lru_cache(maxsize=1024)(pd.date_range)


@dataclass(frozen=True)
class Clock:
    """Numbers the periods of a frequency."""

    frequency: Frequency
    label: pd.Timestamp = pd.Timestamp("2001-01-01")  # noqa: RUF009
    """The date of any one period. It shows the weekday of weeks, and which day of a month or quarter names it."""

    def numbers(self, instants: np.ndarray) -> np.ndarray:
        """Return the number of the period that holds each instant."""
        return self.frequency.numbers(instants, self.label.weekday())

    def number(self, instant: pd.Timestamp) -> int:
        """Return the number of the period that holds one instant."""
        return int(self.numbers(instant.to_datetime64()))

    def starts(self, numbers: Any) -> np.ndarray:
        """Return the first instant of each period."""
        return self.frequency.first_instants(numbers, self.label.weekday())

    def ending_in(self, numbers: np.ndarray, other: "Clock") -> np.ndarray:
        """Return the numbers of the periods of `other` in which these periods end."""
        return other.numbers(self.starts(numbers + 1) - SECOND)

    def dates(self, first: int, count: int) -> pd.DatetimeIndex:
        """Return the dates of `count` periods from number `first`."""
        return dates_from(
            pd.Timestamp(self.starts(np.int64(first))), self.frequency.offset(self.label), count
        )

    def span(self, first: str | None, last: str | None) -> tuple[int, int]:
        """Return the numbers of the first and last period between two dates of a config. Either may be None."""
        # A week goes by its date, and any other period by all of its time.
        lead = pd.Timedelta(days=6 * (self.frequency == Frequency.WEEKLY))
        return (
            self.number(typed_period(first).start_time.as_unit("s") + lead) if first else -_FAR,
            self.number(typed_period(last).end_time) if last else _FAR,
        )

    def within(self, numbers: np.ndarray, spans: Iterable[tuple[str | None, str | None]]) -> np.ndarray:
        """Return a mask of the periods that lie in any of a config's spans of dates."""
        is_inside = np.zeros(np.shape(numbers), bool)
        for first, last in starmap(self.span, spans):
            is_inside |= (first <= numbers) & (numbers <= last)
        return is_inside

    def is_confirmed(self, number: np.ndarray, confirmed: list[str]) -> bool:
        """Return whether a period is among the config's `confirmed` dates."""
        return bool(self.within(number, zip(confirmed, confirmed, strict=True)))

    def text(self, number: np.ndarray) -> str:
        """Return a period's date in the form that `confirmed` takes."""
        start = pd.Timestamp(self.starts(number))
        return start.strftime("%Y-%m" if self.frequency == Frequency.MONTHLY else self.frequency.iso_format)


def dates_from(start: pd.Timestamp, step: pd.offsets.BaseOffset, count: int) -> pd.DatetimeIndex:
    """Return `count` dates from `start`. pandas makes months one at a time, so a longer run is made and shared."""
    return _date_range(start, periods=(count // _SPARE + 1) * _SPARE, freq=step, unit="us")[:count]
