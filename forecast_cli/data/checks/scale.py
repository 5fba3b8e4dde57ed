"""Values that are out of scale with those around them: a change of unit, or a slip of the pen."""

from collections.abc import Iterator

import numpy as np

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import N_, _, listed
from forecast_cli.data.checks.part import Part

_FEWEST_BEFORE = 6
_NEAR = 0.2
"""How far from a power of ten a factor may be, in logs, for what the period itself may explain."""
_LEAST_SLIP = 50
"""Smaller counts vary tenfold by chance."""
_NEW_UNIT = (
    N_(
        "{where}: from {date}, {name} is about {factor:,} times smaller ({value:,.10g} after "
        "{before:,.10g}), as if its unit had changed. Write all of it in one unit, as in 28万 or 280000. "
        "If the fall is real, set `confirmed: {date}`."
    ),
    N_(
        "{where}: from {date}, {name} is about {factor:,} times larger ({value:,.10g} after "
        "{before:,.10g}), as if its unit had changed. Write all of it in one unit, as in 28万 or 280000. "
        "If the rise is real, set `confirmed: {date}`."
    ),
)


def _logs(values: Array) -> Array:
    return np.log10(np.where(values > 0, values, np.nan))


def _earlier_turns(logs: Array, lag: int, count: int) -> Array:
    """For each row, the last `count` values a whole number of `lag` before it, nearest first; NaN for none."""
    rows = np.arange(len(logs))
    valued = np.pad(np.where(np.isnan(logs), -1, rows), (lag, -len(logs) % lag), constant_values=-1)
    previous = np.append(np.maximum.accumulate(valued.reshape(-1, lag)).ravel()[: len(logs)], -1)
    return np.append(logs, np.nan)[np.array([rows := previous[rows] for _turn in range(count)])]


def _median(turns: Array) -> Array:
    """Of each column, less NaN. numpy's own is ten times slower."""
    ordered, count = np.sort(turns, axis=0), (~np.isnan(turns)).sum(axis=0)
    return np.take_along_axis(ordered, np.array([(count - 1) // 2, count // 2]), axis=0).mean(axis=0)


def changes_of_unit(values: Array, frequency: Frequency) -> Iterator[tuple[int, int, bool]]:
    """Each row from which the series goes on a thousand or more times smaller or larger.

    With it come the power of ten, and whether a collapse or a reopening is ruled out. Those keep to whole
    people, spoil the pattern of the week or the year, and come from or lead back to a level that was seen.
    """
    logs = _logs(values)
    valued = np.flatnonzero(~np.isnan(logs))
    if len(valued) <= _FEWEST_BEFORE or np.ptp(logs[valued]) < 2.5:
        return
    lag = frequency.season if frequency.by_day else 1
    usual, last_season = (_median(_earlier_turns(logs, *each)) for each in ((lag, 3), (frequency.season, 1)))
    judged = valued[_FEWEST_BEFORE]
    for row in np.flatnonzero(np.abs(logs - usual) > 2.5).tolist():
        if row < judged:
            continue
        later = valued[valued >= row]
        before = usual[row + (later - row) % lag]
        lasting = np.logical_and.accumulate(~(np.abs(logs[later] - before) < 1))
        is_compared = (lasting & ~np.isnan(before)) & (later < row + max(3 * lag, _FEWEST_BEFORE))
        rows, before, judged = later[is_compared], before[is_compared], row + lasting.sum()
        power = round(np.median(logs[rows] - before))
        if len(rows) < 2 or abs(power) < 3 or np.mean(np.abs(logs[rows] - before - power) < 3 * _NEAR) < 0.8:
            continue
        old = values[valued[valued < row][-len(rows) :]]
        small, large = (values[rows], old) if power < 0 else (old, values[rows])
        if np.mean(small % 1 > 0) > 0.5 and not (large % 1).any():
            yield row, power, True
            continue
        # Years differ in level and months in season, so either may be the one to match.
        seasonal = before if frequency.by_day else last_season[rows]
        misses = np.abs(logs[rows] - power - np.array([before, seasonal]))
        has_pattern = (np.mean(misses < 0.75 * _NEAR, axis=1) >= 0.8).any()
        was_seen = np.mean([(np.abs(logs[at % lag : row : lag] - logs[at]) < 1).any() for at in rows]) > 0.5
        if lasting.all() and not was_seen and np.median(misses[0]) < 2 * _NEAR:
            has_digits = np.median(small) >= 10 or (small % 1).any()
            # Closed borders took some monthly series down a thousandfold, but only after a month that was cut short.
            is_sudden = not (logs - last_season)[valued[valued < row][-1]] < -_NEAR
            fewest = 2 if abs(power) > 3 else 3 if frequency.by_day else _FEWEST_BEFORE
            is_long = len(rows) >= (frequency.season / 2 if frequency.within_day else fewest)
            yield row, power, bool(has_pattern and has_digits and is_sudden and is_long)


def unit_warnings(part: Part) -> Iterator[str]:
    """A change of unit that is proven is refused."""
    for row, power, is_proven in changes_of_unit(part.values, part.frequency):
        if part.is_confirmed(row):
            continue
        earlier = part.values[:row]
        message = notice(
            "change_of_unit",
            _NEW_UNIT[power > 0],
            where=part.where,
            date=part.date(row),
            name=part.name,
            factor=10 ** abs(power),
            value=part.values[row],
            before=earlier[earlier > 0][-1],
        )
        if is_proven:
            raise InputError(message)
        yield message


def slips(values: Array, frequency: Frequency) -> Iterator[tuple[int, float]]:
    """Each lone value that has a digit too many or too few and no precedent, with what it would be as a rule.

    The last value has nothing after it to vouch for it, and may be unfinished, so less is enough there.
    """
    logs = _logs(values)
    rows = np.flatnonzero(~np.isnan(logs))
    if len(rows) < 4 or np.ptp(logs[rows]) < np.log10(2):
        return
    lag = frequency.season if len(values) >= 2 * frequency.season else 1
    is_high, is_low = _without_precedent(values, rows, lag, frequency)
    if not (is_high | is_low).any():
        return
    turns = np.vstack([_earlier_turns(logs, lag, 3), _earlier_turns(logs[::-1], lag, 3)[:, ::-1]])
    surprise = (logs - _median(turns))[rows]
    before, after = np.append(surprise[1], surprise[:-1]), np.append(surprise[1:], np.nan)
    before[-1] = after[-1] = np.median(surprise[-4:-1])
    excess = surprise - (before + after) / 2
    is_odd = (excess > 1) | (np.abs(np.abs(excess) - np.maximum(np.abs(excess).round(), 1)) < _NEAR)
    is_odd &= np.maximum(np.abs(before - after), np.abs(before + after) / 3) < _NEAR
    if frequency.by_day and is_odd.any():
        # Where strikes, storms or events come often, this is one more, unless it dwarfs the busiest times.
        shocks = np.sign(excess) * (np.abs(excess) > 2 * _NEAR) * ~is_odd
        is_rare = np.where(excess > 0, (shocks > 0).sum(), (shocks < 0).sum()) < 3 + 2 * is_odd.sum()
        is_odd &= is_rare | (values[rows] > 3 * np.quantile(values[rows], 0.95))
    if rows[-1] == len(values) - 1:
        is_odd[-1] = not np.log10(0.5) < np.nan_to_num(excess[-1]) < 1 - _NEAR
    for at in np.flatnonzero(is_odd & np.where(excess > 0, is_high, is_low)):
        usual = values[rows[at]] / 10 ** excess[at]
        if max(values[rows[at]], usual) >= _LEAST_SLIP:
            yield int(rows[at]), float(f"{usual:.3g}")


def _without_precedent(values: Array, rows: np.ndarray, lag: int, frequency: Frequency) -> np.ndarray:
    """Marks those of `rows` that are over twice, and those under half, all of their neighbours and like periods."""
    own = values[rows]
    before, after = np.append(own[1], own[:-1]), np.append(own[1:], own[-2])
    marks = np.array([own > 2 * np.maximum(before, after), 2 * own < np.minimum(before, after)])
    if frequency.by_day and len(at := np.flatnonzero(marks.any(axis=0))):
        # Holidays that follow the moon come within three weeks of another year's date.
        year, days = frequency.periods(364), frequency.periods(1) * np.arange(-21, 22)
        steps = np.concatenate([lag * np.arange(-8, 9), days - year, days + year])
        others = (rows[at, None] + steps[steps != 0]).clip(-1, len(values))
        known = np.append(np.where(values > 0, values, np.nan), np.nan)[others]
        marks[:, at] &= ~np.array([own[at, None] <= 2 * known, 2 * own[at, None] >= known]).any(axis=2)
    return marks


def slip_warnings(part: Part) -> Iterator[str]:
    found = [
        (row, usual)
        for row, usual in slips(part.values, part.frequency)
        if abs(part.values[row] - usual) >= part.least and not part.is_confirmed(row)
    ]
    if found and found[-1][0] == len(part.values) - 1:
        row, usual = found.pop()
        yield notice(
            "odd_last_value",
            "The last value of {name}, {value:,.10g} on {date}, is {factor:,.10g} times the usual {usual:,.10g}. "
            "Correct it if it is a slip, delete it if it is unfinished, or else set `confirmed: {date}`.",
            name=part.name,
            value=part.values[row],
            date=part.date(row),
            factor=float(f"{part.values[row] / usual:.2g}"),
            usual=usual,
        )
    examples = [
        _(
            "{value:,.10g} on {date} (usually {usual:,.10g})",
            value=part.values[row],
            date=part.date(row),
            usual=usual,
        )
        for row, usual in found[::-1]
    ]
    if examples:
        yield notice(
            "slip",
            "{name} may have a digit too many or too few: {values}. Correct what is a slip, and list the other "
            "dates under `confirmed`.",
            name=part.name,
            values=listed(examples, 5),
        )
