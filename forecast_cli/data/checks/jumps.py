"""Values that are out of scale with those before them: a change of unit, or a slip of the pen."""

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array

_UNITS = {4: (2, 0.3), 3: (3, 0.15)}
"""For 万 and for thousands, as powers of ten: the values that prove one, and how far they may be from it."""
_FEWEST_BEFORE = 6
_LEAST_SLIP = 6
"""A slip is a factor of ten, less what the day itself may explain."""


def spans_units(values: Array) -> bool:
    """Whether they lie far enough apart for a change of unit to be worth looking for."""
    positive = values[values > 0]
    return bool(len(positive) and positive.max() > 300 * positive.min())


def changes_of_unit(values: Array, frequency: Frequency) -> list[tuple[int, int]]:
    """Each row from which the same series goes on in another unit, with the power of ten.

    A collapse takes days or months, spoils the pattern and leaves a handful of people. A new unit does none of that.
    """
    lag = frequency.season if frequency.by_day else 1
    logs = np.log10(np.where(values > 0, values, np.nan))
    table = pd.DataFrame(np.pad(logs, (0, -len(logs) % lag), constant_values=np.nan).reshape(-1, lag))
    before = table.ffill().shift().to_numpy().ravel()
    usual = table.rolling(3, min_periods=1).median().ffill().shift().to_numpy().ravel()
    valued = np.flatnonzero(~np.isnan(logs))
    found: list[tuple[int, int]] = []
    for row in np.flatnonzero(np.abs(logs - before[: len(logs)]) > 2.5).tolist():
        if np.searchsorted(valued, row) < _FEWEST_BEFORE or (found and row < found[-1][0] + lag):
            continue
        rows = valued[np.searchsorted(valued, row) :][: max(lag, 3)]
        turns = np.minimum(row + (rows - row) % lag, len(usual) - 1)
        shifts = logs[rows] - usual[turns]
        lasts = np.logical_and.accumulate(~(np.abs(shifts) < 1)) & ~np.isnan(shifts)
        if not lasts.any():
            continue
        shifts, shift = shifts[lasts], np.median(shifts[lasts])
        small = np.minimum(values[rows], 10 ** before[turns])[lasts].round(9)
        fewest, slack = _UNITS.get(abs(power := round(shift)), (np.inf, 0))
        # Closed borders took some monthly series down a thousandfold, to whole people.
        may_be_whole = abs(power) > 3 or frequency.by_day
        has_digits = np.mean(((small % 1 > 0) & (small > 0.1)) | (may_be_whole & (small >= 10))) > 0.5
        is_same_series = np.mean(np.abs(shifts - power) < 0.6) >= 0.8 and abs(shift - power) < slack
        if len(shifts) >= fewest and has_digits and is_same_series:
            found.append((row, power))
    return found


def usual_before_slip(values: Array, frequency: Frequency) -> float | None:
    """What the last value would be as a rule, if it is many times more or less and has no precedent."""
    lag = frequency.season if frequency.by_day else 1
    last, earlier = values[-1], values[:-1]
    turns = earlier[::-1][lag - 1 :: lag]
    turns = turns[turns > 0][:8]
    if last <= 0 or len(turns) < 3:
        return None
    usual = float(np.median(turns[:3]))
    if max(last, usual) < 50 or 1 / _LEAST_SLIP < last / usual < _LEAST_SLIP:
        return None
    # Holidays that follow the moon come within three weeks of last year's date.
    year, reach = frequency.periods(365), frequency.periods(21)
    last_year = earlier[::-1][max(year - 1 - reach, 0) : year + reach]
    known = np.concatenate([turns, earlier[-1:], last_year[:: lag if frequency.within_day else 1]])
    known = known[known > 0]
    return usual if last > 2 * known.max() or 2 * last < known.min() else None
