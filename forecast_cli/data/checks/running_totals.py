"""Telling a running total, for the year to date or on a meter, from a flow."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.notices import notice
from forecast_cli.core.periods import YEAR, Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.data.arrays import valued_rows
from forecast_cli.data.findings import Finding
from forecast_cli.data.series.flow import Flow
from forecast_cli.data.spacing import DAY

_HEADING = re.compile(r"累[计計]|ytd|year.to.date|cumulative", re.IGNORECASE)
_FEWEST_RISES = 7


def require_flow(flow: Flow, heading: str) -> Iterator[Finding]:
    """Raise an error if the values are running totals. Yield a warning if they are too few to tell."""
    rows, frequency = valued_rows(flow.values), flow.frequency
    values, is_named = flow.values[rows], bool(_HEADING.search(heading))
    steps = np.diff(values)
    rises = np.count_nonzero(steps > 0)
    if frequency == Frequency.YEARLY or rises < len(steps) / 4:
        return
    if not frequency.within_day and _restarts_yearly(values, flow.dates[rows], is_named):
        raise refusal(
            "looks_year_to_date",
            "{name} looks like a total for the year to date. Set `cumulative: year` to forecast each "
            "{period}'s own value, or `cumulative: none` to take the figures as they stand.",
            name=flow.name,
            period=frequency.noun,
        )
    if rises < _FEWEST_RISES or not ((is_named and rises == len(steps)) or _is_meter(values, frequency)):
        return
    message = notice(
        "looks_like_meter",
        "{name} only grows, which is unusual for a flow. If it is a meter's reading, set `cumulative: always` to "
        "forecast each {period}'s own count; or else `cumulative: none`.",
        name=flow.name,
        period=frequency.noun,
    )
    # A flow may rise from its low season to its high one, or all through its first year.
    if is_named or rises > (12 if frequency == Frequency.MONTHLY else _FEWEST_RISES):
        raise InputError(message)
    yield Finding(message, "warning")


def _is_meter(values: Array, frequency: Frequency) -> bool:
    """Return whether the values only grow, but for a few resets, and by steps that vary as a flow does."""
    steps = np.diff(values)
    rises, falls = steps[steps > 0], steps < 0
    slight_falls = falls & (values[1:] > values[:-1] / 2)
    if falls.sum() > 0.12 * len(rises) or slight_falls.sum() > 0.02 * len(rises):
        return False
    is_smooth_trend = np.median(np.abs(np.diff(rises))) <= max(1, 0.02 * np.median(rises))
    # A flow that grows for so long does it by ever larger steps.
    growth, step_growth = _growth(values), _growth(rises)
    compounds = not frequency.by_day and growth > 1.1 and step_growth > growth**0.5
    return not (is_smooth_trend or compounds)


def _growth(values: Array) -> float:
    """Return how many times as large the later half of the values is as the earlier, by their medians."""
    early, late = map(np.median, np.array_split(values, 2))
    return late / max(early, 1e-9)


def _restarts_yearly(values: Array, dates: pd.DatetimeIndex, is_named: bool) -> bool:
    """Return whether the values only ever grow, but for a fall to next to nothing once a year."""
    if len(values) < 4 or values.min() < 0:
        return False
    falls = np.flatnonzero(values[1:] < 0.98 * values[:-1]) + 1
    if len(falls) > len(values) / 3 or np.mean(np.diff(values) > 0) < 0.5:
        return False
    if not len(falls):
        return is_named and dates[0].year == dates[-1].year
    apart = (dates[falls] - dates[falls - 1]).days / YEAR
    is_deep = values[falls] < np.clip(3 * apart, 0.1, 0.4) * values[falls - 1]
    years = np.diff(dates[falls]) / DAY / YEAR
    is_yearly = (np.abs(years - years.round()) < 0.1).all() and (years > 0.5).all()
    if is_named:
        return bool(is_yearly)
    # One fall may be a collapse, unless it comes with the new year and ends a year of steady growth.
    first = falls[0]
    is_proven = len(falls) > 1 or (dates[first].month <= 2 and first >= 6 and len(values) - first >= 2)
    is_short = (dates[first] - dates[0]).days <= YEAR + 31
    return bool(is_yearly and is_deep.mean() > 0.6 and is_proven and is_short)
