"""A series as a sum of independent effects, each with coefficients that may change with time."""

import math
from dataclasses import dataclass
from typing import Literal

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
    """It is not updated on the rows of a collapse, and its process noise is not scaled by the volatility."""
    is_slope: bool = False
    """Its coefficient is a change per row, which adds up."""

    @property
    def is_fixed(self) -> bool:
        """Return whether its coefficients never move, so that a regression can learn them in place of the filter."""
        return self.is_slow and self.span == math.inf

    @property
    def is_lasting(self) -> bool:
        """Return whether today's coefficients also describe other months."""
        return self.is_slow or self.span > 100


def fixed(group: Group, priors_and_columns: dict[str, tuple[float, Array]]) -> list[Effect]:
    """Return an effect that never moves for each name, from its prior variance and its columns."""
    return [Effect(name, *own, group=group, is_slow=True) for name, own in priors_and_columns.items()]
