"""The columns that effects are made of."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array


def one_hot(labels: np.ndarray, choices: ArrayLike) -> Array:
    """Return a column for each choice, which is 1 where the label equals it and 0 elsewhere."""
    return (labels[:, None] == np.asarray(choices)).astype(float)


def bumps(values: Array, first: float, last: float, width: float) -> Array:
    """Return overlapping bell-shaped basis columns, centred `width` apart from `first` to `last`.

    Near values thus share their effect.
    """
    return _bell((values[:, None] - np.arange(first, last + width / 2, width)) / width)


def cyclic_bumps(phase: Array, count: int) -> Array:
    """Return `count` overlapping bell-shaped basis columns around a cycle, whose phase runs from 0 to 1."""
    rows, nearest = (
        np.arange(len(phase))[:, None],
        np.floor(phase * count).astype(int)[:, None] + np.arange(-1, 3),
    )
    columns = np.zeros((len(phase), count))
    columns[rows, nearest % count] = _bell(phase[:, None] * count - nearest)
    return columns


def _bell(distance: Array) -> Array:
    """Return the biweight kernel of each distance. It ends at zero, which spares the filter most of its work."""
    return np.maximum(1 - (distance / 1.6) ** 2, 0) ** 2 / 1.12


def ramps(values: Array, knots: Array) -> Array:
    """Return a piecewise linear basis: for each pair of neighbouring knots, a column that rises from 0 to 1.

    Together they can follow any bend. They are flat outside the knots.
    """
    return np.clip((values[:, None] - knots[:-1]) / np.diff(knots), 0, 1)


def crossed(left: Array, right: Array) -> Array:
    """Return the interaction columns: every product of a left and a right column."""
    return (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)


def stacked(*columns: np.ndarray) -> Array:
    """Return the columns side by side, as floats."""
    return np.column_stack(columns).astype(float)


def year_phase(dates: pd.DatetimeIndex) -> Array:
    """Return how far through its year each date is, from 0 at the new year to 1."""
    return (dates.to_numpy().astype("datetime64[D]").astype(float) - 0.25) / YEAR % 1


def from_new_year(phase: Array) -> Array:
    """Return the days since the nearest new year, which are negative before it."""
    return ((phase + 0.5) % 1 - 0.5) * YEAR
