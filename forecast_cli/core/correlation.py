"""Correlation that is safe on the flat and empty series that real files hold."""

import numpy as np

from forecast_cli.core.snapshot import Array


def pearson(first: Array, second: Array) -> float:
    """Return Pearson's correlation, or NaN when either side is empty or constant."""
    if not len(first) or np.ptp(first) == 0 or np.ptp(second) == 0:
        return np.nan
    return float(np.corrcoef(first, second)[0, 1])
