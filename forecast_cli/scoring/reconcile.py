"""Forecasts of sums from the forecasts of their parts, at one origin.

It is bottom-up: no part is moved, so none can be changed by another that is late, new or gone.
"""

import numpy as np

from forecast_cli.core.distribution import around, mean_of
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.scoring.metrics import mase_scale
from forecast_cli.scoring.ranges import USUAL_SHAPE

_USUAL_AGREEMENT = 1 / 3
"""The mean product of two parts' signs that is expected before any rows. It stands for a correlation of 0.5."""
_PRIOR_ROWS = 20
"""How many rows that expectation is worth."""


def reconcile(matrix: np.ndarray, points: Array, quantiles: Array, correlation: Array) -> tuple[Array, Array]:
    """Return the points (sum, step) and quantiles (sum, level, step) of the sums, none of which may be empty.

    `matrix` is (sum, part), and `correlation` that of the parts' errors. A part passes on its spread by its
    correlation with the sum, and its skew by the square of that. This needs no sampling, and is exact for
    errors that are normal or that move as one.
    """
    sums, parts = np.nonzero(matrix)
    starts = np.searchsorted(sums, np.arange(len(matrix)))

    def added(values: Array) -> Array:
        """Return each sum's total of the values, which have a row for each pair of a sum and one of its parts."""
        return np.add.reduceat(values, starts)

    mean = mean_of(quantiles)[:, None]
    spread = (quantiles - quantiles[:, ::-1]) / 2
    skew = quantiles - mean - spread
    deviation = np.sqrt(mean_of((quantiles - mean) ** 2))
    pull = np.concatenate([correlation[own][:, own] @ deviation[own] for own in np.split(parts, starts[1:])])
    deviation_of_sum = np.sqrt(np.maximum(added(pull * deviation[parts]), 1e-300))
    with_sum = np.clip(pull / deviation_of_sum[sums], -1, 1)[:, None]

    found = np.sort(added(mean[parts] + with_sum * (spread[parts] + with_sum * skew[parts])), axis=1)
    least, most, point = added(quantiles[parts, :1]), added(quantiles[parts, -1:]), added(points[parts])
    return point, around(np.clip(found, least, most), point)


def correlation_of(history: Array, frequency: Frequency) -> Array:
    """Return the correlation matrix of a (row, part) history's changes over a cycle, estimated from their signs.

    Only the side of the median counts, so a holiday or a slip weighs as one row. NaN is a gap.
    """
    recent = history[-2 * frequency.memory - frequency.cycle :]
    changes = recent[frequency.cycle :] - recent[: -frequency.cycle]
    middle = np.maximum((~np.isnan(changes)).sum(axis=0, keepdims=True) - 1, 0) // 2
    medians = np.take_along_axis(np.sort(changes, axis=0), middle, axis=0) if len(changes) else 0.0
    signs = (changes > medians).astype(np.float32) - (changes < medians)
    agreed, seen = (signs.T @ signs).astype(float), np.abs(signs).T @ np.abs(signs)
    found = np.sin(np.pi / 2 * (agreed + _PRIOR_ROWS * _USUAL_AGREEMENT) / (seen + _PRIOR_ROWS))
    np.fill_diagonal(found, 1.0)
    return found


def last_season(history: Array, frequency: Frequency, horizon: int) -> Array:
    """Return what a part counts as while no model can forecast it: seasonal naive, or with gaps the last value."""
    season = history[-frequency.season :]
    return np.resize(history[~np.isnan(history)][-1:] if np.isnan(season).any() else season, horizon)


def usual_range(history: Array, frequency: Frequency, points: Array) -> Array:
    """Return (level, step) quantiles for a part that has none yet, from the size of its own changes."""
    size = mase_scale(history[-frequency.memory :], frequency.season)
    errors = USUAL_SHAPE[:, None] * (np.abs(points) / 2 if np.isnan(size) else size)
    return np.maximum(points + errors, -np.inf if (history < 0).any() else 0.0)
