"""Frequencies, and the stretch of time that a date stands for."""

import re
import unicodedata
from enum import StrEnum

import pandas as pd


class Frequency(StrEnum):
    """In order from fine to coarse."""

    HOURLY = "hourly"
    DAILY = "daily"
    WEEKLY = "weekly"
    MONTHLY = "monthly"
    QUARTERLY = "quarterly"

    @property
    def season(self) -> int:
        return {"hourly": 24, "daily": 7, "weekly": 52, "monthly": 12, "quarterly": 4}[self]

    @property
    def by_day(self) -> bool:
        """Whether a period lies inside one day, and so has a weekday and is a holiday or not."""
        return self in (Frequency.HOURLY, Frequency.DAILY)

    @property
    def cycle(self) -> int:
        """Periods after which a timetable repeats: a week of hours or days, and else a season."""
        return 7 * 24 if self is Frequency.HOURLY else self.season

    @property
    def short_gap(self) -> int:
        """The longest run of missing periods that may be filled and used as training input."""
        return {"hourly": 24, "daily": 7, "weekly": 2, "monthly": 2, "quarterly": 1}[self]

    @property
    def memory(self) -> int:
        """Periods of past errors that show how well a model does now."""
        return {"hourly": 672, "daily": 364, "weekly": 104, "monthly": 36, "quarterly": 24}[self]

    @property
    def unit(self) -> str:
        return {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month"}.get(self, "quarter")

    @property
    def iso_format(self) -> str:
        return "%Y-%m-%d %H:%M" if self is Frequency.HOURLY else "%Y-%m-%d"

    def starts(self, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """The first instant of each period. A week is dated by its first day."""
        if self in (Frequency.MONTHLY, Frequency.QUARTERLY):
            return dates.to_period("M" if self is Frequency.MONTHLY else "Q").to_timestamp()
        return dates

    def ends(self, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """The instant just after each period, at which its value is published."""
        lengths = {"hourly": {"hours": 1}, "daily": {"days": 1}, "weekly": {"days": 7}}
        length = lengths.get(self, {"months": 1 if self is Frequency.MONTHLY else 3})
        return self.starts(dates) + pd.DateOffset(**length)


_TYPED_DATE = re.compile(
    r"(?P<year>\d{4})年?(?:[-/. ]?(?:[Qq](?P<quarter>[1-4])|(?P<month>\d\d?)月?"
    r"(?:[-/. ]?(?P<day>\d\d?)日?(?:[ T](?P<hour>\d\d?):\d\d(?::\d\d)?)?)?))?"
)


def typed_period(text: str) -> pd.Period:
    """The year, quarter, month, day or hour that a user typed, so `end: 2019` can mean all of 2019."""
    found = _TYPED_DATE.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if found:
        parts = {key: int(value) for key, value in found.groupdict().items() if value}
        unit = {"year": "Y", "quarter": "Q", "month": "M", "day": "D", "hour": "h"}[list(parts)[-1]]
        try:
            pd.Timestamp(**({"month": 1, "day": 1} | {k: v for k, v in parts.items() if k != "quarter"}))
            return pd.Period(freq=unit, **parts)
        except ValueError:
            pass
    raise ValueError(f"{text!r} is not a date; write the year first, as in 2024-05-01 or 2019-12")
