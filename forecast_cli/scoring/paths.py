"""Sample paths. Each step keeps its own quantiles, and errors carry over between steps."""

from functools import cache, lru_cache
from statistics import NormalDist

import numpy as np

from forecast_cli.core.distribution import LEVELS, SCORES
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array

PATHS = 2000
USUAL_PERSISTENCE, PRIOR_PAIRS = 0.5, 10
"""What is expected before any data, and how many pairs of periods that is worth."""
WITHIN_DAY, WITH_BOOKINGS = 0.5, 0.3
"""Of the persistence. Much of what neighbouring hours share is gone by the next day, and bookings already show most of
what would last. Both were chosen by how well the ranges of real weeks and months held."""
GROWTH = 0.1
"""The lasting part of an error outgrows the passing part by this power of the step."""


def persistence(actual: Array, frequency: Frequency) -> float:
    """Return the share of a surprise that lasts, from 0 for pure noise to nearly 1 for a random walk.

    It is the rank correlation between neighbouring changes on the week or the year before. Their signs are kept,
    since a lasting growth or decline is an error that carries over too.
    """
    changes = (actual[frequency.cycle :] - actual[: -frequency.cycle])[-2 * frequency.memory :]
    changes = changes[np.isfinite(changes)]
    ranks = np.abs(changes).argsort(kind="stable").argsort()
    scores = np.sign(changes) * list(map(NormalDist().inv_cdf, 0.5 + (ranks + 0.5) / len(ranks) / 2))
    found = (scores[1:] @ scores[:-1] + PRIOR_PAIRS * USUAL_PERSISTENCE) / (len(scores) + PRIOR_PAIRS)
    return float(np.clip(found, 0, 1)) * (WITHIN_DAY if frequency.within_day else 1)


def wandering_errors(lasting: float | Array, steps: int, seed: int) -> Array:
    """Return (step, path) standard normal errors: noise, plus a random walk that is this share of the first step's.

    A step's errors do not depend on the steps after it, so a total has the same range at any horizon. The share may
    be a column, with a row for each step.
    """
    noise, walk = _noise_and_walk(seed, steps)
    odds = lasting * np.arange(1, steps + 1)[:, None] ** GROWTH
    share = odds / (odds + (1 - lasting))
    return np.sqrt(1 - share) * noise + np.sqrt(share) * walk


def correlated_errors(carry_over: Array, seed: int) -> Array:
    """Return (step, path) standard normal errors with these correlations at 0, 1, 2 and more steps apart."""
    from scipy.linalg import eigh, toeplitz

    sizes, directions = eigh(toeplitz(carry_over))
    return directions * np.sqrt(sizes.clip(0)) @ directions.T @ _noise_and_walk(seed, len(sizes))[0]


@lru_cache(maxsize=2)
def _noise_and_walk(seed: int, steps: int) -> tuple[Array, Array]:
    """Return independent draws and a random walk, as (step, path), each with a variance of 1 at every step."""
    noise, moves = np.random.default_rng(seed).standard_normal((steps, 2, PATHS)).swapaxes(0, 1)
    return noise, moves.cumsum(axis=0) / np.sqrt(np.arange(1, steps + 1))[:, None]


def paths(quantiles: Array, errors: Array) -> Array:
    """Return (path, step) for one forecast: each step's values, spread evenly, in the order of its `errors`."""
    found = np.empty(errors.shape)
    np.put_along_axis(found, errors.argsort(), quantiles.T @ _even_shares(), axis=1)
    return found.T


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
