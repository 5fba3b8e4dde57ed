"""The effects of a column that is known in advance, such as a price or the weather."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array
from forecast_cli.models.calendar.bases import cyclic_bumps, ramps, stacked, year_phase
from forecast_cli.models.calendar.effect import Effect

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
        return cls(name, training.mean(), training.std() or np.inf, np.unique(np.quantile(training, KNOTS)))

    def effects(self, values: Array, dates: pd.DatetimeIndex, day_off: np.ndarray | None) -> list[Effect]:
        """A straight line and, for a column with many values, its bends and how it differs by the kind of day."""
        straight = stacked((values - self.mean) / self.spread)
        found = {"": (0.5, straight)}
        if len(self.knots) > 2:
            found[":bends"] = (0.1, ramps(values, self.knots) - ramps(np.array([self.mean]), self.knots))
            if day_off is not None:
                kinds = stacked(day_off - 0.3, cyclic_bumps(year_phase(dates), 4))
                found[":by kind of day"] = (0.02, kinds * straight.clip(-3, 3))
        return [
            Effect(KNOWN + self.name + part, prior, columns, group="known", is_slow=True)
            for part, (prior, columns) in found.items()
        ]
