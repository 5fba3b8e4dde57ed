"""Days on which a place is shut. They say nothing about demand, so they are kept out of the fit."""

import numpy as np
from numpy.typing import NDArray

from forecast_cli.periods import Frequency
from forecast_cli.snapshot import Array, Snapshot

Mask = NDArray[np.bool_]
REPEATS = 3
"""A period that was zero in this many seasons running is shut as a rule."""


def _announced(snapshot: Snapshot) -> Mask:
    """Listed as `closed` for the whole period."""
    days = snapshot.calendar.get("days", 1)
    return snapshot.calendar.get("closed", np.zeros(len(snapshot.dates))) >= days


def _shut_zeros(actual: Array) -> Mask:
    """Zeros that stand apart from the other values. Among small counts, a zero is just a quiet day."""
    levels = np.unique(actual[actual > 0])
    if np.nanmin(actual) < 0 or len(levels) < 2 or levels[0] <= 3 * np.diff(levels).min():
        return np.zeros(len(actual), bool)
    return actual == 0


def when_open(snapshot: Snapshot) -> Array:
    """The target, with NaN in gaps and closures."""
    actual = snapshot.actual
    masked = np.where(_announced(snapshot)[: len(snapshot)] | _shut_zeros(actual), np.nan, actual)
    return actual if np.isnan(masked).all() else masked


def with_closures(forecast: Array, snapshot: Snapshot) -> Array:
    actual, rows = snapshot.actual, len(snapshot)
    zeros, announced = _shut_zeros(actual), _announced(snapshot)
    unexplained = zeros & ~announced[:rows]
    by_rule = _by_rule(unexplained, snapshot)
    forecast = np.where(by_rule[rows:], 0.0, forecast)

    # A closure with no known end lasts, as often as not, as long again as it has.
    running = rows - 1 - np.flatnonzero(~zeros & snapshot.observed).max(initial=-1)
    if (lasted := int((unexplained & ~by_rule[:rows])[rows - running :].sum())) > 1:
        forecast[:lasted] = 0.0

    # Staff or residents may still be counted on a closed day.
    earlier = actual[announced[:rows] & snapshot.observed]
    return np.where(announced[rows:], np.median(earlier) if len(earlier) else 0.0, forecast)


def _by_rule(zeros: Mask, snapshot: Snapshot) -> Mask:
    """Such as every Monday, every night or every January. Holidays have rules of their own."""
    dates, cycle = snapshot.dates, 168 if snapshot.frequency is Frequency.HOURLY else snapshot.season
    run = np.cumsum(~zeros)
    one_long_closure = zeros & (np.bincount(run, weights=zeros)[run] >= cycle)
    telling = snapshot.observed & ~one_long_closure
    slots = np.arange(len(dates)) % cycle
    if "break_day" in snapshot.calendar:
        slots = np.where(snapshot.calendar["break_day"] > 0, slots + cycle, slots)
    shut = np.zeros(len(dates), bool)
    for slot in np.unique(slots[: len(zeros)][zeros]):
        latest = zeros[(slots[: len(zeros)] == slot) & telling][-REPEATS:]
        shut[slots == slot] = len(latest) >= 2 and latest.all()
    return shut
