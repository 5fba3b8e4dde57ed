"""The effects of a column that is known in advance, such as a price or the weather."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.calendar.bases import cyclic_bumps, ramps, stacked, year_phase
from forecast_cli.models.calendar.effect import Effect, fixed

KNOWN = "known:"
"""Starts the names of its effects."""
KNOTS = (0.02, 0.2, 0.4, 0.6, 0.75, 0.9, 0.99)
"""The quantiles at which its effect may bend."""


@dataclass(frozen=True)
class KnownColumn:
    name: str
    mean: float
    spread: float
    knots: Array

    @classmethod
    def of(cls, name: str, training: Array) -> Self:
        """Return the column's centre, spread and knots, from its training rows."""
        return cls(name, training.mean(), training.std() or np.inf, np.unique(np.quantile(training, KNOTS)))

    def effects(self, snapshot: Snapshot, first: int) -> list[Effect]:
        """Return a straight line and, for a column with many values, its bends and how it differs by kind of day."""
        values, dates = snapshot.known[:, snapshot.known_names.index(self.name)], snapshot.dates
        straight = stacked((values - self.mean) / self.spread)
        found = {"": (0.5, straight)}
        if len(self.knots) > 2:
            found[":bends"] = (0.1, ramps(values, self.knots) - ramps(np.array([self.mean]), self.knots))
            if snapshot.frequency.by_day:
                kinds = stacked(snapshot.days_off - 0.3, cyclic_bumps(year_phase(dates), 4))
                found[":by kind of day"] = (0.02, kinds * straight.clip(-3, 3))
        return fixed(
            "known", {KNOWN + self.name + part: (prior, own[first:]) for part, (prior, own) in found.items()}
        )
