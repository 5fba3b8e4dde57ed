"""The inner backtest: forecasts from earlier origins of a snapshot, by which a fit judges itself."""

import math
from collections.abc import Sequence

import numpy as np

from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.snapshot import Array, Snapshot


def spacing(span: int, most: int, season: int = 1) -> int:
    """Between at most `most` origins in `span` periods, so that they fall on every part of the season in turn."""
    periods = max(math.ceil(span / most), 1)
    while math.gcd(periods, season) > 1:
        periods += 1
    return periods


def following(values: Array, origins: Sequence[int] | np.ndarray, horizon: int) -> Array:
    """(origin, step): the values after each origin, NaN past their end."""
    rows = np.asarray(origins)[:, None] + np.arange(1, horizon + 1)
    return np.append(values, np.full(horizon, np.nan))[rows]


def error_at(fitted: Fitted, snapshot: Snapshot, origins: Sequence[int] | np.ndarray) -> float:
    """The MAE of forecasts from earlier origins of this snapshot; infinite if there is none."""
    forecasts = np.array(fitted.predict_many([snapshot.rewind(int(origin)) for origin in origins]))
    actual = following(snapshot.actual, origins, snapshot.horizon)
    errors = np.abs(forecasts - actual)[~np.isnan(actual)]
    return float(errors.mean()) if errors.size and np.isfinite(errors).all() else math.inf


def thinned(count: int, most: int) -> np.ndarray:
    """At most `most` of `count` places, in order. Steps of the golden ratio are even, and in time with no season."""
    if count <= most:
        return np.arange(count)
    return np.unique(count - 1 - (np.arange(most) * (5**0.5 - 1) / 2 % 1 * count).astype(int))
