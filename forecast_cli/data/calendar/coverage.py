"""Warnings for the years in which the `holidays` package knows too little of a place."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from forecast_cli.core.notices import notice
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.calendar.days import OwnDay, assumed_years, unsupplied
from forecast_cli.data.calendar.names import USUAL_YEARS
from forecast_cli.data.calendar.official import (
    about,
    has_school_vacations,
    listed_days,
    schedule,
)

WHOLE_YEARS = {"IN": range(2001, 2036), "NP": range(2010, 2036)}
"""Outside these the package lists only the holidays that have a fixed date."""
_GAVE_UP_SWAPS = {"TW"}
"""Taiwan abolished make-up workdays from 2026."""


def missing_years(place: str, own: tuple[OwnDay, ...], years: Sequence[int]) -> Iterator[str]:
    """Yield warnings for those of `years` whose holidays or school vacations neither the package nor the user lists."""
    country = about(place)
    whole = WHOLE_YEARS.get(country.country, range(country.start_year, country.end_year + 1))
    if lacking := unsupplied([year for year in years if year not in whole], own, "holiday"):
        yield notice(
            "holidays_lacking",
            "The installed `holidays` package lacks the holidays of {place} for {years}, so those count as "
            "ordinary days. Upgrade that package, or list them in your own calendar file under `holidays:`.",
            place=place,
            years=_years_in_words(lacking),
        )
    if has_school_vacations(place):
        days = listed_days(place, years, ("school",))
        # A list that starts or stops within a year has nothing in one of its halves.
        halves = {(day.year, day.month > 6) for day in days if 1 < day.month < 12}
        partial = [year for year in years if not {(year, False), (year, True)} <= halves]
        if lacking := unsupplied(partial, own, "school"):
            yield notice(
                "school_vacations_lacking",
                "The installed `holidays` package lacks school vacations of {place} for {years}, so those count "
                "as term time. List them in your own calendar file under `holidays:`, with the kind `school`.",
                place=place,
                years=_years_in_words(lacking),
            )


def unpublished_years(place: str, own: tuple[OwnDay, ...], years: list[int]) -> Iterator[str]:
    """Yield warnings for those of `years` whose make-up workdays the place has not yet decreed."""
    last, assumed = _last_decreed_year(place), assumed_years(place, own, years)
    if assumed:
        yield notice(
            "assumed_schedule",
            "The {years} holiday schedule for {place} is not published in the installed `holidays` package, so "
            "its breaks and make-up workdays are assumed, by the State Council's standing rule. Once it is out, "
            "upgrade that package, or add your own calendar file to `holidays:`.",
            years=_years_in_words(assumed),
            place=place,
        )
        return
    for year in unsupplied([year for year in years if last and year > last], own, "workday"):
        yield notice(
            "schedule_unpublished",
            "The {year} holiday schedule for {place} is not published in the installed "
            "`holidays` package, so its breaks are incomplete and its make-up workdays "
            "are missing. Upgrade that package, or add your own calendar file to "
            "`holidays:`.",
            year=year,
            place=place,
        )


@lru_cache
def _last_decreed_year(place: str) -> int | None:
    """Return the last year with make-up workdays, where a decree still sets them in most years; else None."""
    known = schedule(place, range(USUAL_YEARS[0], pd.Timestamp.now().year + 3))
    years = sorted(set(known.days[known.weekend & ~known.off].year))
    habitual = len(years) >= 4 and years[-1] - years[-4] < 6 and years[-1] >= USUAL_YEARS[-2]
    return years[-1] if habitual and about(place).country not in _GAVE_UP_SWAPS else None


def _years_in_words(years: list[int]) -> str:
    """Return the years as a phrase, with each run as its first and last."""
    return listed(
        str(first) if stop - first == 1 else _("{first} to {last}", first=first, last=stop - 1)
        for first, stop in stretches(np.bincount(years) > 0)
    )
