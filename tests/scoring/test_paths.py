import numpy as np
import pytest
from scipy.stats import norm

from forecast_cli.core.distribution import LEVELS, mean_of, or_zero, range_of
from forecast_cli.scoring import paths
from forecast_cli.scoring.metrics import quantile_loss

STANDARD = np.tile(norm.ppf(LEVELS)[:, None], 6)


@pytest.mark.parametrize("persistence", [0.0, 0.7, 0.95])
def test_a_total_has_the_spread_that_the_errors_correlation_gives(persistence):
    correlation = persistence ** np.abs(np.subtract.outer(range(6), range(6)))
    errors = np.random.default_rng(0).multivariate_normal(np.zeros(6), correlation, 3000)
    drawn = paths.paths(STANDARD, paths.carry_over(errors), seed=0)
    assert drawn.sum(axis=1).std() == pytest.approx(correlation.sum() ** 0.5, rel=0.06)
    np.testing.assert_allclose(paths.quantiles_of(drawn)[1:-1], STANDARD[1:-1], atol=0.02)


def test_the_mean_of_a_skewed_distribution():
    assert mean_of(np.exp(STANDARD))[0] == pytest.approx(np.exp(0.5), rel=0.02)


def test_a_chance_of_zero_takes_the_lower_quantiles():
    mixed = or_zero(100 + STANDARD, np.full(6, 0.8))
    assert [end[0] for end in range_of(mixed, 80)] == pytest.approx([0, 100])


def test_quantile_loss_is_near_the_crps_and_is_the_miss_of_a_point():
    crps = 1 * (2 * norm.cdf(1) - 1) + 2 * norm.pdf(1) - np.pi**-0.5
    assert quantile_loss(STANDARD, np.ones(6))[0] == pytest.approx(crps, rel=0.06)
    assert quantile_loss(0 * STANDARD, np.full(6, 3.0))[0] == pytest.approx(3)


def test_a_full_day_passes_a_limit_at_the_cap_but_none_above_it():
    assert [paths.passes(np.array([100.0]), limit, np.array([100.0]))[0] for limit in (99, 100, 101)] == [
        1,
        1,
        0,
    ]
