"""The shape of a coming day, from the earlier days that are most like it."""

import numpy as np
import pandas as pd

from forecast_cli.core.occasions import event_labels
from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.calendar.days import FRIDAY, SUNDAY, acts_like, working_weekday
from forecast_cli.models.whole_days import Days

MOST_DAYS = 800
"""That are searched."""
SIZE = 7.0
"""The distance between two days whose totals differ by a factor of e. A weight is e to the minus distance."""
SAME_EVENT = 14.0
"""The distance from an event, or the day after it, to any other day. It outweighs all else."""
ROOT = 0.75
"""Shares are averaged at this power, which leans toward their median: one busy hour does not move that."""


def shapes(days: Days, today: np.ndarray, totals: Array) -> tuple[Array, Array]:
    """Return (origin, day ahead, period): each period's share of the day, and how much that varies.

    `today` is the first day that has not ended at each origin, and `totals` the forecast of it and the next.
    """
    snapshot = days.totals
    past = np.flatnonzero(snapshot.observed & (snapshot.target > 0))[-MOST_DAYS:]
    weights = _weights(snapshot, past, today, totals)
    seen, shares = (
        ~np.isnan(days.counts[past]),
        np.nan_to_num(days.counts[past] / snapshot.target[past, None]),
    )

    def mean(values: Array, weights: Array) -> Array:
        """Return the weighted mean over the past days, for each period among the days that recorded it."""
        return weights @ values / np.maximum(weights @ seen, 1e-300)

    is_recorded = weights @ seen > 0.1 * weights.sum(axis=2, keepdims=True)
    found = mean(shares**ROOT, weights) ** (1 / ROOT) * is_recorded
    # Scatter needs more days than a mean does.
    root, square = mean(np.sqrt(shares), np.sqrt(weights)), mean(shares, np.sqrt(weights))
    scatter = 2 * root * np.sqrt(np.maximum(square - root**2, 0))
    # A day with few like it, such as an event's, is less sure than their scatter shows.
    scatter = np.hypot(
        scatter,
        0.2 * found * ((weights**2).sum(axis=2) / (weights.sum(axis=2) ** 2 + 1e-300))[..., None] ** 2,
    )
    # Medians add up to less than their total, so only half of the shortfall is made up.
    return found / np.sqrt(np.maximum(found.sum(axis=2, keepdims=True), 1e-300)), scatter


def _weights(snapshot: Snapshot, past: np.ndarray, today: np.ndarray, totals: Array) -> Array:
    """Return (origin, day ahead, past day): how much each past day counts toward a coming one's shape."""
    coming, sizes = today[:, None] + np.arange(snapshot.horizon), snapshot.target[past]
    expected = np.maximum(np.nan_to_num(totals), 1e-9 * snapshot.target.max() + 1e-300)
    distance = SIZE * np.abs(np.log(expected)[..., None] - np.log(sizes))
    for cost, trait in _traits(snapshot):
        distance += cost * (trait[coming][..., None] != trait[past])
    age = (today[:, None] - past)[:, None, :]
    of_year = np.abs((coming[..., None] - past + YEAR / 2) % YEAR - YEAR / 2)
    # The last few weeks; the same season and the same date of earlier years; and, faintly, any day.
    nearness = (
        np.exp(-np.maximum(age, 0) / 14)
        + (age > 180) * (0.4 * np.exp(-of_year / 15) + 1.5 * (of_year < 0.7))
        + 0.004
    )
    distance = np.where(age > 0, distance, 1e3)
    return np.exp(distance.min(axis=2, keepdims=True, initial=1e3) - distance) * nearness * (age > 0)


def _traits(snapshot: Snapshot) -> list[tuple[float, np.ndarray]]:
    """Return each trait of a day, with the distance between days that differ in it."""
    calendar = snapshot.calendar
    weekday = working_weekday(snapshot.dates, calendar)
    kind = acts_like(weekday, calendar)
    traits = [
        (6.0, snapshot.days_off),
        (3.0, kind),
        (1.0, kind == FRIDAY),
        (1.0, kind == SUNDAY),
    ]
    if calendar:
        traits.append((2.0, pd.factorize(calendar["holiday_name"])[0]))
    if "event_name" in calendar:
        traits.append((SAME_EVENT, event_labels(calendar, len(weekday))))
    return traits + [(1.0, calendar[key]) for key in ("public_holiday", "school_break") if key in calendar]


def intraday_correction(days: Days, today: np.ndarray, elapsed: np.ndarray, expected: Array) -> Array:
    """Return (origin, period from today's start): the factor on `expected` that today's periods so far suggest."""
    counts, slots = days.counts[today], days.counts.shape[1]
    hours = (np.arange(expected.shape[1]) - elapsed[:, None]) * 24 / slots
    so_far, expected = hours[:, :slots], expected[:, :slots]
    weights = (so_far < 0) * ~np.isnan(counts) * np.exp(np.minimum(so_far + 24 / slots, 0) / 4)
    # A quiet night says little, so it is weighed against a part of an ordinary day.
    doubt = 0.06 * expected.sum(axis=1) + 1e-300
    ratio = ((weights * np.nan_to_num(counts)).sum(axis=1) + doubt) / (
        (weights * expected).sum(axis=1) + doubt
    )
    return ratio.clip(0.1, 10)[:, None] ** (0.2 + 0.8 * np.exp(-np.maximum(hours, 0) / 6))
