"""Sample paths. Each step keeps its own quantiles, and errors carry over between steps."""

from functools import cache, lru_cache
from statistics import NormalDist

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import LEVELS, SCORES, range_of
from forecast_cli.core.snapshot import Array

PATHS = 2000
_PRIOR_PAIRS = 20
"""How many pairs of errors the expectation of a correlation is worth."""
_PASSING, _LASTING = 0.7, 0.8
"""The share of the first step's variance that is noise, and the share of the rest that does not fade."""


def carry_over(errors: Array, quantiles: Array | None = None) -> Array:
    """Return the correlation at each distance in steps, from (origin, step) errors with NaN where there is none.

    Where the errors are few, it leans on what the forecast's own `quantiles` imply.
    """
    horizon = errors.shape[1]
    scores = _ranked(errors)
    seen, scores = (~np.isnan(scores)).astype(float), np.nan_to_num(scores)
    products, pairs = scores.T @ scores, seen.T @ seen
    lags = np.arange(horizon)
    apart = np.abs(lags[:, None] - lags).ravel()
    sums, counts = (np.bincount(apart, np.triu(matrix).ravel()) for matrix in (products, pairs))
    # Pairs from one origin are not independent, so they count as one.
    weight = _PRIOR_PAIRS * (horizon - lags) / 2
    expected = np.fmax(0.6 / np.sqrt(np.maximum(lags, 1)), 0 if quantiles is None else _implied(quantiles))
    found = (sums + weight * expected) / (counts + weight)
    return np.where(lags == 0, 1.0, np.clip(found, -1, 1))


def _implied(quantiles: Array) -> Array:
    """Return the correlation at each distance if the ranges widen because the level wanders, an error that lasts."""
    lower, upper = range_of(quantiles, 80)
    with np.errstate(divide="ignore", invalid="ignore"):
        # A holiday's or a closure's own width is not the level's.
        widths = pd.Series((upper - lower) / np.abs(upper + lower)).where(upper > lower).bfill()
        widths = np.fmin.accumulate(widths.to_numpy()[::-1])[::-1]
        lasting = np.nan_to_num(widths - _PASSING * widths[0] ** 2 / widths)
        return (
            _LASTING
            * np.correlate(np.nan_to_num(1 / widths), lasting, "full")[len(widths) - 1 :]
            / np.arange(len(widths), 0, -1)
        )


def _ranked(errors: Array) -> Array:
    """Return each column's normal scores. Its signs are kept, since a lasting bias is an error that carries over."""
    from scipy.special import ndtri

    ranks, counts = pd.DataFrame(np.abs(errors)).rank().to_numpy(), (~np.isnan(errors)).sum(axis=0)
    return np.sign(errors) * ndtri(0.5 + (ranks - 0.5) / counts / 2)


def paths(quantiles: Array, carried: Array, seed: int) -> Array:
    """Return (path, step) for one forecast, by a Gaussian copula. Each step's values are spread evenly."""
    steps = np.arange(len(carried))
    sizes, directions = np.linalg.eigh(carried[np.abs(steps[:, None] - steps)])
    draws = directions * np.sqrt(np.maximum(sizes, 0)) @ directions.T @ _normal_draws(seed, len(steps))
    found = np.empty(draws.shape)
    found[steps[:, None], draws.argsort()] = quantiles.T @ _even_shares()
    return found.T


@lru_cache(maxsize=2)
def _normal_draws(seed: int, steps: int) -> Array:
    """Return (step, path) independent draws."""
    return np.random.default_rng(seed).standard_normal((PATHS, steps)).T


@cache
def _even_shares() -> Array:
    """Return (level, path): the weights that turn quantiles into evenly spread values, in order."""
    scores = [NormalDist().inv_cdf((path + 0.5) / PATHS) for path in range(PATHS)]
    return np.array([np.interp(scores, SCORES, one) for one in np.eye(len(SCORES))])


def quantiles_of(samples: Array) -> Array:
    """Return the quantiles of samples whose first axis is the path."""
    return np.quantile(samples, LEVELS, axis=0)


def passes(samples: Array, limit: float, ceiling: Array) -> np.ndarray:
    """Demand that fills a cap is counted as the cap, so reaching a limit there is passing it."""
    return (samples > limit) | ((samples >= ceiling) & (ceiling >= limit) & (ceiling > 0))
