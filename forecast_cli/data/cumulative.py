"""Totals for the year to date: telling them from a flow, and taking each period's own value out of them."""

import re

import numpy as np
import pandas as pd

from forecast_cli.core.periods import YEAR, Frequency

_HEADING = re.compile(r"累[计計]|ytd|year.to.date|cumulative", re.IGNORECASE)


def own_values(totals: pd.Series, dates: pd.DatetimeIndex, frequency: Frequency) -> pd.Series:
    """`totals` is indexed by the period numbers of `dates`. A period that follows a gap has no value."""
    values, follows = totals.to_numpy(), np.diff(totals.index, prepend=totals.index[0]) == 1
    change = np.diff(values, prepend=np.nan).round(9)  # 319.1 less 213.06 is 106.04.
    restarts, is_new_year = values < -change, np.diff(dates.year, prepend=dates.year[0]) > 0
    # A financial year restarts in another month. In a recovery, one January may pass all of the year before.
    is_by_calendar = dates.month[0] <= 2
    for row in np.flatnonzero(restarts | is_new_year):
        restarts[row] |= is_new_year[row] and (is_by_calendar or change[row] < 0)
        is_by_calendar = is_new_year[row] if restarts[row] else is_by_calendar
    own = np.where(restarts, values, np.where(change < 0, np.nan, change))
    opens_year = frequency.starts(dates).is_year_start
    return pd.Series(np.where(follows, own, np.where(opens_year, values, np.nan)), totals.index)


def looks_cumulative(values: np.ndarray, dates: pd.DatetimeIndex, frequency: Frequency, name: str) -> bool:
    """It only ever grows, but for a fall to next to nothing once a year."""
    if len(values) < 4 or frequency.within_day or frequency == Frequency.YEARLY or values.min() < 0:
        return False
    falls = np.flatnonzero(values[1:] < 0.98 * values[:-1]) + 1
    if len(falls) > len(values) / 3 or np.mean(np.diff(values) > 0) < 0.5:
        return False
    if not len(falls):
        return bool(_HEADING.search(name)) and dates[0].year == dates[-1].year
    apart = (dates[falls] - dates[falls - 1]).days / YEAR
    is_deep = values[falls] < np.clip(3 * apart, 0.1, 0.4) * values[falls - 1]
    years = np.diff(dates[falls]) / np.timedelta64(1, "D") / YEAR
    is_yearly = (np.abs(years - years.round()) < 0.1).all() and (years > 0.5).all()
    if _HEADING.search(name):
        return bool(is_yearly)
    # One fall may be a collapse, unless it comes with the new year and ends a year of steady growth.
    first = falls[0]
    is_proven = len(falls) > 1 or (dates[first].month <= 2 and first >= 6 and len(values) - first >= 2)
    is_short = (dates[first] - dates[0]).days <= YEAR + 31
    return bool(is_yearly and is_deep.mean() > 0.6 and is_proven and is_short)
