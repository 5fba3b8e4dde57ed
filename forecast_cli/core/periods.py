"""Frequencies, and all arithmetic on the stretch of time that a date stands for."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset
from pydantic_core import core_schema

from forecast_cli.core.text import N_, _, ngettext

YEAR = 365.25
_DAYS_IN = {"minute": 1 / 1440, "day": 1, "month": YEAR / 12}
_NUMPY_UNIT = {"minute": "m", "day": "D", "month": "M"}
_NAMED = {
    N_("hourly"): ("minute", 60),
    N_("daily"): ("day", 1),
    N_("weekly"): ("day", 7),
    N_("monthly"): ("month", 1),
    N_("quarterly"): ("month", 3),
    N_("yearly"): ("month", 12),
}
_NAMED |= {f"{minutes}min": ("minute", minutes) for minutes in range(1, 60) if 60 % minutes == 0}


@dataclass(frozen=True)
class Frequency:
    """A period is `multiple` of `unit`: an hour is 60 minutes, a week 7 days and a year 12 months."""

    unit: Literal["minute", "day", "month"]
    multiple: int = 1

    HOURLY: ClassVar["Frequency"]
    DAILY: ClassVar["Frequency"]
    WEEKLY: ClassVar["Frequency"]
    MONTHLY: ClassVar["Frequency"]
    QUARTERLY: ClassVar["Frequency"]
    YEARLY: ClassVar["Frequency"]

    @classmethod
    def named(cls, name: Any) -> "Frequency":
        """Return the frequency that a config names, as in `daily` or `15min`."""
        key = "hourly" if name == "60min" else str(name).replace(" ", "")
        if key not in _NAMED:
            raise ValueError(
                _(
                    "{name!r} is not a frequency. Write hourly, daily, weekly, monthly, quarterly, yearly, "
                    "or minutes that divide an hour, as in 15min",
                    name=name,
                )
            )
        return cls(*_NAMED[key])  # type: ignore[arg-type]

    def __str__(self) -> str:
        return next(name for name, parts in _NAMED.items() if parts == (self.unit, self.multiple))

    def __lt__(self, other: "Frequency") -> bool:
        """Return whether it is finer than the other."""
        return self.days < other.days

    @classmethod
    def __get_pydantic_core_schema__(cls, *_unused: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            cls.named,
            json_schema_input_schema=core_schema.literal_schema(list(_NAMED)),
            serialization=core_schema.to_string_ser_schema(),
        )

    @property
    def days(self) -> float:
        """Return the mean length of a period, in days."""
        return _DAYS_IN[self.unit] * self.multiple

    def periods(self, days: float) -> int:
        """Return how many periods last so many days, rounded, and at least one."""
        return max(round(days / self.days), 1)

    @property
    def within_day(self) -> bool:
        """Return whether a period is shorter than a day."""
        return self.unit == "minute"

    @property
    def by_day(self) -> bool:
        """Return whether a period lies inside one day, and so has a weekday and is a holiday or not."""
        return self.days <= 1

    @property
    def season(self) -> int:
        """Return the seasonal period: a day for hours and minutes, a week for days, and else a year, in periods."""
        return self.periods(1 if self.within_day else 7 if self.by_day else YEAR)

    @property
    def cycle(self) -> int:
        """Return the periods after which a timetable repeats: a week for days and finer periods, and else a year."""
        return self.periods(7 if self.by_day else YEAR)

    @property
    def short_gap(self) -> int:
        """Return the longest run of missing periods that may be filled and used as training input."""
        return self.season if self.by_day else self.periods(14 if self.unit == "day" else 61)

    @property
    def memory(self) -> int:
        """Return how many periods of past errors show how well a model does now."""
        if self.by_day:
            return self.periods(28 if self.within_day else 364)
        return max(self.periods((2 if self.unit == "day" else 3) * YEAR), 24)

    def unseen_season(self, rows: Any, horizon: int) -> np.ndarray:
        """Return, for each step, how much of a season is unknown after so many rows of days or hours, from 0 to 1.

        It grows with the lead, for half a year.
        """
        unseen = self.by_day * np.maximum(1 - rows * self.days / YEAR, 0)
        return unseen * np.minimum(np.arange(horizon) * self.days / 182, 1)

    @property
    def noun(self) -> str:
        """Return what one period is called, for people."""
        nouns = {
            "hourly": _("hour"),
            "daily": _("day"),
            "weekly": _("week"),
            "monthly": _("month"),
            "quarterly": _("quarter"),
            "yearly": _("year"),
        }
        return nouns.get(str(self)) or _("{minutes}-minute period", minutes=self.multiple)

    @property
    def adjective(self) -> str:
        """Return the frequency's word for people, as in "daily data"."""
        return _("{minutes}min", minutes=self.multiple) if self < Frequency.HOURLY else _(str(self))

    def counted(self, count: int) -> str:
        """Return a number of periods in words, as in "3 days"."""
        phrases = {
            "hourly": ngettext("{count:,} hour", "{count:,} hours", count),
            "daily": ngettext("{count:,} day", "{count:,} days", count),
            "weekly": ngettext("{count:,} week", "{count:,} weeks", count),
            "monthly": ngettext("{count:,} month", "{count:,} months", count),
            "quarterly": ngettext("{count:,} quarter", "{count:,} quarters", count),
            "yearly": ngettext("{count:,} year", "{count:,} years", count),
        }
        return phrases.get(str(self)) or ngettext(
            "{count:,} period of {minutes} minutes",
            "{count:,} periods of {minutes} minutes",
            count,
            minutes=self.multiple,
        )

    @property
    def iso_format(self) -> str:
        """Return the `strftime` format of its dates, which has a time of day only for hours and minutes."""
        return "%Y-%m-%d %H:%M" if self.within_day else "%Y-%m-%d"

    def written(self, date: pd.Timestamp) -> str:
        """Return the period that holds this date, written for people."""
        if self == Frequency.MONTHLY:
            return _("{year}-{month:02}", year=date.year, month=date.month)
        if self == Frequency.QUARTERLY:
            return _("{year} Q{quarter}", year=date.year, quarter=date.quarter)
        return _("{year}", year=date.year) if self == Frequency.YEARLY else date.strftime(self.iso_format)

    def numbers(self, instants: np.ndarray, weekday: int = 0) -> np.ndarray:
        """Return consecutive integers for the periods that hold these instants. Weeks begin on `weekday`."""
        units = instants.astype(f"datetime64[{_NUMPY_UNIT[self.unit]}]").astype(np.int64)
        return (units - self._phase(weekday)) // self.multiple

    def first_instants(self, numbers: np.ndarray, weekday: int = 0) -> np.ndarray:
        """Return the first instant of each numbered period, which is the inverse of `numbers`."""
        units = numbers * self.multiple + self._phase(weekday)
        return units.astype(f"datetime64[{_NUMPY_UNIT[self.unit]}]").astype("datetime64[s]")

    def _phase(self, weekday: int) -> int:
        """Return the units by which periods are offset from 1970-01-01, so that weeks begin on `weekday`."""
        return weekday - 3 if self == Frequency.WEEKLY else 0  # Day 0 is a Thursday.

    def starts(self, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """Return the first instant of each period. A week is dated by its first day."""
        return self.moved(dates, 0)

    def ends(self, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """Return the instant just after each period, at which its value is published."""
        return self.moved(dates, 1)

    def moved(self, dates: pd.DatetimeIndex, periods: int) -> pd.DatetimeIndex:
        """Return the first instant of the period that is so many after each date's."""
        weekday = dates[0].weekday() if len(dates) else 0
        instants = self.first_instants(self.numbers(dates.to_numpy(), weekday) + periods, weekday)
        return pd.DatetimeIndex(instants).as_unit(dates.unit)

    def offset(self, first: pd.Timestamp) -> pd.offsets.BaseOffset:
        """Return the pandas frequency that continues from this label, a month's end included."""
        if self.unit != "month":
            return (pd.offsets.Minute if self.within_day else pd.offsets.Day)(self.multiple)
        month = first.month_name()[:3].upper()
        edge = "E" if first.day > 1 else "S"
        return to_offset({1: f"M{edge}", 3: f"Q{edge}-{month}", 12: f"Y{edge}-{month}"}[self.multiple])


for _name in filter(str.isalpha, _NAMED):
    setattr(Frequency, _name.upper(), Frequency.named(_name))


_TYPED_DATE = re.compile(
    r"(?P<year>\d{4})年?(?:[-/. ]?(?:[Qq](?P<quarter>[1-4])|(?P<month>\d\d?)月?"
    r"(?:[-/. ]?(?P<day>\d\d?)日?(?:[ T](?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?)?)?))?"
)


def days_back(dates: pd.DatetimeIndex, years: int) -> np.ndarray:
    """Return the days from each date back to the same date so many years before. A `DateOffset` is far slower."""
    days, months = (dates.to_numpy().astype(unit) for unit in ("datetime64[D]", "datetime64[M]"))
    first, following = ((months - 12 * years + later).astype(days.dtype) for later in (0, 1))
    return (days - np.minimum(first + (days - months), following - 1)).astype(int)


def typed_period(text: str) -> pd.Period:
    """Return the year, quarter, month, day or minute that a user typed, so `end: 2019` can mean all of 2019."""
    found = _TYPED_DATE.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if found:
        parts = {key: int(value) for key, value in found.groupdict().items() if value}
        unit = {"year": "Y", "quarter": "Q", "month": "M", "day": "D", "minute": "min"}[list(parts)[-1]]
        try:
            pd.Timestamp(**({"month": 1, "day": 1} | {k: v for k, v in parts.items() if k != "quarter"}))
            return pd.Period(freq=unit, **parts)
        except ValueError:
            pass
    raise ValueError(
        _("{text!r} is not a date; write the year first, as in 2024-05-01 or 2019-12", text=text)
    )
