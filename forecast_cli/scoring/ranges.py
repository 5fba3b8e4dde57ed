"""The distribution of a forecast, from a model's own signed, out-of-sample errors.

The typical size of an error is fitted from its step, the level forecast, whether the day is a holiday and
how large errors have lately been. The quantiles are those of past errors in units of that size. Only errors
whose actual value was published at the origin take part, and recent ones weigh more.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from forecast_cli.core.distribution import LEVELS, SCORES
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _

MIN_ERRORS = 19
"""With fewer, even the largest error seen would not cover 95% of new ones."""
MIN_ERRORS_PER_STEP = 4
USUAL_SHAPE = np.sinh(0.55 * SCORES) / 0.55 * 1.13
"""What is expected before any errors: symmetric, with long tails, and a mean size of 1."""
_SHAPE_WEIGHT = 25
"""How many independent errors that expectation is worth."""

# Before any evidence, log size rises with log step, holiday and log level at these rates...
_PRIOR = np.array([0.0, 0.2, 0.4, 0.5])
# ...and each belief is worth this much information.
_PRIOR_WEIGHT = np.array([1e-6, 4.0, 4.0, 1.0])
_STEP_PRIOR_WEIGHT = 30
# The same, in units of a model's own spread. The last is the rate for the log of that spread itself.
_OWN_PRIOR = np.array([np.log(0.8), 0, 0, 0, -0.1])
_OWN_PRIOR_WEIGHT = np.array([3.0, 20.0, 4.0, 20.0, 3.0])


@dataclass(frozen=True)
class ErrorHistory:
    """One model's forecasts: a row per origin, in order, and a column per step."""

    origins: NDArray[np.int_]
    forecast: Array
    actual: Array
    holiday: NDArray[np.bool_]

    @property
    def rows(self) -> NDArray[np.int_]:
        """Return the row of the series that each (origin, step) forecasts."""
        return self.origins[:, None] + np.arange(1, self.forecast.shape[1] + 1)

    def errors_known_at(self, origin: int) -> Array:
        """Return the actual values less the forecasts as (origin, step), with NaN for those unknown at this origin."""
        return np.where(self.rows <= origin, self.actual - self.forecast, np.nan)


class TooFewErrors(Exception):
    pass


def quantiles_at(history: ErrorHistory, position: int | np.ndarray, memory: int) -> Array:
    """Return the quantiles of the forecast at `position`, as (level, step), from the errors known at its origin.

    Several positions give a further axis, and rest on the first one's errors. An error's weight halves every `memory`
    periods. With too few errors, it raises `TooFewErrors`.
    """
    origin = history.origins[position].min()
    errors = history.errors_known_at(origin)
    known = ~np.isnan(errors)
    # A step that always falls on an hour or a day with no record can never have errors of its own.
    counts = np.where(known.any(axis=0), known.sum(axis=0), (history.rows <= origin).sum(axis=0))
    if known.sum() < MIN_ERRORS or counts.min() < MIN_ERRORS_PER_STEP:
        raise TooFewErrors(
            _(
                "they need {errors} out-of-sample errors and {each} at each step; "
                "the training data gives {found}, and {least} at the scarcest step",
                errors=MIN_ERRORS,
                each=MIN_ERRORS_PER_STEP,
                found=known.sum(),
                least=counts.min(),
            )
        )
    weights, forecast = (
        0.5 ** (np.maximum(origin - history.rows, 0) / memory),
        history.forecast[position, None],
    )
    # A forecast of zero is a closure, and is nearly always exact. It says nothing about the open days.
    shut = known & (history.forecast == 0)
    if shut.sum() < MIN_ERRORS_PER_STEP or (known & ~shut).sum() < MIN_ERRORS:
        return forecast + _fitted_errors(history, position, errors, known, weights[known])
    when_open = _fitted_errors(history, position, errors, known & ~shut, weights[known & ~shut])
    return forecast + np.where(forecast == 0, _quantiles(errors[shut], weights[shut])[:, None], when_open)


def _fitted_errors(
    history: ErrorHistory, position: int | np.ndarray, errors: Array, known: np.ndarray, weights: Array
) -> Array:
    """Return the quantiles of the error at `position`, as (level, step): a fitted size times a shape.

    The shape is that of the `known` errors, shrunk towards `USUAL_SHAPE` while they are few.
    """
    horizon = errors.shape[1]
    unit = np.average(np.abs(errors[known]), weights=weights)
    if unit == 0:
        return np.zeros((len(LEVELS), horizon))

    steps = np.broadcast_to(np.arange(horizon), errors.shape)
    typical = np.abs(history.actual[known]).mean() or unit

    def features(chosen: int | np.ndarray) -> Array:
        """Return the regressors of an error's size: a constant, log step, holiday and log level."""
        level = np.log(np.abs(history.forecast[chosen]) / typical + 0.1)
        return np.stack([np.ones(level.shape), np.log(steps[chosen] + 1), history.holiday[chosen], level], -1)

    relative, size = _fitted_sizes(features(known), errors[known] / unit, weights, features(position))
    prior = _STEP_PRIOR_WEIGHT
    by_step = (np.bincount(steps[known], weights * np.abs(relative), horizon) + prior) / (
        np.bincount(steps[known], weights, horizon) + prior
    )
    independent = _independent(history, known)
    trust = independent / (independent + _SHAPE_WEIGHT)
    shape = trust * _quantiles(relative / by_step[steps[known]], weights) + (1 - trust) * USUAL_SHAPE
    return shape[:, None] * size[..., None, :] * by_step * unit


def _fitted_sizes(
    features: Array,
    errors: Array,
    weights: Array,
    now: Array,
    prior: Array = _PRIOR,
    firmness: Array = _PRIOR_WEIGHT,
) -> tuple[Array, Array]:
    """Return the past errors in units of their fitted size, and the size for the features of `now`.

    The fit is a gamma regression with a log link, by Fisher scoring.
    """
    sizes = np.abs(errors)
    slopes = prior.copy()
    slopes[0] += (
        np.log(np.average(sizes / np.exp(features @ slopes), weights=weights) + 1e-9)
        * weights.sum()
        / (weights.sum() + firmness[0])
    )
    information = features.T @ (features * weights[:, None]) + np.diag(firmness)
    for _round in range(8):
        # The cap keeps one closure or storm from setting every slope.
        surprise = np.minimum(sizes / np.exp(features @ slopes), 6.0) - 1
        slopes += np.linalg.solve(
            information, features.T @ (weights * surprise) - firmness * (slopes - prior)
        )
    # A level far outside the record is no reason for an unbounded width.
    now = np.clip(now, features.min(axis=0) - 1, features.max(axis=0) + 1)
    return errors / np.exp(features @ slopes), np.exp(now @ slopes)


def _quantiles(values: Array, weights: Array) -> Array:
    """Return the weighted quantiles of the values at each of `LEVELS`."""
    order = np.argsort(values, kind="stable")
    share = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return np.interp(LEVELS, share, values[order])


def corrected(history: ErrorHistory, spread: Array, memory: int) -> Array:
    """Return the quantiles at the last origin, as (level, step), for a model that says what `spread` it expects.

    Its past errors, in units of that spread, correct the size and the shape.
    """
    errors, forecast = history.errors_known_at(history.origins[-1]), history.forecast
    known, horizon = ~np.isnan(errors) & (spread > 0), errors.shape[1]
    if not known.any():
        return forecast[-1] + USUAL_SHAPE[:, None] * spread[-1]
    weights = (
        0.5 ** ((history.origins[-1] - history.rows[known]) / memory)
        * _independent(history, known)
        / known.sum()
    )
    typical, usual_spread = np.abs(forecast[known]).mean() or 1.0, np.log(spread[known]).mean()
    steps = np.broadcast_to(np.log(np.arange(1, horizon + 1)), errors.shape)

    def features(chosen: int | np.ndarray) -> Array:
        """Return the regressors of an error's size: a constant, log step, holiday, log level and log spread."""
        level = np.log(np.abs(forecast[chosen]) / typical + 0.1)
        own = np.log(np.maximum(spread[chosen], 1e-300)) - usual_spread
        return np.column_stack(
            [np.ones(level.size), steps[chosen] - steps[0].mean(), history.holiday[chosen], level, own]
        )

    signed = errors[known] / spread[known]
    relative, size = _fitted_sizes(
        features(known), signed, weights, features(-1), _OWN_PRIOR, _OWN_PRIOR_WEIGHT
    )
    trust = weights.sum() / (weights.sum() + 2 * _SHAPE_WEIGHT)
    # The model's settings were learnt on these rows, so new errors are larger, and most so in the tails.
    seen = _quantiles(relative, weights)
    seen += 0.03 * SCORES**2 * (seen - np.median(seen))
    shape = trust * seen + (1 - trust) * USUAL_SHAPE
    return forecast[-1] + shape[:, None] * size * spread[-1]


def _independent(history: ErrorHistory, known: np.ndarray) -> float:
    """Return the effective sample size of the errors: those of one period, or from one origin, err together."""
    return len(np.unique(history.rows[known])) / known.shape[1] ** 0.5
