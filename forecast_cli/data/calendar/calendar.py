"""The working calendar, as columns that are known in advance."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, filterfalse
from operator import attrgetter
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import BREAK_PREFIX
from forecast_cli.data.calendar.coverage import missing_years, unpublished_years
from forecast_cli.data.calendar.days import OwnDay, working_days
from forecast_cli.data.calendar.feasts import offsets_from_feasts
from forecast_cli.data.calendar.late_changes import days_changed_late
from forecast_cli.data.calendar.names import habits
from forecast_cli.data.calendar.official import has_school_vacations, schedule, school_vacations
from forecast_cli.data.calendar.own_days import read_own_days
from forecast_cli.data.clock import Clock
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.places import CalendarFile, is_place
from forecast_cli.data.spacing import DAY

Columns = dict[str, np.ndarray]

_LUNAR_WINDOWS = {"lunar_before": (-15, -1), "lunar_festival": (0, 6), "lunar_after": (7, 20)}
"""The first and last day from the lunar new year of the rush home, the festival, and the return."""
_COUNTED_WINDOWS = {
    "easter_offset": {"easter_before": (-7, -1), "easter_after": (0, 7)},
    "eid_offset": {"ramadan": (-29, -8), "eid_before": (-7, -1), "eid_after": (0, 9)},
}
"""The same around other feasts, which only weeks and longer periods have."""
_INPUTS = ("day_off", "holiday_break", "makeup_workday", "closed", "event", "school_break", *_LUNAR_WINDOWS)


@dataclass(frozen=True)
class Calendar:
    """The first place and the user's files say who works. Each further place adds its breaks."""

    places: tuple[str, ...]
    own: tuple[OwnDay, ...] = ()
    """Where two disagree, the later one holds."""
    series: tuple[str, ...] = field(default=(), compare=False)
    """What its series is called. Series with the same days have equal calendars, and share the columns."""
    known_through: pd.Timestamp = pd.Timestamp.max
    """What was announced after this day is left out. Its columns stay, so that a fitted model finds them."""
    issued: pd.Timestamp = pd.Timestamp.max
    """The origin of a prediction. It is made today, and knows all that has been announced since."""

    @classmethod
    def from_sources(
        cls,
        sources: Sequence[str | CalendarFile],
        series: Collection[str] | None = None,
        dataset: FileOptions | None = None,
    ) -> Self:
        """Return the calendar that `holidays:` lists, with the rows of every series."""
        places = tuple(dict.fromkeys(map(str, filter(is_place, sources))))
        own = (read_own_days(file, False, series, dataset) for file in filterfalse(is_place, sources))
        return cls(places, tuple(sorted(chain(*own), key=attrgetter("precedence"))))

    def for_series(self, *names: str) -> Self:
        """Return the calendar of the series that goes by these names."""
        return replace(self, own=(), series=names).with_days(self.own)

    def with_days(self, days: Iterable[OwnDay]) -> Self:
        """Return the calendar with those further rows that are for its series, which overrule its own."""
        ranked = sorted(days, key=attrgetter("precedence"))
        mine = [replace(day, series=None) for day in ranked if day.series in (None, *self.series)]
        return replace(self, own=(*self.own, *mine))

    def as_of(self, origin: pd.Timestamp, frequency: Frequency) -> Self:
        """Return the calendar as it was known when that period ended. A notice counts from the end of its day."""
        if not self._announcements or origin >= self.issued:
            return self
        clock = Clock(frequency, origin)
        today = pd.Timestamp(clock.starts(clock.numbers(origin.to_datetime64()) + 1)).normalize()
        coming = self._announcements[bisect_left(self._announcements, today) :]
        # The eve of the next notice, and not today, so that the origins between two notices share their columns.
        return replace(self, known_through=coming[0] - DAY) if coming else self

    @cached_property
    def _announcements(self) -> list[pd.Timestamp]:
        """Return the sorted days on which a change to this calendar was announced."""
        days = chain(self.own, *map(days_changed_late, self.places))
        return sorted({day.announced for day in days if day.announced})

    def is_announced(self, day: OwnDay) -> bool:
        """Return whether a day's notice, if it had one, was out when this calendar was known."""
        return not day.announced or day.announced <= self.known_through

    def _working_days(self, place: str | None, own: Iterable[OwnDay], years: range) -> Columns:
        """Return the columns of a place's days off and breaks, with those of the user's changes that were announced."""
        unchanged = filterfalse(self.is_announced, days_changed_late(place))
        moved = [day for day in own if day.kind in ("holiday", "workday") and self.is_announced(day)]
        return dict(working_days(place, (*unchanged, *moved), years))

    def columns(self, dates: pd.DatetimeIndex, frequency: Frequency) -> Columns:
        """Return the columns for these dates: a day's own for hours and days, and counts of days for longer periods."""
        # To a round year, so that a backtest's origins share the work.
        years = range(dates[0].year - 1, (dates[-1].year + 1) // 10 * 10 + 10)
        days = _daily_columns(self, years)

        clock = Clock(frequency, dates[0])
        periods = clock.numbers(dates.to_numpy())

        def rows(periods: np.ndarray) -> np.ndarray:
            """Return the number of each period's first day, from the first of `years`."""
            return (clock.starts(periods) - np.datetime64(f"{years[0]:04}")) // DAY

        starts = rows(periods)
        if frequency.by_day:
            columns = {key: values[starts] for key, values in days.items()}
            if any(entry.hours and entry.kind == "closed" for entry in self.own):
                columns |= self._closures_by_time(frequency.starts(dates))
            for values in columns.values():
                values.flags.writeable = False  # A snapshot then need not copy them again.
            return columns

        stops = rows(periods + 1)
        counts = {key: total[stops] - total[starts] for key, total in _running_totals(self, years).items()}
        # Nearly every month holds some holiday, so only a long break names one.
        least = 1 if frequency == Frequency.WEEKLY else 5
        named = np.union1d(np.flatnonzero(days["break_length"] >= least), stops[-1:])
        first = named[np.searchsorted(named, starts)]
        labels = np.where(first < stops, days["holiday"][first], "")
        return counts | {"days": (stops - starts).astype(float), "holiday": labels}

    def _closures_by_time(self, times: pd.DatetimeIndex) -> Columns:
        """Return the columns `closed` and `closed_name` for times of day, since a closure may take only some hours."""
        names = np.full(len(times), "", dtype=object)
        for entry in self.own:
            if entry.kind == "closed" and self.is_announced(entry):
                names[entry.holds_at(times)] = entry.name
        return {"closed_name": names, "closed": (names != "").astype(float)}

    @staticmethod
    def inputs(columns: Columns) -> Columns:
        """Return those of a calendar's columns that a general model can use as they are, and a few derived ones."""
        inputs = of_kinds(columns, _INPUTS)
        if "break_day" in columns:
            inputs.pop("lunar_festival", None)  # The break itself says as much.
            inputs["break_length"] = columns["break_length"]
            inputs["break_position"] = columns["break_day"] / np.maximum(columns["break_length"], 1)
            inputs["break_eve"] = (columns["days_to_break"] == 1).astype(float)
            inputs["after_break"] = (columns["days_since_break"] == 1).astype(float)
        return inputs

    def labels(self, dates: pd.DatetimeIndex, frequency: Frequency) -> np.ndarray:
        """Return a name for each date, for people: its holiday's own, or the break's on a weekend within one."""
        columns = self.columns(dates, frequency)
        own = columns.get("holiday_name", columns["holiday"])
        return np.where(own != "", own, columns["holiday"])

    def missing(self, years: Sequence[int]) -> list[str]:
        """Return warnings for those of the years whose holidays a place lacks."""
        return [line for place in self.places for line in missing_years(place, self.own, years)]

    def unpublished(self, dates: pd.DatetimeIndex) -> list[str]:
        """Return warnings for the years of these dates in which a place that moves its workdays has no schedule yet."""
        years = sorted(set(dates.year))
        return [line for place in self.places for line in unpublished_years(place, self.own, years)]


def of_kinds(columns: Columns, kinds: Collection[str]) -> Columns:
    """Return the columns of these kinds, with those of further places, such as `holiday_break@HK`."""
    return {key: values for key, values in columns.items() if key.partition("@")[0] in kinds}


@lru_cache(maxsize=128)
def _daily_columns(calendar: Calendar, years: range) -> Columns:
    """Return all the calendar's columns for every day of these years. Names are objects, which copy quickly."""
    home = next(iter(calendar.places), None)
    days = schedule(home, years).days
    columns = calendar._working_days(home, calendar.own, years)
    for place in calendar.places[1:]:
        other = calendar._working_days(place, (), years)
        columns[f"holiday_break@{place}"] = other["holiday_break"]
        elsewhere = columns["holiday"] == ""
        for key in ("holiday", "holiday_name"):
            columns[key] = np.where(elsewhere, other[key], columns[key])
        if has_school_vacations(place):
            columns[f"school_break@{place}"] = (school_vacations(place, years) != "").astype(float)

    names = {"school": school_vacations(home, years).copy()} if home and has_school_vacations(home) else {}
    for entry in calendar.own:
        if entry.kind in ("closed", "event", "school"):
            named = names.setdefault(entry.kind, np.full(len(days), "", dtype=object))
            if calendar.is_announced(entry):
                named[entry.covers(days)] = entry.name
    for kind, named in sorted(names.items()):
        columns[f"{kind}_name"] = named
        columns["school_break" if kind == "school" else kind] = (named != "").astype(float)

    columns |= offsets_from_feasts(calendar.places, years)
    if "lunar_offset" in columns:
        columns |= _window_columns(columns["lunar_offset"], _LUNAR_WINDOWS)
    return columns


@lru_cache(maxsize=128)
def _running_totals(calendar: Calendar, years: range) -> Columns:
    """Return the cumulative sums of the daily columns that longer periods count, starting from 0."""
    days = _daily_columns(calendar, years)
    counted = of_kinds(days, _INPUTS)
    for feast in filter(days.__contains__, _COUNTED_WINDOWS):
        counted |= _window_columns(days[feast], _COUNTED_WINDOWS[feast])
    # The same columns at every origin, whichever breaks its years happen to hold.
    breaks = [name for place in calendar.places for name in habits(place).recurring()]
    breaks += [entry.name for entry in calendar.own if entry.kind == "holiday"]
    counted |= {BREAK_PREFIX + name: days["holiday"] == name for name in dict.fromkeys(breaks)}
    return {key: np.append(0.0, values.cumsum()) for key, values in counted.items()}


def _window_columns(offsets: np.ndarray, windows: dict[str, tuple[int, int]]) -> Columns:
    """Return a 0/1 column for each window, which is a first and a last offset in days from a feast."""
    return {
        key: ((offsets >= first) & (offsets <= last)).astype(float) for key, (first, last) in windows.items()
    }
