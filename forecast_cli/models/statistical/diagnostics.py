"""Statistics by which the classical models choose their form."""

import warnings

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array

KPSS_AT_5_PERCENT = 0.463
STRONG_SEASON = 0.64
NEGLIGIBLE = 1e-7
"""Of a standardised series: what is left is rounding error."""


def aicc(mean_square: float, rows: int, parameters: int) -> float:
    """Return the corrected Akaike information criterion, up to a constant, or infinity if rows are too few.

    A fit to rounding error counts as exact, so that the simplest exact fit wins.
    """
    if rows <= parameters + 1:
        return np.inf
    return rows * float(np.log(max(mean_square, 1e-20))) + 2 * parameters * rows / (rows - parameters - 1)


def kpss(values: Array) -> float:
    """Return the KPSS statistic for a stationary level."""
    from statsmodels.tsa import stattools

    with warnings.catch_warnings(action="ignore"):  # They are about its p-value, which is not used.
        return float(stattools.kpss(values, nlags=int(3 * len(values) ** 0.5 / 13))[0])


def differences(values: Array) -> int:
    """Return how many differences, up to two, make the series stationary by the KPSS test. It may hold NaN."""
    for count in range(2):
        seen = values[~np.isnan(values)]
        if len(seen) < 4 or seen.std() < NEGLIGIBLE or kpss(seen) <= KPSS_AT_5_PERCENT:
            return count
        values = np.diff(values)
    return 2


def moving_level(values: Array, season: int) -> Array:
    """Return the centred moving average over one season. It is NaN at the ends and near a NaN."""
    weights = np.convolve(np.ones(season), [1.0] if season % 2 else [0.5, 0.5]) / season
    return np.pad(np.convolve(values, weights, "valid"), season // 2, constant_values=np.nan)


def seasonal_strength(values: Array, season: int) -> float:
    """Return the share of the variance around the moving level that a fixed season explains, less chance."""
    level = pd.Series(moving_level(values, season)).interpolate(limit_direction="both")
    around = (values - level).dropna()
    phases = around.groupby(around.index % season)
    if len(around) <= phases.ngroups or around.std() < NEGLIGIBLE:
        return 0.0
    rest = around - phases.transform("mean")
    return float(1 - (rest @ rest) / (len(around) - phases.ngroups) / around.var())
