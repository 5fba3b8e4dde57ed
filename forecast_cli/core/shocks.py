"""Collapses, such as a pandemic or a strike, and the recoveries from them, found from the series alone."""

import warnings

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from forecast_cli.core.periods import YEAR, Frequency
from forecast_cli.core.robust import median
from forecast_cli.core.snapshot import Array
from forecast_cli.core.stretches import stretches

COLLAPSED = 0.55
"""A flow has collapsed under this share of the same time in ordinary years."""
SURPRISE = 4.5
"""The fall must also be this many times what is usual in its change on the year before."""
FIRST_YEAR = 0.4
"""The share for its first year, which has only later ones to go by."""
RECOVERED = 0.8
"""It has recovered above this share..."""
SETTLED, NEW_NORMAL = 0.2, 0.3
"""...or once it keeps within this change of the year before, in logs, at more than that share."""
LONGEST_YEARS = 4
LOW_START = 0.15
"""Of the half year that follows, which all of a low start stays under."""


def disrupted(actual: Array, frequency: Frequency) -> np.ndarray:
    """Return the rows from the start of each collapse to the end of its recovery. `actual` has NaN in gaps."""
    size = frequency.periods(7) if frequency.by_day else 1
    year, whole = round(YEAR / frequency.days / size), len(actual) // size
    if whole <= year or np.nanmin(actual) < 0:
        return np.zeros(len(actual), bool)
    with warnings.catch_warnings(action="ignore"):  # Gaps and zeros give NaN, which passes no test below.
        blocks = np.nanmean(actual[: whole * size].reshape(-1, size), axis=1)
        found = _disrupted(np.append(_year_before(blocks, year), blocks), year)[year:]
        found[: _low_start(blocks, year)] = True
    return np.repeat(np.append(found, found[-1]), size)[: len(actual)]


def _low_start(blocks: Array, year: int) -> int:
    """Return how many blocks came before an opening, or before the end of a collapse that the series began in."""
    if blocks[: max(year // 12, 1)].min() >= LOW_START * np.nanmax(blocks):
        return 0
    series, month = pd.Series(blocks), max(year // 12, 1)
    highest = series.rolling(month, min_periods=1).median().cummax().shift().to_numpy()
    coming = series[::-1].rolling(max(year // 2, 1), min_periods=month).median()[::-1].to_numpy()
    for stop in np.flatnonzero(highest < LOW_START * coming)[-1:]:
        # A quiet season is as quiet a year later.
        a_year_later = np.nanmedian(blocks[year : year + stop])
        if stop >= year or (stop >= 2 * month and np.nanmedian(blocks[:stop]) < LOW_START * a_year_later):
            return int(stop) + 2 * month
    return 0


def _year_before(blocks: Array, year: int) -> Array:
    """Return a year to judge the first by: the best later years' shape, at the level at which the series began."""
    later = np.append(blocks[year:], np.full(-len(blocks) % year, np.nan)).reshape(-1, year)
    best = np.nanmax(later, axis=0)
    return best * np.minimum(np.nanmedian((blocks[:year] / best)[: max(year // 6, 1)]), 1)


def _disrupted(blocks: Array, year: int) -> np.ndarray:
    """Return the weeks or longer periods that are in a collapse or its recovery."""
    # Weeks are judged a month at a time, since holidays move between them.
    window, patience = (5, 4) if year > 12 else (1, 1)
    smooth = median(sliding_window_view(np.append([np.nan] * (window - 1), blocks), window))
    change = np.log(smooth / np.roll(smooth, year))
    found, usual = np.zeros(len(blocks), bool), np.full(len(blocks), np.nan)
    # Until something is under that share of its time in an earlier year, there is no collapse.
    by_year = np.append(smooth, np.full(-len(smooth) % year, np.nan)).reshape(-1, year)
    fallen = np.flatnonzero(by_year[1:] < COLLAPSED * np.fmax.accumulate(by_year)[:-1])
    if not len(fallen) or (change[year:] >= np.log(COLLAPSED)).all():
        return found
    noise = np.nan_to_num(np.nanmedian(np.abs(np.diff(change[2 * year :: window]))))
    limit = min(COLLAPSED, np.exp(-SURPRISE * noise))
    start = None
    for row in range(max(fallen[0] + year - year // 4 - 2 * window - patience, year), len(blocks)):
        # The lower of two ordinary years, so that the year after a boom is no collapse.
        earlier = [
            smooth[at] for at in range(row - year, year - 1, -year) if not found[at] and smooth[at] >= 0
        ]
        usual[row] = min(earlier[:2], default=smooth[row % year])
        if start is None and not smooth[row] < COLLAPSED * usual[row]:
            continue
        share = (smooth / usual)[max(row + 1 - patience, 0) : row + 1]
        if start is None:
            # Out of season, half of very little is no collapse.
            is_busy = usual[row] > 0.25 * np.nanmean(smooth[:row][~found[:row]][-year:])
            if (
                is_busy
                and row > year + year // 8
                and share.max() < (limit if row >= 2 * year else min(limit, FIRST_YEAR))
            ):
                start = latest = row + 1 - patience - window // 2
                while (
                    start > max(latest - year // 4, year) and blocks[start - 1] < RECOVERED * usual[start - 1]
                ):
                    start -= 1
                found[start : row + 1] = True
            continue
        half = slice(row + 1 - max(year // 2, 1), row + 1)
        is_steady = row - start > 1.5 * year and np.median(np.abs(change[half])) < SETTLED
        has_settled = is_steady and np.median((smooth / usual)[half]) > NEW_NORMAL
        if share.min() > RECOVERED or has_settled or row - start > LONGEST_YEARS * year:
            start = None
        else:
            found[row] = True
    # A dip that soon passed is left to count as outliers.
    for first, stop in stretches(found):
        is_deep = np.nanmin((smooth / usual)[first:stop]) < NEW_NORMAL
        found[first:stop] = (
            stop == len(found) or stop - first >= year * 0.75 or (is_deep and stop - first > 1)
        )
    return found
