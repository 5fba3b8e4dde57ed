"""A forecast as a distribution: its quantiles at each step, and how its errors carry over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from forecast_cli.core.snapshot import Array

LEVELS = np.array([0.002, 0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99, 0.998])
"""The shares at which quantiles are kept."""
SCORES = np.array([NormalDist().inv_cdf(level) for level in LEVELS])
"""The same as standard normal scores, between which a quantile function is nearly straight."""
MEDIAN = len(LEVELS) // 2
RANGES = (80, 95)
_MASS = np.diff([0, *(LEVELS[1:] + LEVELS[:-1]) / 2, 1])


@dataclass(frozen=True)
class Prediction:
    """A forecast from one origin or, with a first axis for the origin, from several."""

    point: Array
    quantiles: Array | None = None
    """(level, step), if the model knows its own uncertainty."""
    carry_over: Array | None = None
    """The correlation between its errors 0, 1, 2 and more steps apart."""

    def __getitem__(self, index: Any) -> "Prediction":
        return Prediction(
            self.point[index], None if self.quantiles is None else self.quantiles[index], self.carry_over
        )


def joined(parts: Sequence[Prediction], join: Callable[..., Array] = np.stack) -> Prediction:
    """Return the predictions as one, stacked along a new axis of origins or else joined as `join` does."""
    quantiles = [part.quantiles for part in parts if part.quantiles is not None]
    has_ranges = len(quantiles) == len(parts)
    return Prediction(
        join([part.point for part in parts]), join(quantiles) if has_ranges else None, parts[-1].carry_over
    )


def range_of(quantiles: Array, percent: int) -> tuple[Array, Array]:
    """In this and the following, the last two axes of `quantiles` are the level and the step."""
    lower = int(np.abs(LEVELS - (1 - percent / 100) / 2).argmin())
    return quantiles[..., lower, :], quantiles[..., -1 - lower, :]


def mean_of(quantiles: Array) -> Array:
    return _MASS @ quantiles


def around(quantiles: Array, point: Array) -> Array:
    """Widened, if need be, until the middle half holds the point."""
    point, levels = point[..., None, :], LEVELS[:, None]
    return np.clip(
        quantiles, np.where(levels >= 0.75, point, -np.inf), np.where(levels <= 0.25, point, np.inf)
    )


def or_zero(quantiles: Array, chance: Array) -> Array:
    """Return the quantiles of a forecast of which each step has this chance of being zero instead."""
    chance = chance[..., None, :]
    level_if_open = (LEVELS[:, None] - chance) / np.maximum(1 - chance, 1e-9)
    place = np.interp(level_if_open, LEVELS, np.arange(len(LEVELS)))
    below = np.minimum(place.astype(int), len(LEVELS) - 2)
    low, high = (np.take_along_axis(quantiles, at, axis=-2) for at in (below, below + 1))
    return np.where(level_if_open > 0, low + (place - below) * (high - low), 0.0)
