"""The pieces that effects are made of: how alike two rows stay with time, and columns."""

import numpy as np

from forecast_cli.core.snapshot import Array


def fading(lags: Array, span: float) -> Array:
    """A rough path that forgets over about `span` rows."""
    return np.exp(-lags / span)


def smooth(lags: Array, span: float) -> Array:
    """A path with a slope (Matérn 3/2), which carries on for about `span` rows."""
    distance = np.sqrt(3) * lags / span
    return (1 + distance) * np.exp(-distance)


def cyclic(lags: Array, period: float, span: float) -> Array:
    """A smooth shape that repeats. Distance is the chord of the cycle, which keeps covariances valid."""
    return smooth(period / np.pi * np.abs(np.sin(np.pi * lags / period)), span)


def instant(lags: Array) -> Array:
    return (lags == 0).astype(float)


def one_hot(labels: np.ndarray, where: np.ndarray | None = None) -> Array:
    """A column for each label that occurs at `where`, and zeros elsewhere."""
    where = np.ones(len(labels), bool) if where is None else where
    return ((labels[:, None] == np.unique(labels[where])) & where[:, None]).astype(float)


def bumps(values: Array, first: float, last: float, width: float) -> Array:
    """Overlapping bells from `first` to `last`, so that near values share their effect."""
    centres = np.arange(first, last + width / 2, width)
    return np.exp(-0.5 * ((values[:, None] - centres) / (0.7 * width)) ** 2) / 1.1


def crossed(left: Array, right: Array) -> Array:
    """Every product of a left and a right column that is not all zero."""
    product = (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)
    return product[:, product.any(axis=0)]


def stacked(*columns: np.ndarray) -> Array:
    return np.column_stack(columns).astype(float)
