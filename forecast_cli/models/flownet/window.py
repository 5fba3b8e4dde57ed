"""Means and medians over spans of the days before each origin, leaving out the gaps."""

import numpy as np

from forecast_cli.core.snapshot import Array

DAYS = 3 * 364 + 56


class Window:
    """(origin, day) values of the last three years. A day is named by its distance from the origin, at most 0."""

    def __init__(self, values: Array) -> None:
        self.values, seen = values, ~np.isnan(values)
        self._origins = np.arange(len(values))[:, None]
        self._totals = np.zeros((2, len(values), DAYS + 1))
        np.cumsum([np.where(seen, values, 0), seen], axis=2, out=self._totals[..., 1:])

    def _between(self, last: np.ndarray | int, days: int) -> Array:
        """The sums, and the counts."""
        stop = DAYS + last
        upper, lower = (np.minimum(np.maximum(at, 0), DAYS) for at in (stop, stop - days))
        return self._totals[:, self._origins, upper] - self._totals[:, self._origins, lower]

    def mean(self, days: int, last: np.ndarray | int = 0) -> Array:
        return np.divide(*self._between(last, days))

    def share_seen(self, days: int, last: np.ndarray | int = 0) -> Array:
        return self._between(last, days)[1] / days

    def median(self, days: int) -> Array:
        return median(self.values[:, None, -days:])

    def at(self, day: np.ndarray) -> Array:
        return self.mean(1, day)


def shrunk_mean(values: Array, axis: int) -> Array:
    """Without NaN, and shrunk toward zero where there are few."""
    return np.nansum(values, axis) / (np.isfinite(values).sum(axis) + 5)


def median(values: np.ndarray) -> np.ndarray:
    """Over the last axis, without NaN. Many times as fast as NumPy's on short rows."""
    ordered, count = np.sort(values, axis=-1), (~np.isnan(values)).sum(axis=-1, keepdims=True)
    return (np.take_along_axis(ordered, (count - 1) // 2, -1) + np.take_along_axis(ordered, count // 2, -1))[
        ..., 0
    ] / 2
