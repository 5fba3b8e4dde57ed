"""Intervals from a model's own out-of-sample errors.

The typical size of an error is fitted from its step, the level forecast and whether the day is a
holiday. An interval is a quantile of past errors in units of that size. Only errors whose actual
value was published at the origin take part, and recent ones weigh more.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from forecast_cli.core.snapshot import Array
from forecast_cli.scoring.metrics import LEVELS

MIN_ERRORS = 19
"""With fewer, even the largest error seen would not cover 95% of new ones."""
MIN_ERRORS_PER_STEP = 4

# Before any evidence, log size rises with log step, holiday and log level at these rates...
_PRIOR = np.array([0.0, 0.2, 0.4, 0.5])
# ...and each belief is worth this much information.
_PRIOR_WEIGHT = np.array([1e-6, 4.0, 4.0, 1.0])
_STEP_PRIOR_WEIGHT = 30


@dataclass(frozen=True)
class ErrorHistory:
    """One model's forecasts: a row per origin, in order, and a column per step."""

    origins: NDArray[np.int_]
    forecast: Array
    actual: Array
    holiday: NDArray[np.bool_]

    @property
    def rows(self) -> NDArray[np.int_]:
        return self.origins[:, None] + np.arange(1, self.forecast.shape[1] + 1)

    def errors_known_at(self, origin: int) -> Array:
        return np.where(self.rows <= origin, self.actual - self.forecast, np.nan)


class TooFewErrors(Exception):
    pass


def half_widths(history: ErrorHistory, position: int, memory: int) -> Array:
    """(level, step): how far each interval reaches on either side of the forecast at `position`."""
    origin = history.origins[position]
    errors = np.abs(history.errors_known_at(origin))
    known = ~np.isnan(errors)
    # A step that always falls on an hour or a day with no record can never have errors of its own.
    counts = np.where(known.any(axis=0), known.sum(axis=0), (history.rows <= origin).sum(axis=0))
    if known.sum() < MIN_ERRORS or counts.min() < MIN_ERRORS_PER_STEP:
        raise TooFewErrors(
            f"they need {MIN_ERRORS} out-of-sample errors and {MIN_ERRORS_PER_STEP} at each step; "
            f"the training data gives {known.sum()}, and {counts.min()} at the scarcest step"
        )
    weights = 0.5 ** (np.maximum(origin - history.rows, 0) / memory)
    # A forecast of zero is a closure, and is nearly always exact. It says nothing about the open days.
    shut = known & (history.forecast == 0)
    if shut.sum() < MIN_ERRORS_PER_STEP or (known & ~shut).sum() < MIN_ERRORS:
        return _fitted_widths(history, position, errors, known, weights[known])
    when_open = _fitted_widths(history, position, errors, known & ~shut, weights[known & ~shut])
    return np.where(
        history.forecast[position] == 0, _quantiles(errors[shut], weights[shut])[:, None], when_open
    )


def _fitted_widths(
    history: ErrorHistory, position: int, errors: Array, known: np.ndarray, weights: Array
) -> Array:
    horizon = errors.shape[1]
    unit = np.average(errors[known], weights=weights)
    if unit == 0:
        return np.zeros((len(LEVELS), horizon))

    steps = np.broadcast_to(np.arange(horizon), errors.shape)
    typical = np.abs(history.actual[known]).mean() or unit

    def features(chosen: int | np.ndarray) -> Array:
        level = np.log(np.abs(history.forecast[chosen]) / typical + 0.1)
        return np.column_stack(
            [np.ones(level.size), np.log(steps[chosen] + 1), history.holiday[chosen], level]
        )

    past, sizes = features(known), errors[known] / unit
    slopes = _log_size_slopes(past, sizes, weights)
    relative = sizes / np.exp(past @ slopes)
    prior = _STEP_PRIOR_WEIGHT
    by_step = (np.bincount(steps[known], weights * relative, horizon) + prior) / (
        np.bincount(steps[known], weights, horizon) + prior
    )
    quantiles = _quantiles(relative / by_step[steps[known]], weights)
    # A level far outside the record is no reason for an unbounded width.
    now = np.clip(features(position), past.min(axis=0) - 1, past.max(axis=0) + 1)
    return quantiles[:, None] * np.exp(now @ slopes) * by_step * unit


def _log_size_slopes(features: Array, sizes: Array, weights: Array) -> Array:
    """A gamma regression with a log link, by Fisher scoring."""
    slopes = _PRIOR.copy()
    slopes[0] = np.log(np.average(sizes / np.exp(features @ slopes), weights=weights))
    information = features.T @ (features * weights[:, None]) + np.diag(_PRIOR_WEIGHT)
    for _ in range(8):
        # The cap keeps one closure or storm from setting every slope.
        surprise = np.minimum(sizes / np.exp(features @ slopes), 6.0) - 1
        slopes += np.linalg.solve(
            information, features.T @ (weights * surprise) - _PRIOR_WEIGHT * (slopes - _PRIOR)
        )
    return slopes


def _quantiles(values: Array, weights: Array) -> Array:
    """The coming error counts as one more point, of unknown size, as in conformal prediction."""
    order = np.argsort(values, kind="stable")
    share = np.cumsum(weights[order]) / (weights.sum() + 1)
    return np.interp(np.array(LEVELS) / 100, share, values[order])


def coherence(history: ErrorHistory, position: int, length: int) -> float:
    """How far errors over `length` periods in a row add up (1) rather than cancel (0)."""
    windows = np.lib.stride_tricks.sliding_window_view(
        history.errors_known_at(history.origins[position]), length, axis=1
    )
    windows = windows[~np.isnan(windows).any(axis=2)]
    worst_case = (np.abs(windows).sum(axis=1) ** 2).sum()
    return float(np.sqrt((windows.sum(axis=1) ** 2).sum() / worst_case)) if worst_case else 1.0
