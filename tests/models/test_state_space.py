"""The Kalman filter and the ridge regression against the same model, written out as one Gaussian distribution."""

from dataclasses import replace

import numpy as np
import pytest

from forecast_cli.models.calendar import estimation
from forecast_cli.models.calendar.bases import one_hot
from forecast_cli.models.calendar.design import Terms
from forecast_cli.models.calendar.effect import Effect
from forecast_cli.models.calendar.hindcast import Hindcast, Parameters
from forecast_cli.models.calendar.state_space import FOR_DAYS, MEAN_VARIANCE, Observations, StateSpace

GAUSSIAN = FOR_DAYS._replace(outlier=1e9, reaction=0.0, jump_size=0.0)
ROWS = np.arange(40)
MOVING = [
    Effect("noise", 0.3, span=0),
    Effect("level", 2.0, span=15),
    Effect("growth", 0.01, span=20, is_slope=True),
    Effect("changing weekday", 0.4, one_hot(ROWS % 7, range(7)), 30, is_slow=True),
    Effect("rare", 0.7, one_hot(ROWS % 10, [0, 1]), 3),
]
FIXED = [
    Effect("weekday", 1.5, one_hot(ROWS % 7, range(7)), is_slow=True),
    Effect("first seen late", 0.9, one_hot(ROWS, [25, 35, 99]), is_slow=True),
]
VARIANCES = np.array([effect.variance for effect in MOVING])
SYSTEM = StateSpace.of(MOVING, 40, GAUSSIAN)
TERMS = Terms(MOVING, SYSTEM, [], np.zeros((40, 0)), ROWS[:0], ROWS[:0], {}).with_fixed(FIXED)


def written_out(effect, rows=ROWS):
    lags = np.abs(np.subtract.outer(rows, rows))
    memory = np.exp(-lags / effect.span) if effect.span else lags == 0
    if effect.is_slope:
        sums = np.tril(np.ones(lags.shape), -1) * np.exp(-1 / effect.span)
        return effect.variance * sums @ memory @ sums.T
    return effect.variance * memory * (1 if effect.columns is None else effect.columns @ effect.columns.T)


def observations_of(values, disrupted=False):
    no = np.zeros(len(values), bool)
    return Observations(values, no, ~no, no | disrupted, np.zeros(len(values)))


def hindcast(observations, origins, start):
    parameters = Parameters(VARIANCES, np.array([1.5, 0.9]), np.zeros(10), np.full(10, start))
    return Hindcast.of(
        TERMS, parameters, observations, np.array(origins), np.tile(np.arange(1, 8), (len(origins), 1))
    )


@pytest.mark.parametrize("start", [0.0, 0.8])
def test_the_forecast_from_each_origin_is_the_conditional_distribution(start):
    total, values = MEAN_VARIANCE + sum(map(written_out, MOVING + FIXED)), np.sin(np.arange(33) / 5)
    values[[4, 32]] = np.nan
    found = hindcast(observations_of(values), [10, 20, 32], start)
    for at, origin in enumerate(found.origins):
        seen, coming = np.flatnonzero(~np.isnan(values[: origin + 1])), slice(origin + 1, origin + 8)
        weights = np.linalg.solve(total[np.ix_(seen, seen)], total[seen, coming])
        np.testing.assert_allclose(found.forecast[at], values[seen] @ weights, atol=1e-4)
        variances = np.diag(total[coming, coming] - total[coming, seen] @ weights)
        np.testing.assert_allclose(found.variance[at], variances, rtol=1e-4)


def test_other_columns_are_whitened_as_by_the_cholesky_factor():
    filtered, other = SYSTEM.filter(VARIANCES, observations_of(np.zeros(40))), np.sin(ROWS)[:, None]
    surprises = SYSTEM.whitened(filtered, other)[0] / np.sqrt(filtered.variance)[:, None]
    root = np.linalg.cholesky(MEAN_VARIANCE + sum(map(written_out, MOVING)))
    np.testing.assert_allclose(root @ surprises, other, atol=1e-4)


def test_a_disrupted_row_teaches_the_level_but_no_slow_effect():
    found = hindcast(observations_of(np.sin(ROWS[:33]), disrupted=True), [32], 0.0)
    assert found.states[0, : SYSTEM.fast_states].any()
    np.testing.assert_allclose(
        [*found.states[0, SYSTEM.fast_states :], *found.coefficients[0]], 0, atol=1e-12
    )


def test_learning_finds_the_variances_that_made_the_data(monkeypatch):
    monkeypatch.setattr(estimation, "ROUNDS", 4)  # A fit starts from priors that are nearer than these.
    truth = [Effect("noise", 0.3, span=0), Effect("level", 5, span=20)]
    covariance = sum(written_out(effect, np.arange(800)) for effect in truth)
    values = np.linalg.cholesky(covariance) @ np.random.default_rng(0).normal(size=800)
    system = StateSpace.of([replace(effect, variance=1.0) for effect in truth], 800, GAUSSIAN)
    found = estimation.fit_by_scoring(system, np.ones(2), observations_of(values), 3.0)
    assert found == pytest.approx([0.3, 5], rel=0.35)
