"""What the `holidays` package says of a place, amended to the days that people really take off."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import holidays
import numpy as np
import pandas as pd

# The package's default list is the law's minimum. In these countries, offices and schools take more.
_ALSO_TAKEN = {
    "BR": ("optional",),
    "HK": ("optional",),
    "ID": ("government",),
    "KR": ("bank",),
    "MO": ("optional", "government"),
    "SE": ("de_facto",),
    "TT": ("optional",),
    "UY": ("bank",),
}
_HALF_DAYS = {"BR": {"Ash Wednesday"}, "MO": {"農曆除夕（下午）", "除夕（下午）"}}
_BY_CUSTOM = {
    "JP": {
        "New Year Holidays": ((12, 29), (12, 30), (12, 31), (1, 2), (1, 3)),
        "Obon": ((8, 13), (8, 14), (8, 15), (8, 16)),
    }
}
_RENAMED = {
    "HK": {"中秋節後第二日": "中秋節翌日"},
    "JP": {"Physical Education Day": "Sports Day"},
    "KR": {"Workers' Day": "Labor Day"},
}
_STAND_IN = re.compile(r"\d{4}|^Bridge ")
"""A day that is swapped for a weekend is named by that weekend's date."""
SET_BY_REGIONS = {"AU", "CA", "CH", "ES", "GB", "MY"}
"""Here the regions declare holidays that most of the country keeps, such as Britain's Easter Monday."""
_SCHOOL_YEAR = range(2026, 2027)
_FEWEST_SCHOOL_HOLIDAYS = 40
"""In some countries the package's school list is a few single days, and no vacations."""


@dataclass(frozen=True)
class Schedule:
    """A place's official days: each array has a row for every day."""

    days: pd.DatetimeIndex
    weekend: np.ndarray
    off: np.ndarray
    names: dict[int, list[str]]
    """For the row of each holiday, as the package words them."""
    in_lieu: set[int]
    """The rows that are off in place of another day."""

    def days_of(self, name: str | None) -> pd.DatetimeIndex:
        """Return the days of the holiday that has this name."""
        return self.days[[row for row, names in self.names.items() if name in names]]

    def first_days_of(self, name: str | None) -> pd.DatetimeIndex:
        """Return the day on which that holiday begins, each time that it comes."""
        days = self.days_of(name)
        return days[~(days.diff().days <= 30)]


def listed_days(
    place: str, years: Sequence[int], categories: tuple[str, ...], observed: bool = True
) -> holidays.HolidayBase:
    """Return the `holidays` package's days for a place, named in Chinese where that is native and else in English."""
    country, _, region = place.partition("-")
    # The package would otherwise pick the language from the machine's locale.
    offered = about(country)
    native = offered.default_language
    english = "en_US" in offered.supported_languages and not (native or "").startswith("zh")
    # We warn of the years that it lacks, and only of those that the data has.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return holidays.country_holidays(
            country,
            region or None,
            years,
            expand=False,
            observed=observed,
            language="en_US" if english else native,
            categories=categories,
        )


@lru_cache
def about(place: str) -> holidays.HolidayBase:
    """Return the package's description of a place's country: its code, regions, categories and years."""
    return holidays.country_holidays(place.partition("-")[0])


@lru_cache(maxsize=64)
def schedule(place: str | None, years: range) -> Schedule:
    """Return a place's weekends, days off and holidays' names for every day. With no place, only weekends."""
    days = pd.date_range(f"{years[0]}-01-01", f"{years[-1]}-12-31")
    dates, weekend = days.date, np.asarray(days.day_of_week >= 5)
    if place is None:
        return Schedule(days, weekend, weekend, {}, set())
    categories = (about(place).default_category, *_ALSO_TAKEN.get(about(place).country, ()))
    official = listed_days(place, years, categories)
    if about(place).country != "HK":  # Its labour law, which the package follows, has a six-day week.
        weekend = np.array(list(map(official.is_weekend, dates)))

    names = _days_taken_off(place, years, categories, observed=True)
    on_the_day = _days_taken_off(place, years, categories, observed=False)
    is_worked = weekend & [day in official.weekend_workdays for day in dates]
    off = (weekend | [day in names for day in dates]) & ~is_worked
    named = {row: names[day] for row, day in enumerate(dates) if day in names and off[row]}
    in_lieu = {row for row in named if dates[row] not in on_the_day or all(map(_STAND_IN.search, named[row]))}
    return Schedule(days, weekend, off, named, in_lieu)


def _days_taken_off(
    place: str, years: range, categories: tuple[str, ...], observed: bool
) -> dict[date, list[str]]:
    """Return the names of the holidays that most people in a place take, by date, with those of regions and custom."""
    country = about(place)
    official = listed_days(place, years, categories, observed)
    names = {day: _names_on(day, official) for day in official}
    if country.country in SET_BY_REGIONS and "-" not in place:
        regions = [
            listed_days(f"{place}-{code}", years, categories, observed) for code in country.subdivisions
        ]
        for day, count in Counter(day for region in regions for day in region if day not in names).items():
            if count > len(regions) * 2 / 3:
                worded = Counter(name for region in regions for name in _names_on(day, region))
                names[day] = [name for name, _ in worded.most_common(1)]
    for name, dates in _BY_CUSTOM.get(country.country, {}).items():
        names |= {date(year, *day): [name] for year in years for day in dates}
    today = _RENAMED.get(country.country, {})
    return {day: [today.get(name, name) for name in each] for day, each in names.items() if each}


def _names_on(day: date, official: holidays.HolidayBase) -> list[str]:
    """Return the names of the whole-day holidays on a date, without the mark for an estimated one."""
    half_days = _HALF_DAYS.get(official.country, ())
    estimated = official.tr(getattr(official, "estimated_label", "%s")).replace("%s", "")
    return [name.replace(estimated, "") for name in official.get_list(day) if name not in half_days]


@lru_cache
def has_school_vacations(place: str) -> bool:
    """Return whether the package lists a place's school vacations, and not just a few days."""
    if "school" not in about(place).supported_categories:
        return False
    return len(listed_days(place, _SCHOOL_YEAR, ("school",))) >= _FEWEST_SCHOOL_HOLIDAYS


@lru_cache(maxsize=64)
def school_vacations(place: str, years: range) -> np.ndarray:
    """Return, for every day of these years, the name of its school vacation or an empty text."""
    official = listed_days(place, years, ("school",))
    return np.array([[*official.get_list(day), ""][0] for day in schedule(None, years).days.date], object)
