"""One place's working calendar, day by day."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

import numpy as np
import pandas as pd

from forecast_cli.core.stretches import stretches
from forecast_cli.data.calendar import china
from forecast_cli.data.calendar.names import day_names, habits
from forecast_cli.data.calendar.official import about, schedule
from forecast_cli.data.calendar.repeats import occurrences

NEAR_A_BREAK = 14
"""Distances to a break are counted up to this many days."""
_FAR = 10**6
WHOLE_DAY = pd.Timedelta(0), pd.Timedelta(days=1)


@dataclass(frozen=True)
class OwnDay:
    """A row of the user's calendar file."""

    date: pd.Timestamp
    name: str
    kind: str
    end: pd.Timestamp | None = None
    """Its last day; by default, its first."""
    repeats: str | None = None
    """The rule by which it returns in each later year."""
    series: str | None = None
    """The only series that it is for."""
    announced: pd.Timestamp | None = None
    """No earlier origin knows of it."""
    change: float | None = None
    """In a scenario: the user's assumption, as a fraction."""
    value: float | None = None
    """Likewise, as the total of its days."""
    hours: tuple[pd.Timedelta, pd.Timedelta] | None = None
    """When it starts on its first day and stops on its last, unless it takes whole days."""

    def covers(self, dates: pd.DatetimeIndex) -> np.ndarray:
        """Return which of these sorted days, or times of day, it falls on for any part of the day."""
        return replace(self, hours=None).holds_at(dates)

    def holds_at(self, dates: pd.DatetimeIndex) -> np.ndarray:
        """Return which of these sorted instants lie within it in any of its years, going by its hours."""
        since, until = self.hours or WHOLE_DAY
        starts = np.array(occurrences(self.date.date(), self.repeats, dates[-1].year), "M8[D]")
        until += (self.end or self.date) - self.date
        spans = starts[:, None] + [since.to_numpy(), until.to_numpy()]
        covered = np.zeros(len(dates), bool)
        for start, stop in np.searchsorted(dates.to_numpy(), spans):
            covered[start:stop] = True
        return covered

    @property
    def is_assumed(self) -> bool:
        """Return whether it carries a scenario's change or value."""
        return self.change is not None or self.value is not None

    @property
    def precedence(self) -> tuple[bool, bool, pd.Timestamp]:
        """Return its rank: one series' row beats a general one, a date beats a rule, and a later notice an earlier."""
        return self.series is not None, self.repeats is None, self.announced or pd.Timestamp.min


def unsupplied(years: Iterable[int], own: tuple[OwnDay, ...], kind: str) -> list[int]:
    """Return those of `years` for which the user has listed no days of this kind."""
    supplied = {day.date.year for day in own if day.kind == kind}
    first = min((day.date.year for day in own if day.kind == kind and day.repeats), default=np.inf)
    return [year for year in years if year not in supplied and year < first]


def assumed_years(place: str | None, own: tuple[OwnDay, ...], years: Iterable[int]) -> list[int]:
    """Return those of `years` in which China's standing rule takes the place of a published schedule."""
    if place is None or about(place).country != "CN":
        return []
    known = range(china.FIRST_YEAR, about(place).end_year + 1)
    return [
        year for year in unsupplied(years, own, "workday") if year in known and not china.is_published(year)
    ]


@lru_cache(maxsize=32)
def working_days(place: str | None, own: tuple[OwnDay, ...], years: range) -> dict[str, np.ndarray]:
    """Return the daily columns of days off, holidays and breaks for a place, which the `own` days overrule.

    A break is a run of days off that holds a holiday.
    """
    weekend, usual = schedule(place, years).weekend, habits(place)
    off, names = _days_off(place, own, years)
    breaks = [(first, stop) for first, stop in stretches(off) if any(names[first:stop])]
    # With a far break of no days at either end, every day has a last one that has begun, and a next one.
    firsts, stops = np.array([(-_FAR, -_FAR), *breaks, (_FAR, _FAR)]).T
    titles = np.array(["", *(usual.break_name(chain(*names[slice(*span)])) for span in breaks), ""], object)
    rows, lengths = np.arange(len(off)), stops - firsts
    coming = firsts.searchsorted(rows, "right")
    last = coming - 1
    until, since = firsts[coming] - rows, rows + 1 - stops[last]
    is_in = since <= 0
    is_before, is_after = ~is_in & (until <= NEAR_A_BREAK), ~is_in & (since <= NEAR_A_BREAK)

    own_name = np.array([max(each, key=usual.importance, default="") for each in names], object)
    is_made_up = weekend & ~off
    near = {
        "break_day": (rows + 1 - firsts[last]) * is_in,
        "break_length": lengths[last] * is_in,
        "days_to_break": until * is_before,
        "next_length": lengths[coming] * is_before,
    }
    near |= {"days_since_break": since * is_after, "last_length": lengths[last] * is_after}
    marks = {
        "weekend": weekend,
        "day_off": off,
        "holiday_break": is_in,
        "public_holiday": own_name != "",
        "makeup_workday": is_made_up,
    }
    nearest = np.where(since < until, last * is_after, coming * is_before)
    named = {
        "holiday": titles[last * is_in],
        "next_holiday": titles[coming * (until <= NEAR_A_BREAK)],
        "holiday_name": own_name,
        "workday_for": titles[nearest * is_made_up],
    }
    return named | {key: values.astype(float) for key, values in (near | marks).items()}


def _days_off(place: str | None, own: tuple[OwnDay, ...], years: range) -> tuple[np.ndarray, list[list[str]]]:
    """Return a mask of the days off and each day's holidays: as published, else as assumed, or as `own` has them."""
    known = schedule(place, years)
    days, off, named = known.days, known.off.copy(), day_names(known, habits(place).usual)
    for year in assumed_years(place, own, years):
        breaks_off, workdays = china.by_standing_rule(year)
        row_of = {day: (day - days[0].date()).days for day in breaks_off}
        for day_off, holiday in breaks_off.items():
            if (row := row_of[day_off]) >= 0 and not off[row]:
                off[row], named[row] = True, named[row_of[holiday]][:1]
        off[days.isin(pd.DatetimeIndex(workdays))] = False
    for entry in own:
        for row in np.flatnonzero(entry.covers(days)).tolist():
            off[row], named[row] = entry.kind != "workday", [entry.name] * (entry.kind == "holiday")
    return off, [named.get(row, []) for row in range(len(days))]
