"""An ARIMA run along a series that may have gaps: its exact likelihood, and its forecasts."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array
from forecast_cli.models.statistical.arima_form import Form
from forecast_cli.models.statistical.diagnostics import NEGLIGIBLE

MOST_KALMAN_STATES = 120
"""A Kalman filter's time grows with the cube of its states. A season of weeks stays under this."""


def _state_space(form: Form, errors: Array, **options: bool) -> Any:
    """Return statsmodels' SARIMAX model of the errors, with these orders."""
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    return SARIMAX(errors, order=form.order, seasonal_order=form.seasonal_order, **options)


def most_likely(form: Form, start: Array, errors: Array) -> Array:
    """Return the free parameters that maximise the exact likelihood, or `start` if there is too little to go by."""
    from scipy.optimize import minimize

    differenced = form.difference(errors)
    seen = differenced[~np.isnan(differenced)]
    if not len(start) or len(seen) <= len(start) + 1 or seen.std() < NEGLIGIBLE:
        return start
    stationary = replace(
        form, order=(form.order[0], 0, form.order[2]), seasonal=(form.seasonal[0], 0, form.seasonal[2])
    )
    standard = differenced / seen.std()
    # Only the Kalman filter can skip a gap, but it is many times slower.
    model = _state_space(stationary, standard, concentrate_scale=True) if len(seen) < len(standard) else None

    def cost(free: Array) -> float:
        """Return the negative log-likelihood per row, or a large penalty where it cannot be computed."""
        try:
            with np.errstate(all="ignore"):
                if model is None:
                    likelihood = log_likelihood(form, free, standard)
                else:
                    likelihood = model.loglike(np.concatenate(form.parts(free)))
        except (np.linalg.LinAlgError, ValueError):
            likelihood = np.nan
        return -likelihood / len(seen) if np.isfinite(likelihood) and likelihood else 1e6

    limits = {"maxiter": 40, "ftol": 1e-7, "eps": 1e-6}
    return minimize(cost, start, method="L-BFGS-B", bounds=[(-4, 4)] * len(start), options=limits).x


def log_likelihood(form: Form, free: Array, differenced: Array) -> float:
    """Return the exact Gaussian log-likelihood at the most likely variance, by the innovations algorithm."""
    from statsmodels.tsa.innovations.arma_innovations import arma_innovations

    ar, ma = form.polynomials(free)
    errors, variances = arma_innovations(differenced, -ar[1:], ma[1:])
    spread = np.log(2 * np.pi * np.mean(errors**2 / variances))
    return float(-(len(errors) * (spread + 1) + np.log(variances).sum()) / 2)


class Filtered(ABC):
    errors: Array
    one_step: Array

    @abstractmethod
    def after(self, rows: int, horizon: int) -> Array:
        """Return the forecast of the next `horizon` errors, from the first `rows` alone."""


def filtered(form: Form, free: Array, errors: Array) -> Filtered:
    """Return the ARIMA's pass along the errors: a Kalman filter if it has few states, and else a recursion."""
    is_small = form.states + form.differenced_rows <= MOST_KALMAN_STATES
    return Kalman(form, free, errors) if is_small else Recursion(form, free, errors)


class Kalman(Filtered):
    def __init__(self, form: Form, free: Array, errors: Array) -> None:
        from statsmodels.tsa.statespace import kalman_filter

        model = _state_space(form, errors, enforce_stationarity=not form.is_nearly_exact(free))
        # Forecasts do not depend on the variance of the innovations.
        model.update(np.concatenate([*form.parts(free), [1.0]]))
        needed = kalman_filter.MEMORY_NO_FORECAST_MEAN | kalman_filter.MEMORY_NO_PREDICTED_MEAN
        found = model.ssm.filter(conserve_memory=kalman_filter.MEMORY_CONSERVE & ~needed)
        self.errors, self.one_step, self.states = errors, found.forecasts[0], found.predicted_state
        self.design, self.transition = model.ssm["design"][0], model.ssm["transition"]

    def after(self, rows: int, horizon: int) -> Array:
        state, forecast = self.states[:, rows].copy(), np.empty(horizon)
        for step in range(horizon):
            forecast[step], state = self.design @ state, self.transition @ state
        return forecast


class Recursion(Filtered):
    """The difference equation, with no innovation in the rows that start it or in a gap."""

    def __init__(self, form: Form, free: Array, errors: Array) -> None:
        ar, ma = form.polynomials(free)
        for lag in [form.season] * form.seasonal[1] + [1] * form.order[1]:
            ar = np.append(ar, np.zeros(lag)) - np.append(np.zeros(lag), ar)
        self.errors, self.start = errors, max(len(ar), len(ma)) - 1
        # Oldest first, for pairs of a value and its innovation.
        self.weights = np.zeros((self.start, 2))
        self.weights[: len(ar) - 1, 0], self.weights[: len(ma) - 1, 1] = -ar[1:], ma[1:]
        self.weights = self.weights[::-1].copy()

        self.past = np.zeros((self.start + len(errors), 2))
        self.past[self.start :, 0] = errors
        given = min(len(ar) - 1, len(errors))
        self.past[self.start : self.start + given, 0] = pd.Series(errors[:given]).ffill().fillna(0)
        self.one_step = np.append(np.full(given, np.nan), self._run(self.past[given:]))

    def _run(self, past: Array) -> Array:
        """Return the one-step forecast of each row after the first `start`.

        Each row of `past` is given its innovation or, in a gap, its forecast as its value.
        """
        forecasts = np.empty(len(past) - self.start)
        for row in range(len(forecasts)):
            forecast = forecasts[row] = np.vdot(self.weights, past[row : row + self.start])
            value = past[row + self.start, 0]
            past[row + self.start] = (forecast, 0) if np.isnan(value) else (value, value - forecast)
        return forecasts

    def after(self, rows: int, horizon: int) -> Array:
        return self._run(np.vstack([self.past[rows : rows + self.start], np.full((horizon, 2), np.nan)]))
