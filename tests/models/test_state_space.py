"""The Kalman filter against the same model, written out as one Gaussian distribution."""

from dataclasses import replace

import numpy as np
import pytest

from forecast_cli.models.calendar import estimation
from forecast_cli.models.calendar.bases import one_hot
from forecast_cli.models.calendar.effect import Effect
from forecast_cli.models.calendar.state_space import FOR_DAYS, Observations, StateSpace, Whitener

GAUSSIAN = FOR_DAYS._replace(outlier=1e9, reaction=0.0, jump_size=0.0)
ROWS = np.arange(40)
EFFECTS = [
    Effect("noise", 0.3, span=0),
    Effect("level", 2.0, span=15),
    Effect("growth", 0.01, span=20, is_slope=True),
    Effect("weekday", 1.5, one_hot(ROWS % 7, range(7)), is_slow=True),
    Effect("changing weekday", 0.4, one_hot(ROWS % 7, range(7)), 30, is_slow=True),
    Effect("rare", 0.7, one_hot(ROWS % 10, [0, 1]), 3),
]
VARIANCES = np.array([effect.variance for effect in EFFECTS])
SYSTEM = StateSpace.of(EFFECTS, 40, GAUSSIAN)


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


@pytest.mark.parametrize("resumed_at", [0, 20])
def test_a_forecast_is_the_conditional_distribution(resumed_at):
    total, values = sum(map(written_out, EFFECTS)), np.sin(np.arange(33) / 5)
    values[[4, 32]] = np.nan
    seen = np.flatnonzero(~np.isnan(values))
    weights = np.linalg.solve(total[np.ix_(seen, seen)], total[seen, 33:])
    state = SYSTEM.run(VARIANCES, GAUSSIAN, observations_of(values[:resumed_at])).state
    rest = StateSpace.of([effect.from_row(resumed_at) for effect in EFFECTS], 40 - resumed_at, GAUSSIAN)
    origin, steps = np.array([32 - resumed_at]), np.arange(1, 8)
    found = rest.run(VARIANCES, GAUSSIAN, observations_of(values[resumed_at:]), origin, steps, state)
    np.testing.assert_allclose(found.ahead[0], values[seen] @ weights, atol=1e-4)
    np.testing.assert_allclose(
        found.variance_ahead[0], np.diag(total[33:, 33:] - total[33:, seen] @ weights), rtol=1e-4
    )
    np.testing.assert_allclose(rest.parts(found.state, 33 - resumed_at).sum(axis=0), found.ahead[0])


def test_other_series_are_whitened_as_by_the_cholesky_factor():
    whitener = Whitener.of(SYSTEM, VARIANCES, GAUSSIAN, observations_of(np.zeros(33)))
    other = np.random.default_rng(0).normal(size=(40, 1))
    surprises = whitener.surprises(other)
    np.testing.assert_allclose(
        np.linalg.cholesky(sum(map(written_out, EFFECTS))) @ surprises, other, atol=1e-4
    )
    np.testing.assert_allclose(whitener.series(surprises[:, 0]), other[:, 0])


def test_a_disrupted_row_teaches_the_level_but_no_slow_effect():
    state = SYSTEM.run(VARIANCES, GAUSSIAN, observations_of(np.sin(ROWS), disrupted=True)).state
    assert state.mean[: SYSTEM.free].any()
    assert not state.mean[SYSTEM.free :].any()


def test_learning_finds_the_variances_that_made_the_data():
    truth = [Effect("noise", 0.3, span=0), Effect("level", 5, span=20)]
    covariance = sum(written_out(effect, np.arange(800)) for effect in truth)
    values = np.linalg.cholesky(covariance) @ np.random.default_rng(0).normal(size=800)
    system = StateSpace.of([replace(effect, variance=1.0) for effect in truth], 800, GAUSSIAN)
    found = None
    for _turn in range(estimation.TURNS):
        found = estimation.fit_by_scoring(system, np.ones(2), GAUSSIAN, observations_of(values), 3.0, found)
    assert found == pytest.approx([0.3, 5], rel=0.35)
