"""An ARIMA run along a series that may have gaps: its exact likelihood, and its forecasts."""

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

    seasonal = *form.seasonal, form.season * any(form.seasonal)
    return SARIMAX(errors, order=form.order, seasonal_order=seasonal, **options)


def most_likely(form: Form, start: Array, errors: Array) -> Array:
    """Return the free parameters that maximise the exact likelihood, or `start` if there is too little to go by."""
    from scipy.optimize import minimize

    differenced = form.difference(errors)
    seen = differenced[~np.isnan(differenced)]
    if not len(start) or len(seen) <= len(start) + 1 or seen.std() < NEGLIGIBLE:
        return start
    standard, model = differenced / seen.std(), None
    if len(seen) < len(standard):  # Only the Kalman filter can skip a gap, but it is many times slower.
        stationary = Form((0, 0, 0), (0, 0, 0), form.season).with_sizes(*form.sizes)
        model = _state_space(stationary, standard, concentrate_scale=True)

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


def filtered(form: Form, free: Array, errors: Array) -> "Kalman | Recursion":
    """Return the ARIMA's pass along the errors: a Kalman filter if it has few states, and else a recursion.

    Either has the `errors` and their `one_step` forecasts, and can forecast `after` any number of rows.
    """
    is_small = form.states + form.differenced_rows <= MOST_KALMAN_STATES
    return (Kalman if is_small else Recursion)(form, free, errors)


class Kalman:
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
        """Return the forecast of the next `horizon` errors, from the first `rows` alone."""
        state, forecast = self.states[:, rows].copy(), np.empty(horizon)
        for step in range(horizon):
            forecast[step], state = self.design @ state, self.transition @ state
        return forecast


class Recursion:
    """The difference equation, with no innovation in the rows that start it or in a gap."""

    def __init__(self, form: Form, free: Array, errors: Array) -> None:
        ar, ma = form.polynomials(free)
        for lag in form.differences:
            ar = np.append(ar, np.zeros(lag)) - np.append(np.zeros(lag), ar)
        self.errors, self.start = errors, max(len(ar), len(ma)) - 1
        # Oldest first, for pairs of a value and its innovation.
        self.weights = np.column_stack(
            [np.pad(each[:0:-1], (self.start + 1 - len(each), 0)) for each in (-ar, ma)]
        )
        given = min(len(ar) - 1, len(errors))
        values = np.append(pd.Series(errors[:given]).ffill().fillna(0), errors[given:])
        self.past = np.pad(values[:, None], ((self.start, 0), (0, 1)))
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
        """Return the forecast of the next `horizon` errors, from the first `rows` alone."""
        return self._run(np.vstack([self.past[rows : rows + self.start], np.full((horizon, 2), np.nan)]))
