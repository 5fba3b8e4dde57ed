"""The working calendar, as columns that are known in advance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _
from forecast_cli.data.calendar import feasts
from forecast_cli.data.calendar.days import OwnDay, working_days
from forecast_cli.data.calendar.names import habits
from forecast_cli.data.calendar.official import has_school_vacations, listed_days, schedule, school_vacations
from forecast_cli.data.calendar.own_days import read_own_days
from forecast_cli.data.places import is_place

Columns = dict[str, np.ndarray]

# Days from the lunar new year: the rush home, the festival, and the return.
_LUNAR_WINDOWS = {"lunar_before": (-15, -1), "lunar_festival": (0, 6), "lunar_after": (7, 20)}
_EASTER_WINDOWS = {"easter_before": (-7, -1), "easter_after": (0, 7)}
_INPUTS = ("day_off", "holiday_break", "makeup_workday", "closed", "event", "school_break", *_LUNAR_WINDOWS)
BREAK_PREFIX = "holiday:"
"""Starts the name of a column that counts the days of one break in each week or longer period."""


@dataclass(frozen=True)
class Calendar:
    """The first place and the user's files say who works. Each further place adds its breaks."""

    places: tuple[str, ...]
    own: tuple[OwnDay, ...] = ()

    @classmethod
    def from_sources(cls, sources: Sequence[str]) -> Self | None:
        places = tuple(dict.fromkeys(source for source in sources if is_place(source)))
        own = [day for source in sources if not is_place(source) for day in read_own_days(Path(source))]
        return cls(places, tuple(own)) if sources else None

    def columns(self, dates: pd.DatetimeIndex, frequency: Frequency) -> Columns:
        """A day's own columns for hours and days; counts of days for longer periods."""
        years = range(dates[0].year - 1, dates[-1].year + 2)
        days = _days(self, years)

        def rows(instants: pd.DatetimeIndex) -> np.ndarray:
            return (instants.to_numpy().astype("datetime64[D]") - np.datetime64(f"{years[0]:04}")).astype(int)

        starts = rows(frequency.starts(dates))
        if frequency.by_day:
            return {key: values[starts] for key, values in days.items()}

        stops = rows(frequency.ends(dates))
        counts = {key: total[stops] - total[starts] for key, total in _running_totals(self, years).items()}
        # Nearly every month holds some holiday, so only a long break names one.
        least = 1 if frequency == Frequency.WEEKLY else 5
        named = np.union1d(np.flatnonzero(days["break_length"] >= least), stops[-1:])
        first = named[np.searchsorted(named, starts)]
        labels = np.where(first < stops, days["holiday"][first], "")
        return counts | {"days": (stops - starts).astype(float), "holiday": labels}

    def inputs(self, columns: Columns) -> Columns:
        """The columns that a general model can use as they are."""
        inputs = {key: values for key, values in columns.items() if key.partition("@")[0] in _INPUTS}
        if "break_day" in columns:
            inputs.pop("lunar_festival", None)  # The break itself says as much.
            inputs["break_length"] = columns["break_length"]
            inputs["break_position"] = columns["break_day"] / np.maximum(columns["break_length"], 1)
            inputs["break_eve"] = (columns["days_to_break"] == 1).astype(float)
            inputs["after_break"] = (columns["days_since_break"] == 1).astype(float)
        return inputs

    def unpublished(self, dates: pd.DatetimeIndex) -> list[str]:
        """Warnings for years in which a place that moves its workdays has no schedule yet."""
        warnings = []
        for place in self.places:
            for year in sorted(set(dates.year)):
                moved = {
                    day.year
                    for day in listed_days(place, range(year - 6, year + 1), ("public",)).weekend_workdays
                }
                supplied = any(day.kind == "workday" and day.date.year == year for day in self.own)
                if len(moved & set(range(year - 6, year))) >= 4 and year > max(moved) and not supplied:
                    warnings.append(
                        _(
                            "The {year} holiday schedule for {place} is not published in the installed "
                            "`holidays` package, so its breaks are incomplete and its make-up workdays "
                            "are missing. Upgrade that package, or add your own calendar file to "
                            "`holidays:`.",
                            year=year,
                            place=place,
                        )
                    )
        return warnings


@lru_cache(maxsize=32)
def _days(calendar: Calendar, years: range) -> Columns:
    """Names are held as objects, since a snapshot then copies pointers and not the text."""
    home = next(iter(calendar.places), None)
    days = schedule(home, years).days
    columns = working_days(home, calendar.own, years)
    for place in calendar.places[1:]:
        other = working_days(place, (), years)
        columns[f"holiday_break@{place}"] = other["holiday_break"]
        elsewhere = columns["holiday"] == ""
        for key in ("holiday", "holiday_name"):
            columns[key] = np.where(elsewhere, other[key], columns[key])
        if has_school_vacations(place):
            columns[f"school_break@{place}"] = (_vacations(place, days, years) != "").astype(float)

    names = {"school": _vacations(home, days, years)} if home and has_school_vacations(home) else {}
    for entry in calendar.own:
        if entry.kind in ("closed", "event", "school"):
            names.setdefault(entry.kind, np.full(len(days), "", dtype=object))[entry.covers(days)] = (
                entry.name
            )
    for kind, named in sorted(names.items()):
        columns[f"{kind}_name"] = named
        columns["school_break" if kind == "school" else kind] = (named != "").astype(float)

    if lunar := next(filter(feasts.keeps_lunar_new_year, calendar.places), None):
        columns["lunar_offset"] = feasts.offsets(days, feasts.lunar_new_years(lunar, years))
        columns |= _within(columns["lunar_offset"], _LUNAR_WINDOWS)
    if church := next(filter(None, map(feasts.easter_kept, calendar.places)), None):
        columns["easter_offset"] = feasts.offsets(days, feasts.easters(church, years))
    return columns


@lru_cache(maxsize=32)
def _running_totals(calendar: Calendar, years: range) -> Columns:
    days = _days(calendar, years)
    counted = {key: values for key, values in days.items() if key.partition("@")[0] in _INPUTS}
    if "easter_offset" in days:
        counted |= _within(days["easter_offset"], _EASTER_WINDOWS)
    # The same columns at every origin, whichever breaks its years happen to hold.
    breaks = [name for place in calendar.places for name in habits(place).recurring()]
    breaks += [entry.name for entry in calendar.own if entry.kind == "holiday"]
    counted |= {BREAK_PREFIX + name: days["holiday"] == name for name in dict.fromkeys(breaks)}
    return {key: np.concatenate([[0.0], np.cumsum(values)]) for key, values in counted.items()}


def _vacations(place: str, days: pd.DatetimeIndex, years: range) -> np.ndarray:
    named = school_vacations(place, years)
    return np.array([named.get(day, "") for day in days.date], dtype=object)


def _within(offsets: np.ndarray, windows: dict[str, tuple[int, int]]) -> Columns:
    return {
        key: ((offsets >= first) & (offsets <= last)).astype(float) for key, (first, last) in windows.items()
    }
