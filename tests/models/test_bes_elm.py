import numpy as np
import pytest
from scipy.special import expit

from forecast_cli.models.elm import bes_elm
from forecast_cli.models.elm.batch import sigmoid_in_place
from forecast_cli.models.elm.bes_elm import BesElm, validation_cost
from forecast_cli.models.elm.plain import Elm, ElmNetwork
from tests.models.test_elm import samples_of

RNG = np.random.default_rng(0)
INPUTS = RNG.uniform(-1, 1, (400, 4))
TARGETS = np.column_stack([INPUTS[:, 0] * INPUTS[:, 1], np.sin(2 * INPUTS[:, 2])])


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_the_compiled_sigmoid_agrees_with_scipy_to_rounding(kind):
    values = np.concatenate([np.linspace(-50, 50, 10_001), [-1e30, 1e30]], dtype=kind)
    expected = expit(values)
    sigmoid_in_place(values)
    np.testing.assert_allclose(values, expected, rtol=0, atol=20 * np.finfo(kind).eps)


@pytest.mark.parametrize("ridge", [0, 1e-5, 0.1])
@pytest.mark.parametrize("bytes_at_once", [1, 8000, 10**6])
def test_the_batch_scores_each_candidate_as_its_own_elm_would_be(ridge, bytes_at_once, monkeypatch):
    monkeypatch.setattr(bes_elm, "BYTES_AT_ONCE", bytes_at_once)
    layers = np.random.default_rng(1).uniform(-1, 1, (11, 6, 5))
    networks = [ElmNetwork.solved(layer, INPUTS[:40], TARGETS[:40], ridge) for layer in layers]
    expected = [np.mean((network(INPUTS[40:50]) - TARGETS[40:50]) ** 2) for network in networks]
    cost = validation_cost(INPUTS[:50], TARGETS[:50], 10, 6, ridge)
    np.testing.assert_allclose(cost(layers.reshape(11, -1)), expected, rtol=1e-5)


@pytest.mark.parametrize("rows", [3, 80])
def test_singular_problems_have_finite_costs_without_a_ridge(rows):
    line = np.linspace(-1, 1, rows)[:, None]
    layers = np.vstack([np.zeros(60), np.ones(60), np.random.default_rng(0).uniform(-1, 1, (9, 60))])
    assert np.isfinite(validation_cost(np.hstack([line, line]), line, 1, 20, 0)(layers)).all()


def test_a_searched_hidden_layer_beats_a_drawn_one_on_rows_it_never_saw():
    def error(model):
        network, _ = model.train(samples_of(INPUTS[:200], TARGETS[:200]), np.random.default_rng(0))
        return np.mean((network(INPUTS[200:]) - TARGETS[200:]) ** 2)

    assert error(BesElm(hidden=8, ridge=1e-4, iterations=30)) < 0.5 * error(Elm(hidden=8, ridge=1e-4))


@pytest.mark.parametrize("search", ["bes", "random"])
def test_the_best_layer_is_reported_and_then_refitted_on_every_row(search):
    model = BesElm(hidden=5, eagles=6, iterations=8, search=search)
    network, details = model.train(samples_of(INPUTS[:50], TARGETS[:50]), np.random.default_rng(0))
    assert list(details["training"]["epoch"]) == list(range(9))
    first = 41  # A fifth of the 52 rows come after this origin.
    taught = first + 1 - TARGETS.shape[1]  # No target of these is one of the validation samples'.
    judged = ElmNetwork.solved(network.hidden, INPUTS[:taught], TARGETS[:taught], model.ridge)
    error = np.mean((judged(INPUTS[first:50]) - TARGETS[first:50]) ** 2)
    assert details["training"]["validation"].iloc[-1] == pytest.approx(error, rel=1e-5)
    refitted = ElmNetwork.solved(network.hidden, INPUTS[:50], TARGETS[:50], model.ridge)
    np.testing.assert_array_equal(network.output, refitted.output)
