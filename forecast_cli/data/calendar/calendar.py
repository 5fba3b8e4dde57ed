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
from forecast_cli.data.calendar.days import OwnDay, lunar_offsets, official, working_days
from forecast_cli.data.calendar.own_days import read_own_days
from forecast_cli.data.places import is_place

Columns = dict[str, np.ndarray]

# Days from the lunar new year: the rush home, the festival, and the return.
_LUNAR_WINDOWS = {"lunar_before": (-15, -1), "lunar_festival": (0, 6), "lunar_after": (7, 20)}
_COUNTED = ("day_off", "holiday_break", "makeup_workday", "closed", "event", *_LUNAR_WINDOWS)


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
        first_day, days = _days(self, dates[0].year - 1, dates[-1].year + 1)
        starts = np.asarray((frequency.starts(dates).normalize() - first_day).days)
        if frequency.by_day:
            return {key: values[starts] for key, values in days.items()}

        stops = np.asarray((frequency.ends(dates).normalize() - first_day).days)
        counts = {}
        for key in days:
            if key.partition("@")[0] in _COUNTED:
                total = np.concatenate([[0], np.cumsum(days[key])])
                counts[key] = total[stops] - total[starts]
        # Nearly every month holds some holiday, so only a long break names one.
        least = 1 if frequency == Frequency.WEEKLY else 5
        named = np.union1d(np.flatnonzero(days["break_length"] >= least), stops[-1:])
        first = named[np.searchsorted(named, starts)]
        labels = np.where(first < stops, days["holiday"][first], "")
        return counts | {"days": (stops - starts).astype(float), "holiday": labels}

    def inputs(self, columns: Columns) -> Columns:
        """The columns that a general model can use as they are."""
        inputs = {key: values for key, values in columns.items() if key.partition("@")[0] in _COUNTED}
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
                moved = {day.year for day in official(place, range(year - 6, year + 1)).weekend_workdays}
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
def _days(calendar: Calendar, first_year: int, last_year: int) -> tuple[pd.Timestamp, Columns]:
    days = pd.date_range(f"{first_year}-01-01", f"{last_year}-12-31")
    columns = working_days(next(iter(calendar.places), None), calendar.own, days)
    for place in calendar.places[1:]:
        other = working_days(place, (), days)
        columns[f"holiday_break@{place}"] = other["holiday_break"]
        columns["holiday"] = np.where(columns["holiday"] == "", other["holiday"], columns["holiday"])
    for kind in ("closed", "event"):
        if named := {day.date: day.name for day in calendar.own if day.kind == kind}:
            columns[f"{kind}_name"] = np.array([named.get(day, "") for day in days])
            columns[kind] = (columns[f"{kind}_name"] != "").astype(float)
    if any(_keeps_lunar_new_year(place) for place in calendar.places):
        offsets = columns["lunar_offset"] = lunar_offsets(days)
        for key, (first, last) in _LUNAR_WINDOWS.items():
            columns[key] = ((offsets >= first) & (offsets <= last)).astype(float)
    return days[0], columns


def _keeps_lunar_new_year(place: str) -> bool:
    schedule = official(place, range(2023, 2026))
    return all(day in schedule for day in ("2023-01-22", "2024-02-10", "2025-01-29"))
