"""Column scaling, learned on training rows. Units never reach a model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from forecast_cli.core.snapshot import Array

SHIFT = 0.1
"""Of a series' usual size, added to the level that divides it, so that a reopening is not an infinite rise."""


@dataclass(frozen=True)
class Scaler:
    centre: Any = 0.0
    spread: Any = 1.0
    """Zero for a column that was constant: it scales to 0, since nothing was learned about it."""

    @classmethod
    def standard(cls, values: Array) -> "Scaler":
        """Return the scaler that gives each column a mean of 0 and a standard deviation of 1."""
        varies = np.nanmax(values, axis=0) > np.nanmin(values, axis=0)
        return cls(np.nanmean(values, axis=0), np.nanstd(values, axis=0) * varies)

    @classmethod
    def min_max(cls, values: Array) -> "Scaler":
        """Return the scaler that maps each column to [-1, 1], as MATLAB's `mapminmax` does."""
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        return cls((high + low) / 2, (high - low) / 2)

    @classmethod
    def level(cls, windows: Array, usual: float | Array) -> "Scaler":
        """Return a row's scaler for each window: its mean, and its mean absolute value plus a share of the `usual`."""
        seen = np.maximum((~np.isnan(windows)).sum(axis=1, keepdims=True), 1)
        mean, size = (np.nansum(values, axis=1, keepdims=True) / seen for values in (windows, abs(windows)))
        return cls(mean, size + SHIFT * usual)

    def scale(self, values: Array) -> Array:
        """Return the values less the centre, over the spread. A column that was constant becomes 0."""
        return (values - self.centre) / np.where(self.spread > 0, self.spread, np.inf)

    def unscale(self, values: Array) -> Array:
        """Return scaled values in their original units."""
        return values * self.spread + self.centre


def usual_sizes(columns: Iterable[Array]) -> Array:
    """Return the mean absolute value of each column, with 1 for a column that is all zero or empty."""
    sizes = np.array([np.nanmean(np.abs(column)) for column in columns])
    return np.where(sizes > 0, sizes, 1.0)
