"""The feasts that move with the moon: the lunar new year and Easter."""

from datetime import date, timedelta
from functools import lru_cache

import numpy as np
import pandas as pd
from dateutil.easter import EASTER_ORTHODOX, EASTER_WESTERN, easter

from forecast_cli.data.calendar.names import USUAL_YEARS
from forecast_cli.data.calendar.official import about, listed_days, schedule

_FAR = 183.0
_EASTERS_APART = range(2019, 2025)
"""Years in which the western and the Orthodox Easter differ."""
_RECENT = range(2025, 2027)
"""Neither new year was a Sunday, on which Hong Kong lists no holiday."""


def offsets(days: pd.DatetimeIndex, feasts: pd.DatetimeIndex) -> np.ndarray:
    """Return each day's distance in days from the nearest feast, negative before it."""
    if feasts.empty:
        return np.full(len(days), _FAR)
    return (days - feasts[feasts.get_indexer(days, method="nearest")]).days.to_numpy(float)


@lru_cache(maxsize=32)
def _chinese_new_years(years: range) -> list[date]:
    """Return the first day of China's Spring Festival in each year."""
    china = listed_days("CN", years, ("public",))
    festival = sorted(china.get_named("春节", lookup="exact"), reverse=True)
    return sorted({day.year: day for day in festival}.values())


@lru_cache
def _new_years_name(place: str) -> str | None:
    """Return what a place calls the lunar new year's day, or None if it does not keep it."""
    known = schedule(place, USUAL_YEARS)
    rows = [(day - known.days[0].date()).days for day in _chinese_new_years(_RECENT)]
    shared = set(known.names.get(rows[0], ())).intersection(*(known.names.get(row, ()) for row in rows))
    return min(shared, default=None)


def keeps_lunar_new_year(place: str) -> bool:
    """Return whether the lunar new year is a holiday in a place."""
    return _new_years_name(place) is not None


def lunar_new_years(place: str, years: range) -> pd.DatetimeIndex:
    """Return a place's lunar new year in each year. Korea's and Vietnam's are now and then a day from China's."""
    known = schedule(place, years)
    rows = [row for row, names in known.names.items() if _new_years_name(place) in names]
    own = set(known.days[rows].date)
    near = ([day + timedelta(shift) for shift in (0, 1, -1)] for day in _chinese_new_years(years))
    return pd.DatetimeIndex([next((day for day in days if day in own), days[0]) for days in near])


@lru_cache
def easter_kept(place: str) -> int | None:
    """Return the church, western or Orthodox, whose Easter sets more of a place's holidays; None for neither."""
    categories = tuple(name for name in about(place).supported_categories if name != "school")
    known = schedule(place, USUAL_YEARS)
    days = {*known.days[list(known.names)].date, *listed_days(place, _EASTERS_APART, categories)}

    def marked(church: int) -> int:
        """Return how many days around that church's Easter are holidays in every year."""
        return sum(
            all(easter(year, church) + timedelta(shift) in days for year in _EASTERS_APART)
            for shift in range(-3, 2)
        )

    church = max((EASTER_WESTERN, EASTER_ORTHODOX), key=marked)
    return church if marked(church) else None


def easters(church: int, years: range) -> pd.DatetimeIndex:
    """Return a church's Easter Sunday in each year."""
    return pd.DatetimeIndex([easter(year, church) for year in years])
