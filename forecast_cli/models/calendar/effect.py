"""A series as a sum of independent effects, each with coefficients that may change with time."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from forecast_cli.core.snapshot import Array

Group = Literal["level", "weekday", "season", "holiday", "event", "known"]
"""What an effect counts as, when a forecast is explained."""


@dataclass(frozen=True)
class Effect:
    name: str
    variance: float
    """Of each coefficient, before any data."""
    columns: Array | None = None
    """None for an effect on every row."""
    span: float = math.inf
    """The rows over which a coefficient is forgotten. Zero for noise."""
    group: Group = "level"
    is_slow: bool = False
    """Learnt over years, and only from ordinary ones. Other effects swell with the volatility."""
    is_slope: bool = False
    """Its coefficient is a change per row, which adds up."""
    mean: float = 0.0
    """Of each coefficient, before any data."""

    @property
    def is_lasting(self) -> bool:
        """Whether today's coefficients also describe other months."""
        return self.is_slow or self.span > 100

    def from_row(self, row: int, kept: np.ndarray | slice = slice(None)) -> "Effect":
        return self if self.columns is None else replace(self, columns=self.columns[row:, kept])
