import numpy as np
import pytest
from scipy.stats import norm

from forecast_cli.core.distribution import LEVELS, SCORES, mean_of
from forecast_cli.core.periods import Frequency
from forecast_cli.scoring.reconcile import correlation_of, reconcile

MATRIX = np.array([[1, 1, 1, 1], [1, 1, 0, 0], [0, 1, 0, 1], [0, 0, 1, 0]], bool)
POINTS = np.array([[100.0, 120], [50, 40], [10, 10], [70, 90]])


def alike(correlation):
    return np.full((4, 4), correlation) + (1 - correlation) * np.eye(4)


def test_normal_errors_give_the_normal_sum():
    deviation, correlation = np.array([9.0, 4, 1, 12]), alike(0.3)
    correlation[0, 3] = correlation[3, 0] = -0.4
    quantiles = POINTS[:, None] + np.multiply.outer(deviation, SCORES)[..., None]
    points, found = reconcile(MATRIX, POINTS, quantiles, correlation)
    spread = np.sqrt(np.diag(MATRIX @ (correlation * np.outer(deviation, deviation)) @ MATRIX.T))
    np.testing.assert_allclose(points, MATRIX @ POINTS)
    np.testing.assert_allclose(found, norm.ppf(LEVELS[:, None], points[:, None], spread[:, None, None]))


@pytest.mark.parametrize("correlation", [0.0, 0.5, 1.0])
def test_skewed_errors_give_nearly_the_quantiles_of_sampled_sums(correlation):
    scores = np.random.default_rng(0).multivariate_normal(np.zeros(4), alike(correlation), 50_000)
    sampled = np.einsum("sp,np,ph->nsh", MATRIX, np.exp(0.4 * scores), POINTS)
    quantiles = POINTS[:, None] * np.exp(0.4 * SCORES)[:, None]
    found = reconcile(MATRIX, POINTS, quantiles, alike(correlation))[1]
    expected = np.quantile(sampled, LEVELS, axis=0).swapaxes(0, 1)
    np.testing.assert_allclose(found[:, 2:-2], expected[:, 2:-2], rtol=0.035)
    np.testing.assert_allclose(mean_of(found), MATRIX @ mean_of(quantiles))


def test_closed_parts_give_a_sum_of_exactly_zero():
    points, found = reconcile(MATRIX, 0 * POINTS, np.zeros((4, len(LEVELS), 2)), alike(0.5))
    assert not points.any() and not found.any()


def test_the_correlation_between_parts_is_found_despite_gaps_growth_and_units():
    noise = np.random.default_rng(0).multivariate_normal([0, 0], [[1, -0.5], [-0.5, 1]], 3000)
    history = (noise + np.arange(3000)[:, None]) * [1, 1e6]
    history[::10, 0] = np.nan
    assert correlation_of(history, Frequency.HOURLY)[0, 1] == pytest.approx(-0.5, abs=0.1)
