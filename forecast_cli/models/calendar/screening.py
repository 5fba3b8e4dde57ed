"""What the calendar model makes of a snapshot's rows before it fits anything."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from forecast_cli.core import bounds, shocks
from forecast_cli.core.closures import Closures
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.stretches import stretches


@dataclass(frozen=True)
class Screening:
    closures: Closures
    values: Array
    """NaN in gaps and closures."""
    capacity: float
    capped: np.ndarray
    """Where demand may have been higher than the count."""
    ordinary: np.ndarray
    """Where a run of surprises would mean a new level, and not a holiday."""
    disrupted: np.ndarray
    set_aside: np.ndarray
    """The disrupted rows from which no season is learnt."""

    @property
    def least(self) -> Array:
        """That may be forecast from each row: a place that has never come near zero is not expected to reach it."""
        lowest = np.fmin.accumulate(self.values)
        return np.where(lowest > 0, lowest / 2, -np.inf)


@lru_cache(maxsize=4)
def screened(snapshot: Snapshot) -> Screening:
    """Kept for the other members of a combination. Snapshots are told apart by identity."""
    closures, calendar, rows = Closures(snapshot), snapshot.calendar, len(snapshot)
    ordinary = np.ones(rows, bool)
    if "break_day" in calendar:
        ordinary = ((calendar["holiday_break"] == 0) & (np.abs(calendar.get("lunar_offset", 99) - 2) >= 12))[
            :rows
        ]
    disrupted = shocks.disrupted(snapshot.actual, snapshot.frequency)
    set_aside = disrupted.copy()
    if snapshot.frequency.by_day and disrupted[-1]:
        # While it lasts, its own weeks and holidays are the best guide to the next, and there are enough of them.
        set_aside[stretches(disrupted)[-1][0] :] = False
    capped = bounds.at_capacity(snapshot.actual)
    return Screening(
        closures, closures.when_open, bounds.capacity(snapshot.actual), capped, ordinary, disrupted, set_aside
    )
