"""One place's working calendar, day by day."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import holidays
import numpy as np
import pandas as pd

from forecast_cli.core.stretches import stretches

NEAR_A_BREAK = 14
"""Distances to a break are counted up to this many days."""


@dataclass(frozen=True)
class OwnDay:
    """A row of the user's calendar file."""

    date: pd.Timestamp
    name: str
    kind: str


def official(place: str, years: range) -> holidays.HolidayBase:
    country, _, region = place.partition("-")
    # The library would otherwise pick the language from the machine's locale.
    offered = holidays.country_holidays(country)
    native = offered.default_language
    english = "en_US" in offered.supported_languages and not (native or "").startswith("zh")
    # Hong Kong's default list is its labour-law minimum on a six-day week; offices and schools take more.
    is_hong_kong = offered.country == "HK"
    categories = ("public", "optional") if is_hong_kong else None
    language = "en_US" if english else native
    schedule = holidays.country_holidays(
        country, region or None, years, language=language, categories=categories
    )
    if is_hong_kong:
        schedule.weekend = {5, 6}
    return schedule


@lru_cache(maxsize=32)
def lunar_new_years(years: range) -> pd.DatetimeIndex:
    named = pd.Series({pd.Timestamp(day): name for day, name in official("CN", years).items()}, dtype=str)
    festival = pd.DatetimeIndex(named.index[named.str.split("; ").map(lambda names: "春节" in names)])
    return pd.DatetimeIndex(festival.to_series().groupby(festival.year).min())


def lunar_offsets(days: pd.DatetimeIndex) -> np.ndarray:
    """Days since the nearest lunar new year; negative before it."""
    new_years = lunar_new_years(range(days[0].year - 1, days[-1].year + 2))
    if new_years.empty:
        return np.full(len(days), 183.0)
    return (days - new_years[new_years.get_indexer(days, method="nearest")]).days.to_numpy(float)


def _break_name(names: list[str]) -> str:
    # A day that was moved names its source date or carries a remark in brackets.
    parts = [part for name in names for part in name.split("; ") if part]
    proper = [part for part in parts if not re.search(r"\d{4}", part)] or parts
    return Counter(re.sub(r"\s*[(（].*", "", part) or part for part in proper).most_common(1)[0][0]


def working_days(place: str | None, own: tuple[OwnDay, ...], days: pd.DatetimeIndex) -> dict[str, np.ndarray]:
    """A break is a run of days off that holds a holiday, with the weekends that it touches."""
    weekend = np.asarray(days.day_of_week >= 5)
    off, names = weekend.copy(), [""] * len(days)
    if place:
        schedule = official(place, range(days[0].year, days[-1].year + 1))
        weekend = np.array([schedule.is_weekend(day) for day in days.date])
        off = np.array([not schedule.is_working_day(day) for day in days.date])
        names = [schedule.get(day, "") for day in days.date]
    for entry in own:
        if entry.kind in ("holiday", "workday") and entry.date in days:
            row = days.get_loc(entry.date)
            off[row] = entry.kind == "holiday"
            names[row] = entry.name if off[row] else ""

    number = {key: np.zeros(len(days)) for key in ("break_day", "break_length")}
    number |= {
        key: np.zeros(len(days))
        for key in ("days_to_break", "next_length", "days_since_break", "last_length")
    }
    label = np.full(len(days), "", dtype=object)
    breaks = [(first, stop) for first, stop in stretches(off) if any(names[first:stop])]
    for first, stop in breaks:
        label[first:stop] = _break_name(names[first:stop])
        number["break_day"][first:stop] = np.arange(1, stop - first + 1)
        number["break_length"][first:stop] = stop - first
        after = np.arange(stop, min(stop + NEAR_A_BREAK, len(days)))
        number["days_since_break"][after], number["last_length"][after] = after - stop + 1, stop - first
    for first, stop in reversed(breaks):
        before = np.arange(max(first - NEAR_A_BREAK, 0), first)
        number["days_to_break"][before], number["next_length"][before] = first - before, stop - first
    in_break = number["break_length"] > 0
    for key in ("days_to_break", "next_length", "days_since_break", "last_length"):
        number[key][in_break] = 0

    return number | {
        "holiday": label.astype(str),
        "day_off": off.astype(float),
        "holiday_break": in_break.astype(float),
        "public_holiday": (off & np.array([bool(name) for name in names])).astype(float),
        "makeup_workday": (weekend & ~off).astype(float),
    }
