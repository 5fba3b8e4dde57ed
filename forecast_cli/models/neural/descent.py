"""Optimisers that need only the gradient."""

from collections.abc import Callable

import numpy as np

from forecast_cli.core.snapshot import Array
from forecast_cli.models.neural.perceptron import Perceptron
from forecast_cli.models.neural.training import Epochs, mean_square

BATCH = 32


def adam(
    network: Perceptron, weights: Array, rows: Array, targets: Array, rate: float, rng: np.random.Generator
) -> Epochs:
    """Yield the weights and the training error after each epoch of Kingma and Ba's Adam, on shuffled batches."""
    mean, square, steps = np.zeros_like(weights), np.zeros_like(weights), 0
    while True:
        order = rng.permutation(len(rows))
        for first in range(0, len(rows), BATCH):
            batch = order[first : first + BATCH]
            hidden, outputs = network.forward(weights, rows[batch])
            errors = (outputs - targets[batch]) * (2 / outputs.size)
            gradient = network.backward(weights, rows[batch], hidden, errors)
            steps += 1
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            weights = weights - rate / (1 - 0.9**steps) * mean / (np.sqrt(square / (1 - 0.999**steps)) + 1e-8)
        yield weights, {"train": mean_square(network.forward(weights, rows)[1] - targets)}


def adaptive_momentum(
    error_and_gradient: Callable[[Array], tuple[float, Array]], weights: Array, rate: float, momentum: float
) -> Epochs:
    """Yield the weights and the training error after each step of gradient descent with momentum.

    As in MATLAB's `traingdx`, the rate grows while the error falls, and a step that costs over 4% is undone.
    """
    error, gradient = error_and_gradient(weights)
    change = -rate * gradient
    while True:
        change = momentum * change - (1 - momentum) * rate * gradient
        trial = weights + change
        trial_error, trial_gradient = error_and_gradient(trial)
        if trial_error <= 1.04 * error:
            rate *= 1.05 if trial_error < error else 1
            weights, error, gradient = trial, trial_error, trial_gradient
        else:
            rate *= 0.7
            change = -rate * gradient
        yield weights, {"train": error}
