"""The feasts that move with the moon: the lunar new year, Easter and the end of Ramadan."""

import re
from datetime import timedelta
from functools import lru_cache
from itertools import chain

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
_EID = re.compile(r"fit[ae]?r|ramadan|puasa", re.IGNORECASE)


def offsets_from_feasts(places: tuple[str, ...], years: range) -> dict[str, np.ndarray]:
    """Return each day's distance in days from each feast, negative before it, by the first place that keeps it."""
    feasts = {}
    if place := next(filter(_new_years_name, places), None):
        feasts["lunar_offset"] = _lunar_new_years(place, years)
    if church := next(filter(None, map(_church, places)), None):
        feasts["easter_offset"] = pd.DatetimeIndex([easter(year, church) for year in years])
    if keeping := [place for place in places if len(_ends_of_ramadan(place, USUAL_YEARS))]:
        feasts["eid_offset"] = _ends_of_ramadan(keeping[0], years)
    return {key: _offsets(schedule(None, years).days, dates) for key, dates in feasts.items()}


def _offsets(days: pd.DatetimeIndex, feasts: pd.DatetimeIndex) -> np.ndarray:
    """Return each day's distance in days from the nearest feast."""
    if feasts.empty:
        return np.full(len(days), _FAR)
    return (days - feasts[feasts.get_indexer(days, method="nearest")]).days.to_numpy(float)


@lru_cache
def _new_years_name(place: str) -> str | None:
    """Return what a place calls the lunar new year's day, or None if it does not keep it."""
    known = schedule(place, USUAL_YEARS)
    rows = known.days.get_indexer(schedule("CN", _RECENT).first_days_of("春节"))
    return min(set.intersection(*(set(known.names.get(row, ())) for row in rows)), default=None)


def _lunar_new_years(place: str, years: range) -> pd.DatetimeIndex:
    """Return a place's lunar new year in each year. Korea's and Vietnam's are now and then a day from China's."""
    own, chinese = (
        schedule(place, years).days_of(_new_years_name(place)),
        schedule("CN", years).first_days_of("春节"),
    )
    near = ([day + timedelta(shift) for shift in (0, 1, -1)] for day in chinese)
    return pd.DatetimeIndex([next((day for day in days if day in own), days[0]) for days in near])


@lru_cache
def _church(place: str) -> int | None:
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

    return max(filter(marked, (EASTER_WESTERN, EASTER_ORTHODOX)), key=marked, default=None)


def _ends_of_ramadan(place: str, years: range) -> pd.DatetimeIndex:
    """Return the first day of each Eid al-Fitr, as the place sighted it. The days off around it have longer names."""
    known = schedule(place, years)
    names = sorted(filter(_EID.search, chain(*known.names.values())))
    return known.first_days_of(min(names, key=len, default=None))
