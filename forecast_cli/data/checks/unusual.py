"""Values that are far out of line with those around them. Only the user can tell a slip from a storm.

A value's surprise is its log ratio to the same point of nearby cycles, less that of the periods before it.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from forecast_cli.core.notices import notice
from forecast_cli.core.robust import median
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _, listed
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.checks.holidays import explained_days
from forecast_cli.data.findings import Finding, warning
from forecast_cli.data.series.flow import Flow

_FAR, _THIN = np.log10(7.5), -np.log10(0.7)
"""The least surprise that is unusual. Less is enough for low values at the end, which may be unfinished."""
_TWICE, _NEAR = np.log10(2), 0.08
"""The last rows are also unusual at about twice the usual, as when a query adds up a day that was loaded twice."""
_SPREADS = 8
"""It must also be so many times the series' median surprise."""


def unusual_values(flows: list[Flow], confirmed: list[str], calendar: Calendar | None) -> Iterator[Finding]:
    """Yield a warning for each flow whose last rows, or a lone earlier one, are unusual. All have one frequency."""
    frequency, length = flows[0].frequency, max(len(flow) for flow in flows)
    logs = np.full((length, len(flows)), np.nan)
    for column, flow in zip(logs.T, flows, strict=True):
        column[-len(flow) :] = logs_of(flow.values)
    lag = next((lag for lag in (frequency.cycle, frequency.season) if length >= 2 * lag), 1)
    seasonal = logs - nan_median(shifted(logs, lag * np.r_[-3:0, 1:4]))
    surprise = _against_recent(seasonal)
    # The day after a holiday is no news, and nor is a month whose earlier years were lost to a lockdown.
    off_season, off_recent = np.array([seasonal, _against_recent(logs)]) * surprise > 0.4 * surprise**2
    # What befalls all the series at once shows in their median, however noisy each one is.
    sizes = np.where(frequency.by_day & (np.abs(surprise - _TWICE) < _NEAR), surprise, -surprise)
    is_misloaded = _stands_out(sizes, _THIN) | _stands_out(median(sizes), _THIN)[:, None]
    is_misloaded &= (sizes > _THIN) & (off_season | (off_recent & (not frequency.by_day)))
    is_misloaded[: -max(2 * lag * frequency.by_day, 3)] = False
    is_unusual = is_misloaded | (_stands_out(np.abs(surprise), _FAR) & off_season & off_recent)

    for at in np.flatnonzero(is_unusual.any(axis=0)):
        own = slice(-len(flows[at]), None), at
        rows = np.flatnonzero(is_unusual[own]).tolist()
        yield from _warnings(flows[at], surprise[own], rows, lag, confirmed, calendar)


def _against_recent(logs: Array) -> Array:
    """Return each row less the median of the three before it. The first rows go by those after."""
    level = nan_median(shifted(logs, [1, 2, 3]))
    level[:3] = nan_median(logs[:5])
    return logs - level


def _stands_out(sizes: Array, least: float) -> np.ndarray:
    """Return a mask of the surprises that are over `least`, and many times the median size in their column."""
    return sizes > np.fmax(_SPREADS * nan_median(np.abs(sizes)), least)


def _warnings(
    flow: Flow,
    surprise: Array,
    rows: list[int],
    lag: int,
    confirmed: list[str],
    calendar: Calendar | None,
) -> Iterator[Finding]:
    """Yield warnings for those of a flow's surprising `rows` that open its last stretch, or stand alone."""
    lone = {}
    for row in rows:
        value = flow.values[row]
        # In an erratic flow, the surprises of the neighbours compound to a size that it has never had.
        usual = min(value / 10 ** surprise[row], np.nanmax(flow.values))
        # Small counts of people vary severalfold by chance.
        least = max(flow.negligible, 50 if value % 1 == 0 else 0)
        if abs(value - usual) < least or _comes_yearly(flow, row, surprise[row]):
            continue
        example = _(
            "{value:,.10g} on {date} (usually {usual:,.10g})",
            value=value,
            date=flow.date_text(row),
            usual=float(f"{usual:.3g}"),
        )
        is_explained = flow.is_confirmed(row, confirmed)
        if _lasts(flow, row, surprise[row], lag):
            if not (is_explained or _is_special_day(flow, row, calendar)):
                yield warning(
                    "odd_last_value",
                    "{name} is unusual at the end, starting with {value}. Correct what is a slip, delete what is "
                    "unfinished, or else set `confirmed: {date}`.",
                    name=flow.name,
                    value=example,
                    date=flow.date_text(row),
                )
            break
        # Among other shocks, such as a lockdown or a season of storms, it is one more.
        near = flow.frequency.memory // 2
        rivals = np.abs(surprise[max(row - near, 0) : row + near]) > abs(surprise[row]) / 3
        if abs(surprise[row]) > _FAR and rivals.sum() <= 1 and not is_explained:
            lone[example] = surprise[row]
    if lone:
        message = notice(
            "slip",
            "{name} has unusual values: {values}. Correct what is a slip, and list the other dates under "
            "`confirmed`.",
            name=flow.name,
            values=listed(reversed(lone), 5),
        )
        # A lone quiet day is more often a storm or a strike than a slip.
        yield Finding(message, "note" if flow.frequency.by_day and max(lone.values()) < 0 else "warning")


def _lasts(flow: Flow, row: int, surprise: float, lag: int) -> bool:
    """Return whether a recent row's surprise goes on to the end: every later value keeps at least half of it."""
    logs, count = logs_of(flow.values), len(flow) - row
    changes = (logs[row:] - np.resize(logs[max(row - lag, 0) : row], count)) / surprise
    longest = max(flow.frequency.periods(92), 6) if surprise < 0 else 2
    return bool(row > 2 and count <= longest and changes[0] > 0 and not (changes < changes[0] - 0.5).any())


def _comes_yearly(flow: Flow, row: int, surprise: float) -> bool:
    """Return whether a day's value is like that of the same day a year before or after."""
    days = flow.frequency.periods(1) * np.r_[364:367, -366:-363]
    misses = np.abs(logs_of(flow.at(flow.first + row + days) / flow.values[row]))
    return flow.frequency.by_day and bool((misses < abs(surprise) / 3).any())


def _is_special_day(flow: Flow, row: int, calendar: Calendar | None) -> bool:
    """Return whether the calendar has a holiday, a closure or an event on that row's day."""
    day = pd.date_range(flow.dates[row].normalize(), periods=1)
    return bool(calendar and flow.frequency.by_day and explained_days(calendar, day)[0])


def logs_of(values: Array) -> Array:
    """Return the common logarithm of each value, with NaN for one that is not positive."""
    return np.log10(np.where(values > 0, values, np.nan))


def shifted(table: Array, lags: ArrayLike) -> Array:
    """Return a stack of copies of the table, each with the rows of so many periods earlier, or NaN past the ends."""
    padded = np.concatenate([table, table[:1] * np.nan])
    return padded[(np.arange(len(table)) - np.c_[lags]).clip(-1, len(table))]


def nan_median(stack: Array) -> Array:
    """Return the median along the first axis, NaN apart."""
    return median(stack.T).T
