import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import Ridge

from forecast_cli.models.elm.plain import Elm
from forecast_cli.models.lags import Lags, Samples
from tests.samples import dataset_of

RNG = np.random.default_rng(0)
INPUTS, TARGETS = RNG.uniform(-1, 1, (40, 5)), RNG.uniform(-1, 1, (40, 2))


def samples_of(inputs, targets):
    """As if a series without gaps had given them."""
    rows, steps = targets.shape
    snapshot = dataset_of(np.ones(rows + steps)).as_of(rows + steps - 1, steps)
    return Samples(Lags(1, 1, steps), snapshot, np.arange(rows), inputs, targets)


def trained(**options):
    network, _ = Elm(**options).train(samples_of(INPUTS, TARGETS), np.random.default_rng(1))
    return network, expit(INPUTS @ network.hidden[:, :-1].T + network.hidden[:, -1])


@pytest.mark.parametrize("hidden", [8, 60])
def test_without_a_ridge_the_output_weights_are_the_moore_penrose_solution(hidden):
    network, units = trained(hidden=hidden, ridge=0)
    np.testing.assert_allclose(network.output, np.linalg.pinv(units) @ TARGETS, rtol=1e-5)


def test_with_a_ridge_it_agrees_with_scikit_learn():
    network, units = trained(ridge=0.3)
    expected = Ridge(0.3, fit_intercept=False).fit(units, TARGETS).predict(units)
    np.testing.assert_allclose(network(INPUTS), expected, atol=1e-10)


def test_the_default_ridge_stops_smooth_inputs_from_exploding():
    rng, days = np.random.default_rng(0), np.arange(80)
    windows = np.sin((days[:, None] + np.arange(5)) / 9)  # They lie in a plane, as a slow component's do.
    inputs, targets = windows[:, :4], windows[:, 4:] + rng.normal(0, 0.01, (80, 1))
    off_the_plane = inputs + rng.normal(0, 0.05, inputs.shape)
    classic, default = (
        np.abs(
            model.train(samples_of(inputs, targets), np.random.default_rng(1))[0](off_the_plane) - targets
        ).max()
        for model in (Elm(ridge=0), Elm())
    )
    assert default < 0.5 < 10 < classic
