"""The chance that a place is shut in each period, from when it has been shut before.

It is a logistic regression on the series' own record. The prior makes a few weeks or two winters enough, and the
record then shows how far each sign can be trusted for this place.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecast_cli.core.periods import YEAR, days_back
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.stretches import stretch_lengths

Mask = NDArray[np.bool_]
PRIOR_LOG_ODDS = {
    "always": -5.0,
    "the last three times in the cycle": 6.0,
    "the last twelve times": 4.0,
    "this week of the month": 7.0,
    "this holiday": 9.0,
    "this weekday a year ago": 3.0,
    "this date a year ago": 1.5,
    "this date in both of the last two years": 1.5,
    "this date in every year on record": 3.0,
}
"""What each sign adds, before any record. A cycle is a week or, for longer periods than days, a year."""
PRIOR_SPREAD = 1.5
MOST_ROWS = 3000
ERRATIC = 0.03
"""The share of ordinary days that lack a row out of turn, at which an earlier year's gap counts for half."""


def is_long(shut: Mask, snapshot: Snapshot) -> Mask:
    """The closures that last a whole cycle, and so say nothing of the timetable."""
    return stretch_lengths(shut) >= max(snapshot.frequency.cycle, 3)


def chance_shut(shut: Mask, counts: Mask, snapshot: Snapshot, are_gaps: bool = False) -> Array:
    """For each row through the horizon, from the rows before it. Only rows that `counts` marks are evidence."""
    shut = shut & counts
    if not shut.any():
        return np.zeros(len(snapshot.dates))
    is_brief = counts & ~is_long(shut, snapshot)
    signs = _signs(shut, counts, is_brief, snapshot, are_gaps)
    rows = np.flatnonzero(counts)[-MOST_ROWS:]
    # The days of one long closure are not so many pieces of evidence.
    weights = 0.5 ** ((len(shut) - rows) / (2 * snapshot.frequency.memory))
    weights /= np.maximum(stretch_lengths(shut)[rows] / max(snapshot.frequency.cycle, 3), 1)
    return _logistic(signs @ _log_odds(signs[rows], shut[rows], weights))


def _signs(shut: Mask, counts: Mask, is_brief: Mask, snapshot: Snapshot, are_gaps: bool) -> Array:
    """(row, sign), in the order of `PRIOR_LOG_ODDS`."""
    frequency, dates, calendar = snapshot.frequency, snapshot.dates, snapshot.calendar
    rows, nothing = np.arange(len(dates)), np.zeros(len(dates))

    def share(slots: np.ndarray, times: int, otherwise: Array, least: int = 2) -> Array:
        return _earlier_share(shut, is_brief, slots, times, least, otherwise)

    def earlier(values: np.ndarray, at: np.ndarray, before_the_start: float = 0) -> Array:
        return np.where(at < 0, before_the_start, (at < len(shut)) * values[at.clip(0, len(shut) - 1)])

    # Holidays have a timetable of their own. An hour of the week with no record follows that hour of the day.
    in_break = calendar.get("break_day", nothing) > 0
    slots = rows % frequency.cycle + frequency.cycle * in_break
    daily = share(rows % frequency.season, 3, nothing) if frequency.within_day else nothing
    lately, usually = share(slots, 3, daily), share(slots, 12, daily)
    signs = [nothing + 1, lately**2, usually**2]
    if frequency.days == 1:
        names = calendar.get("holiday_name", np.full(len(dates), ""))
        of_month = np.where(in_break, -1, np.asarray(dates.day_of_week + 7 * ((dates.day - 1) // 7)))
        habit = np.maximum(lately, usually)[: len(shut)]
        out_of_turn = (shut - habit) * is_brief
        # Where rows are often lost at random, a gap on the same date before is likely to be chance too.
        erratic = (out_of_turn.clip(0) * ~in_break[: len(shut)]).sum() / counts.sum()
        trust = 1 / (1 + are_gaps * (erratic / ERRATIC) ** 2)
        signs += [
            share(of_month, 3, usually) ** 2 - usually**2,
            trust * (share(np.where(names == "", -1, pd.factorize(names)[0]), 2, lately, 1) ** 2 - lately**2),
            trust * earlier(out_of_turn, rows - 364) * ~in_break,
        ]
        yearly = trust * (shut & ((habit < 0.5) | ~is_brief))
        years_ago = [rows - days_back(dates, years) for years in (1, 2, 3)]
    else:
        signs += [nothing] * 3
        yearly = shut & ~is_brief & frequency.within_day
        years_ago = [rows - round(back * YEAR / frequency.days) for back in (1, 2, 3)]
    last_year = earlier(yearly, years_ago[0])
    # A place that stays open where it shut last year has changed its season.
    stayed_open = (
        pd.Series(last_year[: len(shut)] * (counts & ~shut)).rolling(frequency.cycle, 1).mean().to_numpy()
    )
    last_year = last_year * (1 - stayed_open[(rows - 1).clip(0, len(shut) - 1)]) ** 2
    every_year = earlier(yearly, years_ago[1], 1) * earlier(yearly, years_ago[2], 1)
    return np.column_stack(
        [*signs, last_year, last_year * earlier(yearly, years_ago[1]), last_year * every_year]
    )


def _earlier_share(
    shut: Mask, counts: Mask, slots: np.ndarray, times: int, least: int, otherwise: Array
) -> Array:
    """For each row, how often its slot was shut in its latest `times`. A negative slot is none."""
    keys = slots * len(slots) + np.arange(len(slots))
    past = np.flatnonzero(counts & (slots[: len(shut)] >= 0))
    past = past[np.argsort(keys[past])]
    sums = np.append(0, np.cumsum(shut[past]))
    stop = np.searchsorted(keys[past], keys)
    seen = np.minimum(stop - np.searchsorted(keys[past], slots * len(slots)), times)
    return np.where(seen >= least, (sums[stop] - sums[stop - seen]) / np.maximum(seen, 1), otherwise)


def _logistic(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def _log_odds(signs: Array, outcomes: Mask, weights: Array) -> Array:
    """The most probable coefficients, by Newton's method with bounded steps."""
    prior = np.array(list(PRIOR_LOG_ODDS.values()))
    found, precision = prior.copy(), np.eye(len(prior)) / PRIOR_SPREAD**2
    for _round in range(10):
        chance = _logistic(signs @ found)
        curvature = (signs.T * (weights * chance * (1 - chance))) @ signs + precision
        step = np.linalg.solve(
            curvature, signs.T @ (weights * (outcomes - chance)) - precision @ (found - prior)
        )
        found += step / max(np.abs(step).max() / 1.5, 1)
    return found
