"""Days on which a place is shut. They say nothing about demand, so they are kept out of the fit."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.stretches import stretch_lengths

Mask = NDArray[np.bool_]
REPEATS = 3
"""A period that was zero in most of this many seasons is shut as a rule."""
LEAST_SEASONS = 4
MOST_ERRATIC = 0.25
"""The share of the rows that may be closures without a pattern."""


def listed_as_closed(snapshot: Snapshot) -> Mask:
    """For the whole period."""
    calendar = snapshot.calendar
    return calendar.get("closed", np.zeros(len(snapshot.dates))) >= calendar.get("days", 1)


def _shut_zeros(snapshot: Snapshot) -> Mask:
    """The zeros, unless they are ordinary values: small counts, or a flow that often stops for no clear reason."""
    actual = snapshot.actual
    zeros, levels = actual == 0, np.unique(actual[actual > 0])
    if np.nanmin(actual) < 0 or len(levels) < 2 or levels[0] <= 3 * np.diff(levels).min():
        return np.zeros(len(actual), bool)
    telling = (
        snapshot.observed & ~_long_closures(zeros, snapshot) & ~listed_as_closed(snapshot)[: len(actual)]
    )
    slots, brief = np.flatnonzero(telling) % snapshot.season, zeros[telling]
    usually_shut = np.bincount(slots, brief) >= 0.8 * np.bincount(slots)
    is_erratic = (brief & ~usually_shut[slots]).sum() > MOST_ERRATIC * len(brief)
    return zeros & ~is_erratic


def _long_closures(zeros: Mask, snapshot: Snapshot) -> Mask:
    return stretch_lengths(zeros) >= snapshot.frequency.cycle


def when_open(snapshot: Snapshot) -> Array:
    """The target, with NaN in gaps and closures."""
    actual = snapshot.actual
    masked = np.where(listed_as_closed(snapshot)[: len(snapshot)] | _shut_zeros(snapshot), np.nan, actual)
    return actual if np.isnan(masked).all() else masked


def with_closures(forecast: Array, snapshot: Snapshot) -> Array:
    actual, rows = snapshot.actual, len(snapshot)
    zeros, announced = _shut_zeros(snapshot), listed_as_closed(snapshot)
    unexplained = zeros & ~announced[:rows]
    by_rule = _by_rule(unexplained, snapshot) | _off_season(zeros, snapshot)
    forecast = np.where((by_rule | _never_recorded(snapshot))[rows:], 0.0, forecast)

    # A closure with no known end lasts, as often as not, as long again as it has.
    running = rows - 1 - np.flatnonzero(~zeros & snapshot.observed).max(initial=-1)
    if (lasted := int((unexplained & ~by_rule[:rows])[rows - running :].sum())) > 1:
        forecast[:lasted] = 0.0

    # Staff or residents may still be counted on a closed day.
    earlier = actual[announced[:rows] & snapshot.observed]
    return np.where(announced[rows:], np.median(earlier) if len(earlier) else 0.0, forecast)


def _never_recorded(snapshot: Snapshot) -> Mask:
    """Many exports have no rows for the hours or the weekday on which the place is shut."""
    slots = np.arange(len(snapshot.dates)) % snapshot.season
    counts = np.bincount(slots[: len(snapshot)], snapshot.observed, minlength=snapshot.season)
    return (counts[slots] == 0) & (snapshot.frequency.by_day and counts.max() >= LEAST_SEASONS)


def _off_season(zeros: Mask, snapshot: Snapshot) -> Mask:
    """Dates that fell in a long closure in each of the two years before, as many parks' winters do."""
    dates, rows = snapshot.dates, len(snapshot)
    earlier = dates[:rows][_long_closures(zeros, snapshot)]
    if earlier.empty:
        return np.zeros(len(dates), bool)
    shut = np.all([(dates - pd.DateOffset(years=back)).isin(earlier) for back in (1, 2)], axis=0)
    stayed_open = (shut[:rows] & snapshot.observed & ~zeros)[-snapshot.frequency.cycle :].mean() > 0.5
    return shut & ~stayed_open


def _by_rule(zeros: Mask, snapshot: Snapshot) -> Mask:
    """Such as every Monday, every night or every January. Holidays have rules of their own."""
    rows, cycle = np.arange(len(snapshot.dates)), snapshot.frequency.cycle
    shut = np.zeros(len(rows), bool)
    if not zeros.any():
        return shut
    telling = snapshot.observed & ~_long_closures(zeros, snapshot)
    own_slots = rows % cycle + cycle * (snapshot.calendar.get("break_day", 0) > 0)
    # An hour of the week that has no history of its own follows that hour of the day.
    for slots in [rows % 24, own_slots] if snapshot.frequency == Frequency.HOURLY else [own_slots]:
        for slot in np.unique(slots):
            latest = zeros[(slots[: len(zeros)] == slot) & telling][-REPEATS:]
            if len(latest) >= 2:
                shut[slots == slot] = latest.mean() > 0.5
    return shut
