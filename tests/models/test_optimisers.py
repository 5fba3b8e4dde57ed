from itertools import islice

import numpy as np
import pytest
from scipy.optimize import least_squares

from forecast_cli.core.errors import ForecastError
from forecast_cli.models.neural.descent import adam, adaptive_momentum
from forecast_cli.models.neural.levenberg_marquardt import (
    levenberg_marquardt,
    step_by_samples,
    step_by_weights,
)
from forecast_cli.models.neural.perceptron import Perceptron
from forecast_cli.models.neural.training import Training, nguyen_widrow, with_bias


def problem(samples=12, outputs=3):
    rng = np.random.default_rng(0)
    network = Perceptron(4, 5, outputs)
    rows = with_bias(rng.uniform(-1, 1, (samples, 4)))
    return network, network.start(rng), rows, rng.uniform(-1, 1, (samples, outputs))


@pytest.mark.parametrize("stepper", [step_by_weights, step_by_samples])
@pytest.mark.parametrize("outputs", [1, 3])
def test_a_structured_step_equals_the_step_from_a_finite_difference_jacobian(stepper, outputs):
    network, weights, rows, targets = problem(outputs=outputs)
    nudges = np.eye(len(weights)) * 1e-6
    changes = [network.forward(weights + n, rows)[1] - network.forward(weights - n, rows)[1] for n in nudges]
    jacobian = np.column_stack([change.ravel() / 2e-6 for change in changes])
    hidden, found = network.forward(weights, rows)
    step = stepper(network, weights, rows, hidden, found - targets)
    for mu in (0.001, 10):
        damped = jacobian.T @ jacobian + mu * np.eye(len(weights))
        expected = -np.linalg.solve(damped, jacobian.T @ (found - targets).ravel())
        np.testing.assert_allclose(step(mu), expected, atol=1e-6)


def test_levenberg_marquardt_only_descends_and_ends_at_the_minimum_that_scipy_finds():
    rng = np.random.default_rng(1)
    network, rows = Perceptron(1, 1, 1), with_bias(rng.uniform(-1, 1, (60, 1)))
    targets = 0.8 * np.tanh(2 * rows[:, :1] + 0.3) + rng.normal(0, 0.05, (60, 1))
    start = network.start(rng)
    states = [state for _, state in islice(levenberg_marquardt(network, start, rows, targets), 500)]
    errors = [state["train"] for state in states]
    reference = least_squares(lambda w: (network.forward(w, rows)[1] - targets).ravel(), start, method="lm")
    assert len(errors) < 500
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] == pytest.approx(np.mean(reference.fun**2), rel=1e-6)


def test_adam_takes_the_same_steps_as_torch():
    import torch

    network, weights, rows, targets = problem()
    *_, (ours, _) = islice(adam(network, weights, rows, targets, 0.01, np.random.default_rng(0)), 20)
    first, second = (torch.tensor(layer, requires_grad=True) for layer in network.layers(weights))
    optimizer = torch.optim.Adam([first, second], lr=0.01)
    for _ in range(20):
        optimizer.zero_grad()
        outputs = torch.tanh(torch.tensor(rows) @ first.T) @ second[:, :-1].T + second[:, -1]
        ((outputs - torch.tensor(targets)) ** 2).mean().backward()
        optimizer.step()
    np.testing.assert_allclose(ours, torch.cat([first.ravel(), second.ravel()]).detach(), atol=1e-9)


@pytest.mark.parametrize("rate", [1e-6, 50])
def test_traingdx_finds_its_own_rate_and_never_keeps_a_step_that_costs_over_four_percent(rate):
    epochs = adaptive_momentum(lambda w: (float(w @ w), 2 * w), np.ones(3), rate, momentum=0.9)
    errors = np.array([3.0] + [state["train"] for _, state in islice(epochs, 600)])
    assert (errors[1:] <= 1.04 * errors[:-1]).all()
    assert errors[-1] < 1e-6


def test_nguyen_widrow_rows_have_one_length_and_evenly_spread_biases():
    weights, length = nguyen_widrow(5, 3, np.random.default_rng(0)), 1.4 * 5 ** (1 / 3)
    np.testing.assert_allclose(np.linalg.norm(weights[:, :-1], axis=1), length)
    np.testing.assert_allclose(np.abs(weights[:, -1]), length * np.array([1, 0.5, 0, 0.5, 1]))


@pytest.mark.parametrize(
    ("options", "epochs_run", "epoch_kept"),
    [
        ({"patience": 2}, 4, 2),
        ({"patience": 3}, 7, 5),
        ({"early_stopping": False, "patience": 1}, 7, 7),
        ({"epochs": 3}, 3, 2),
        ({"goal": 0.2}, 5, 5),
    ],
)
def test_training_stops_and_keeps_the_epoch_that_its_options_say(options, epochs_run, epoch_kept):
    validation = [None, 5, 3, 4, 4, 1, 2, 2]
    epochs = ((epoch, {"train": 1 / epoch}) for epoch in range(1, 8))
    trained = Training(**options).supervise(epochs, validation.__getitem__)
    assert (len(trained.log), trained.weights) == (epochs_run, epoch_kept)


def test_training_that_diverges_at_once_is_an_error():
    with pytest.raises(ForecastError, match="learning_rate"):
        Training().supervise(iter([(np.ones(1), {"train": np.inf})]), lambda _: np.inf)
