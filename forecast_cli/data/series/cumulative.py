"""Running totals, for the year to date or on a meter: taking the flow out of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.data.arrays import valued_rows
from forecast_cli.data.series.flow import Flow


def steps_within_year(totals: Flow) -> Flow:
    """Return each period's own value, from totals for the year to date. A period that follows a gap has none."""
    rows = valued_rows(totals.values)
    if totals.partial_sums is not None:
        rows = np.setdiff1d(rows, totals.partial_sums.index - totals.first)
    values, dates = totals.values[rows], totals.dates[rows]
    change = np.diff(values, prepend=np.nan).round(9)  # 319.1 less 213.06 is 106.04.
    restarts, is_new_year = values < -change, np.diff(dates.year, prepend=dates.year[:1]) > 0
    # A financial year restarts in another month. In a recovery, one January may pass all of the year before.
    is_by_calendar = totals.dates[0].month <= 2
    for row in np.flatnonzero(restarts | is_new_year):
        restarts[row] |= is_new_year[row] and (is_by_calendar or change[row] < 0)
        is_by_calendar = is_new_year[row] if restarts[row] else is_by_calendar
    own = np.where(restarts, values, np.where(change < 0, np.nan, change))
    after_gap = np.where(totals.frequency.starts(dates).is_year_start, values, np.nan)
    steps = np.full(len(totals), np.nan)
    steps[rows] = np.where(np.diff(rows, prepend=-2) == 1, own, after_gap)
    return replace(totals, values=steps, partial_sums=None)


def meter_steps(readings: Array, periods: np.ndarray, frequency: Frequency) -> Array:
    """Return what one meter counted in the period of each of its readings, or NaN where that cannot be told."""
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
