"""Dates that were written in UTC."""

import re

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.data.arrays import day_of, without_gaps
from forecast_cli.data.read.cells import Place, shown

_IN_UTC = re.compile(r".*\d ?(z|utc|\+00:?00)|1\d{9}(\d{3})?")
_HOUR = np.timedelta64(1, "h")


def in_local_time(texts: list[str], dates: np.ndarray, zone: str | None, place: Place) -> np.ndarray:
    """Return the dates with those written in UTC as local times, since a local midnight may fall on the day before."""
    in_utc = [at for at, text in enumerate(texts) if _IN_UTC.fullmatch(text) and not np.isnat(dates[at])]
    if zone:
        dates = dates.copy()
        dates[in_utc] = pd.DatetimeIndex(dates[in_utc], tz="UTC").tz_convert(zone).tz_localize(None)
        return dates
    found = np.unique(without_gaps(dates))
    clocks = (found - day_of(found)) / _HOUR
    hours = set(np.unique(clocks)[:3])
    # Summer time moves Europe's midnight by an hour, twice a year.
    by_season = np.count_nonzero(np.diff(clocks)) <= 2 + len(found) / 12
    if by_season and (hours == {0, 23} or (in_utc and hours in ({21, 22}, {22, 23}))):
        return day_of(dates + 3 * _HOUR).astype(dates.dtype)
    if len(in_utc) > 2 and len(hours) <= 2 and (min(hours) > 12 or hours == {11, 12}):
        raise refusal(
            "timezone_in_doubt",
            "{place}: {cell} is in UTC, and looks like midnight of the next day in your time zone. "
            "Set `timezone` (such as Asia/Shanghai), or write local dates, as in 2024-05-01.",
            place=place(in_utc[0]),
            cell=shown(texts[in_utc[0]]),
        )
    return dates
