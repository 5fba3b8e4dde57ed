"""A robust multiplicative decomposition of ten years of weeks, months or quarters. The last axis is the row."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from forecast_cli.core.snapshot import Array

YEARS = 10
OFF_SEASON = 0.1
"""Added to a seasonal factor before dividing by it, so that a few visitors out of season do not set the level."""
TINY = 1e-9


@cache
def _smoother(season: int, years: float) -> Array:
    """Return (row, row): a triangular window that reaches this far to each side."""
    rows = np.arange(YEARS * season, dtype=np.float32)
    return np.maximum(1 - np.abs(rows - rows[:, None]) / (years * season + 1), 0)


@cache
def fading(season: int, half_life_years: float) -> Array:
    """Return a weight for each row of the window, which halves with its age."""
    return 0.5 ** (np.arange(YEARS * season, dtype=np.float32)[::-1] / (half_life_years * season))


def by_year(values: Array) -> Array:
    """Return the rows as (year, period of the year)."""
    return values.reshape(*values.shape[:-1], YEARS, -1)


def ratio(above: Array, below: Array) -> Array:
    """Return the quotient, which is zero for zero over zero."""
    return above / (below + TINY)


@dataclass(frozen=True)
class Decomposition:
    """A series as a smooth level times a seasonal factor.

    Each row counts by how well the rows around it fit, so a collapse teaches no season, with no rule to find one.
    """

    factors: Array
    """For each period of the year, from the first step on."""
    held_out: Array
    """Each row's factor from the other years alone, so that the past looks no more regular than the future is."""
    level: Array
    weights: Array
    """Of each row, as a share of the best."""
    misfit: Array

    @classmethod
    def of(cls, values: Array, seen: Array, season: int) -> Self:
        """Return the level and the seasonal factors, estimated in turn with robust weights. `seen` is 0 in gaps."""
        smoother, recency = _smoother(season, 0.6), fading(season, 3)
        smoothed, count = values @ smoother, seen @ smoother
        level = ratio(values @ _smoother(season, 1), seen @ _smoother(season, 1))
        weights = seen * recency * level
        for _turn in range(4):
            weights = ratio(weights, weights.max(axis=-1, keepdims=True))
            own, weighed = by_year(weights), by_year(weights * ratio(values, level))
            sums, total = weighed.sum(axis=-2, keepdims=True) + 0.01, own.sum(axis=-2, keepdims=True) + 0.01
            mean = (sums / total).mean(axis=-1, keepdims=True)
            factors, held_out = (
                sums / total / mean,
                ((sums - weighed) / (total - own) / mean).reshape(values.shape),
            )
            level = ratio(smoothed, (seen * np.tile(factors[..., 0, :], YEARS)) @ smoother)
            misfit = seen * ratio(values - level * held_out, level * (held_out + 3 * OFF_SEASON)).clip(-3, 3)
            variance = ratio(misfit**2 @ smoother, count) + 0.3 * misfit**2 + 1e-4
            usual = ratio((weights * variance).sum(axis=-1), weights.sum(axis=-1))[..., None]
            weights = seen * recency * np.sqrt(level) / (variance + usual)
        return cls(
            _filled_in(factors[..., 0, :], by_year(seen).sum(axis=-2)),
            held_out,
            level,
            ratio(weights, weights.max(axis=-1, keepdims=True)),
            misfit,
        )


def _filled_in(factors: Array, years: Array) -> Array:
    """Return the factors, with a period that no year has recorded like the nearest that were seen more than once."""
    slots = np.arange(factors.shape[-1])
    nearness = (
        1
        / (np.minimum((slots - slots[:, None]) % len(slots), (slots[:, None] - slots) % len(slots)) + 0.1)
        ** 3
    ).astype(factors.dtype)
    repeats = np.maximum(years - 1, 0)
    return np.where(years > 0, factors, ((factors * repeats) @ nearness + 1e-4) / (repeats @ nearness + 1e-4))
