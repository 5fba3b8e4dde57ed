"""Running totals, for the year to date or on a meter: telling them from a flow, and taking the flow out of them."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from forecast_cli.core.periods import YEAR, Frequency
from forecast_cli.core.snapshot import Array

_HEADING = re.compile(r"累[计計]|ytd|year.to.date|cumulative", re.IGNORECASE)


def steps_within_year(totals: pd.Series, dates: pd.DatetimeIndex, frequency: Frequency) -> pd.Series:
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


def meter_steps(readings: Array, periods: np.ndarray, frequency: Frequency) -> Array:
    """What one meter counted in the period of each reading, given in order. NaN where that cannot be told."""
    last = np.flatnonzero(np.diff(periods, append=periods[-1] + 1))
    meter, periods = readings[last], periods[last]
    steps, spans = np.diff(meter, prepend=np.nan).round(9), np.diff(periods, prepend=periods[0])
    # A step over periods with no reading is this period's own only if they have none as a rule, as nights do.
    usual_spans = pd.Series(spans, periods).reindex(periods - frequency.season).to_numpy()
    is_own = (spans == 1) | ((spans == usual_spans) & frequency.by_day)
    own = np.where(is_own & (steps >= 0), steps, np.nan)
    for at in np.flatnonzero(steps < 0):
        # After a reset, the reading is the period's count if it is the size of one.
        recent = own[max(at - 2 * frequency.cycle, 0) : at]
        if is_own[at] and (meter[at] >= 0.8 * recent).any() and (meter[at] <= 1.25 * recent).any():
            own[at] = meter[at]
        elif (meter[at + 1 : at + 2] >= meter[at - 1]).any():
            own[at + 1] = np.nan  # It was one wrong reading, and no reset.
    counted = np.full(len(readings), np.nan)
    counted[last] = own
    return counted


def kind_of_total(
    values: Array, dates: pd.DatetimeIndex, frequency: Frequency, name: str
) -> Literal["year", "always"] | None:
    """The `cumulative` that these values seem to need."""
    if _restarts_yearly(values, dates, frequency, name):
        return "year"
    is_named = _HEADING.search(name) and len(values) > 7 and (np.diff(values) > 0).all()
    return "always" if is_named or is_meter(values, frequency) else None


def is_meter(values: Array, frequency: Frequency) -> bool:
    """It only grows, but for a few resets, and by steps that vary as a flow does."""
    steps = np.diff(values)
    rises, falls = steps[steps > 0], steps < 0
    if frequency > Frequency.MONTHLY or len(rises) < 12 or falls.sum() > 0.12 * len(rises):
        return False
    is_slight = falls & (values[1:] > values[:-1] / 2)
    if is_slight.sum() > 0.02 * len(rises):
        return False
    # Months may rise for two years on end, but then by more than a meter does.
    if not (frequency.by_day or len(rises) >= 30 or np.median(rises) < 0.02 * np.median(values)):
        return False
    if np.median(np.abs(np.diff(rises))) <= max(1, 0.02 * np.median(rises)):
        return False  # A smooth trend.
    # A flow that grows makes up for a large step with a small one.
    rows = np.arange(len(rises))
    excess = rises - np.polyval(np.polyfit(rows, rises, 2), rows)
    return bool(frequency.by_day or excess[1:] @ excess[:-1] > -0.3 * excess @ excess)


def may_be_meter(values: Array, frequency: Frequency) -> bool:
    """Too short or coarse for `is_meter`, but it never falls, and its steps are as even as a flow and no smoother."""
    steps = np.diff(values)
    if len(steps) < 7 or frequency == Frequency.YEARLY or steps.min() <= 0:
        return False
    is_rough = np.median(np.abs(np.diff(steps))) > max(1, 0.02 * np.median(steps))
    if frequency == Frequency.QUARTERLY and len(steps) >= 16:  # A flow has a low season.
        return bool(is_rough)
    # Months that grow so steadily do it by ever larger steps.
    is_even = np.median(steps[-4:]) < 1.3 * np.median(steps[:4]) or values[0] < 2.5 * steps[:4].mean()
    return bool(is_rough and steps.min() > 0.3 * np.median(steps) and (frequency.by_day or is_even))


def _restarts_yearly(values: Array, dates: pd.DatetimeIndex, frequency: Frequency, name: str) -> bool:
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
