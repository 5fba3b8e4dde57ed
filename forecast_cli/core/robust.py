"""Medians that leave out NaN, and are quick on many short rows."""

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array


def median(values: np.ndarray) -> np.ndarray:
    """Return the median over the last axis, without NaN. Many times as fast as NumPy's on short rows."""
    ordered, count = np.sort(values, axis=-1), (~np.isnan(values)).sum(axis=-1, keepdims=True)
    lower, upper = (np.take_along_axis(ordered, at, -1)[..., 0] for at in ((count - 1) // 2, count // 2))
    return (lower + upper) / 2


def moving_median(values: Array, rows: int) -> Array:
    """Return the median of the window of this many rows that is centred on each, without NaN."""
    return pd.Series(values, copy=False).rolling(rows, center=True, min_periods=1).median().to_numpy()
