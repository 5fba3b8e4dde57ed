"""Values that are far out of line with those around them. Only the user can tell a slip from a storm."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.snapshot import Array
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import N_, _, listed
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.checks.holidays import explained_days
from forecast_cli.data.findings import Finding, warning
from forecast_cli.data.series.flow import Flow

_FAR, _THIN = np.log10(6), -np.log10(0.7)
"""How far off a value must be, in logs. Less is enough for low values at the end, which may be unfinished."""
_SPREADS = 10
"""And by how many times the series' median surprise."""
_LEAST = 50
"""Smaller counts vary severalfold by chance."""
_MOST_LONE = 3
"""Where more lone values than this stand out, storms or events are part of the series."""
_FEWEST_BEFORE = 6


class Watched(NamedTuple):
    """A series or a part to be checked."""

    flow: Flow
    least: float = 0
    """A smaller error in a part would not show in the sum."""


def unusual_values(
    watched: list[Watched], confirmed: list[str], calendar: Calendar | None
) -> Iterator[Finding]:
    """Yield a warning for each flow whose last rows, or a lone earlier one, are unusual."""
    for frequency in dict.fromkeys(each.flow.frequency for each in watched):
        yield from _unusual_among(
            [each for each in watched if each.flow.frequency == frequency], confirmed, calendar
        )


def _unusual_among(
    watched: list[Watched], confirmed: list[str], calendar: Calendar | None
) -> Iterator[Finding]:
    """Yield the warnings for flows of one frequency, which are tested side by side.

    A value's surprise is its log ratio to the same point of nearby cycles, less that of the periods next to it.
    """
    frequency, length = watched[0].flow.frequency, max(len(each.flow.values) for each in watched)
    logs: np.ndarray = np.full((length, len(watched)), np.nan, np.float32)
    for column, (flow, _least) in zip(logs.T, watched, strict=True):
        column[-len(flow.values) :] = _logs(flow.values)
    lag = next((lag for lag in (frequency.cycle, frequency.season) if length >= 2 * lag), 1)
    seasonal = logs - _median(_shifted(logs, lag * np.array([-3, -2, -1, 1, 2, 3])))
    from_before = seasonal - _median(_shifted(seasonal, [1, 2, 3]))
    from_after = seasonal - _median(_shifted(seasonal, [-1, -2, -3]))
    spreads = _SPREADS * _median(np.abs(from_before[-frequency.memory :]))

    neighbours = _shifted(logs, [-1, 1])
    above = np.fmin(from_before, from_after) * (logs - np.fmax(*neighbours) > _FAR / 2)
    below = np.fmax(from_before, from_after) * (np.fmin(*neighbours) - logs > _FAR / 2)
    lone = np.where(above > 0, above, below.clip(max=0))
    is_lone = np.abs(lone[:-1]) > np.maximum(spreads, _FAR)
    is_jump = (from_before > np.maximum(spreads, _FAR)) | (-from_before > np.maximum(spreads, _THIN))
    # The day after a holiday is back to normal, however far below the holiday.
    is_jump &= (seasonal * from_before > 0.4 * from_before**2) | (not frequency.by_day)
    # An older fall counts only if it left next to nothing.
    is_jump[: -max(frequency.periods(31), 3)] &= from_before[: -max(frequency.periods(31), 3)] < -1.3

    for at in np.flatnonzero(is_lone.any(axis=0) | is_jump.any(axis=0)):
        flow = watched[at].flow
        own = slice(length - len(flow.values), None), at
        jumps = [
            row
            for row in np.flatnonzero(is_jump[own]).tolist()
            if row > 2 and _lasts(logs[own], row, from_before[own][row], lag)
        ]
        for row in jumps[:1]:
            usual = flow.values[row] / 10 ** from_before[own][row]
            if _matters(watched[at], row, usual, confirmed) and not _is_special_day(flow, row, calendar):
                yield warning(
                    "odd_last_value",
                    "{name} is unusual at the end, starting with {value:,.10g} on {date}, where about {usual:,.0f} is "
                    "usual. Correct what is a slip, delete what is unfinished, or else set `confirmed: {date}`.",
                    name=flow.name,
                    date=flow.date_text(row),
                    value=flow.values[row],
                    usual=usual,
                )
        usuals = {
            row: flow.values[row] / 10 ** lone[own][row] for row in np.flatnonzero(is_lone[own]).tolist()
        }
        examples = [
            _(
                "{value:,.10g} on {date} (usually {usual:,.0f})",
                value=flow.values[row],
                date=flow.date_text(row),
                usual=usual,
            )
            for row, usual in reversed(usuals.items())
            if len(usuals) <= _MOST_LONE and _matters(watched[at], row, usual, confirmed)
        ]
        if examples:
            yield warning(
                "slip",
                "{name} has unusual values: {values}. Correct what is a slip, and list the other dates under "
                "`confirmed`.",
                name=flow.name,
                values=listed(examples),
            )


def _lasts(logs: Array, row: int, jump: float, lag: int) -> bool:
    """Return whether every value from `row` on stays at least half as far from the cycle before it as `jump`."""
    changes = logs[row:] - np.resize(logs[max(row - lag, 0) : row], len(logs) - row)
    return not (np.sign(jump) * (changes[0] - changes) > abs(jump) / 2).any()


def _matters(watched: Watched, row: int, usual: float, confirmed: list[str]) -> bool:
    """Return whether an odd value is large enough to matter, unconfirmed, and unlike the same days of other years."""
    flow, value = watched.flow, watched.flow.values[row]
    if max(value, usual) < _LEAST or abs(value - usual) < watched.least or flow.is_confirmed(row, confirmed):
        return False
    days = flow.frequency.periods(1) * np.array([364, 365, 366])
    others = _logs(flow.at(flow.first + row + np.append(days, -days)))
    is_yearly = np.abs(others - np.log10(value)) < abs(np.log10(value / usual)) / 3
    return not (flow.frequency.by_day and is_yearly.any())


def _is_special_day(flow: Flow, row: int, calendar: Calendar | None) -> bool:
    """Return whether the calendar has a holiday, a closure or an event on that row's day."""
    day = pd.date_range(flow.dates[row].normalize(), periods=1)
    return bool(calendar and flow.frequency.by_day and explained_days(calendar, day)[0])


def require_one_unit(flow: Flow, where: str, confirmed: list[str]) -> None:
    """Raise an error if a flow plainly goes on in a unit that is a thousand or more times smaller or larger."""
    if not np.nanmax(flow.values) > 300 * np.min(flow.values, where=flow.values > 0, initial=np.inf):
        return
    logs, lag = _logs(flow.values), flow.frequency.season if flow.frequency.by_day else 1
    rows = np.flatnonzero(~np.isnan(logs))
    jumps = (logs - _median(_shifted(logs, lag * np.arange(1, 4))))[rows]
    for start, stop in stretches(np.abs(jumps) > 2.5):
        row, power = rows[start], round(jumps[start])
        if start < _FEWEST_BEFORE or stop - start < 2 or flow.is_confirmed(row, confirmed):
            continue
        before, after = flow.values[rows[start - _FEWEST_BEFORE : start]], flow.values[rows[start:stop]]
        small, large = (after, before) if power < 0 else (before, after)
        # A collapse or a reopening keeps to whole people.
        turns_fractional = np.mean(small % 1 > 0) > 0.5 and not (large % 1).any()
        was_seen = (np.abs(logs[row % lag : row : lag] - logs[row]) < 1).any()
        if turns_fractional or (np.median(small) >= 10 and not was_seen and _keeps_pattern(flow, row, power)):
            raise refusal(
                "change_of_unit",
                "{where}: from {date}, {name} is about {factor} ({value:,.10g} after "
                "{before:,.10g}), as if its unit had changed. Write all of it in one unit, as in 28万 or 280000. "
                "If the change is real, set `confirmed: {date}`.",
                where=where,
                date=flow.date_text(row),
                name=flow.name,
                factor=_(
                    N_("{count:,} times larger") if power > 0 else N_("{count:,} times smaller"),
                    count=10 ** abs(power),
                ),
                value=after[0],
                before=before[-1],
            )


def _keeps_pattern(flow: Flow, row: int, power: int) -> bool:
    """Return whether the values from `row` on repeat the season before, but for a power of ten, as no collapse does."""
    logs, frequency = _logs(flow.values), flow.frequency
    lag = frequency.season if row > frequency.season else 1
    after = logs[row:][: 3 * lag if frequency.by_day else _FEWEST_BEFORE]
    misses = np.abs(after - power - np.resize(logs[row - lag : row], len(after)))
    misses = misses[~np.isnan(misses)]
    # Closed borders took some monthly series down a thousandfold, but only after a month that was cut short.
    is_sudden = not logs[row - 1] < logs[row - 1 - lag] - 0.2
    fewest = (
        frequency.season / 2
        if frequency.within_day
        else 2
        if abs(power) > 3
        else 3
        if frequency.by_day
        else 6
    )
    return bool(is_sudden and len(misses) >= fewest and np.mean(misses < 0.15) >= 0.8)


def _logs(values: Array) -> Array:
    """Return the common logarithm of each value, with NaN for one that is not positive."""
    return np.log10(np.where(values > 0, values, np.nan))


def _shifted(table: Array, lags: Iterable[int]) -> Array:
    """Return a stack of copies of the table, each with the rows of so many periods earlier, or NaN past the ends."""
    padded = np.concatenate([table, table[:1] * np.nan])
    return padded[(np.arange(len(table)) - np.c_[lags]).clip(-1, len(table))]


def _median(stack: Array) -> Array:
    """Return the median along the first axis, NaN apart. numpy's own is ten times slower."""
    ordered, count = np.sort(stack, axis=0), (~np.isnan(stack)).sum(axis=0)
    return np.take_along_axis(ordered, np.array([(count - 1) // 2, count // 2]), axis=0).mean(axis=0)
