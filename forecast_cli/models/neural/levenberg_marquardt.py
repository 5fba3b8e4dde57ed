"""Levenberg-Marquardt for a perceptron, with the schedule of MATLAB's `trainlm`.

The step is -(J'J + mu I)^-1 J'e. The Jacobian J has a row per sample and output, and is never formed.
"""

from collections.abc import Callable

import numpy as np

from forecast_cli.core.snapshot import Array
from forecast_cli.models.neural.perceptron import Perceptron
from forecast_cli.models.neural.training import Epochs, mean_square

FIRST_MU, LEAST_MU, MOST_MU = 1e-3, 1e-20, 1e10
LEAST_GRADIENT = 1e-7

Step = Callable[[float], Array]
"""From mu to the change of weights. What does not depend on mu is computed once."""


def levenberg_marquardt(network: Perceptron, weights: Array, rows: Array, targets: Array) -> Epochs:
    """Yield the weights and the optimiser's state after each step, until mu is too large or the gradient vanishes."""
    stepper = step_by_samples if targets.size < network.hidden_weights else step_by_weights
    mu = FIRST_MU
    hidden, outputs = network.forward(weights, rows)
    error = mean_square(outputs - targets)
    while True:
        errors = outputs - targets
        gradient = 2 * float(np.linalg.norm(network.backward(weights, rows, hidden, errors))) / errors.size
        step = stepper(network, weights, rows, hidden, errors)
        while mu <= MOST_MU:
            trial = weights + step(mu)
            hidden, outputs = network.forward(trial, rows)
            if (trial_error := mean_square(outputs - targets)) < error:
                weights, error, mu = trial, trial_error, max(mu / 10, LEAST_MU)
                break
            mu *= 10
        yield weights, {"train": error, "gradient": gradient, "mu": mu}
        if mu > MOST_MU or gradient < LEAST_GRADIENT:
            return


def step_by_weights(network: Perceptron, weights: Array, rows: Array, hidden: Array, errors: Array) -> Step:
    """Return the step as a function of the damping mu, from a system with an equation per hidden-layer weight.

    The cost thus does not grow with the outputs. They share one block of J'J, which is eliminated by its Schur
    complement.
    """
    units, width = network.hidden, rows.shape[1]
    outgoing = network.layers(weights)[1][:, :-1]
    slopes = ((1 - hidden[:, :-1] ** 2)[:, :, None] * rows[:, None, :]).reshape(len(rows), -1)
    first_block, cross, second_block = slopes.T @ slopes, slopes.T @ hidden, hidden.T @ hidden
    coupling = (outgoing.T @ outgoing)[:, None, :, None]
    spread = np.repeat(outgoing.T, width, axis=0)
    first_gradient, second_gradient = network.layers(network.backward(weights, rows, hidden, errors))

    def step(mu: float) -> Array:
        """Return the change of weights at the damping mu."""
        solved = _damped_solve(second_block.copy(), mu, np.hstack([cross.T, second_gradient.T]))
        by_cross, by_gradient = solved[:, : len(cross)], solved[:, len(cross) :]
        reduced = first_block - cross @ by_cross
        reduced.reshape(units, width, units, width)[...] *= coupling
        first = _damped_solve(reduced, mu, first_gradient.ravel() - (spread * (cross @ by_gradient)).sum(1))
        second = by_gradient - by_cross @ (spread * first[:, None])
        return -np.concatenate([first, second.T.ravel()])

    return step


def step_by_samples(network: Perceptron, weights: Array, rows: Array, hidden: Array, errors: Array) -> Step:
    """Return the step as a function of the damping mu, in the dual form -J'(JJ' + mu I)^-1 e.

    That is the smaller system on a short series.
    """
    samples, outputs = errors.shape
    outgoing = network.layers(weights)[1][:, :-1]
    slopes = ((1 - hidden[:, None, :-1] ** 2) * outgoing).reshape(errors.size, -1)
    kernel = (slopes @ slopes.T).reshape(samples, outputs, samples, outputs)
    kernel *= (rows @ rows.T)[:, None, :, None]
    kernel += (hidden @ hidden.T)[:, None, :, None] * np.eye(outputs)[:, None, :]

    def step(mu: float) -> Array:
        """Return the change of weights at the damping mu."""
        solved = _damped_solve(kernel.reshape(errors.size, -1).copy(), mu, errors.ravel())
        return -network.backward(weights, rows, hidden, solved.reshape(errors.shape))

    return step


def _damped_solve(matrix: Array, mu: float, right: Array) -> Array:
    """Return (matrix + mu I)^-1 right, by Cholesky. The matrix is symmetric, and is overwritten.

    It is NaN if mu is too small to make the system positive definite. Such a step is refused like any bad one.
    """
    from scipy.linalg.lapack import dposv

    matrix.flat[:: len(matrix) + 1] += mu
    _, solution, failed = dposv(matrix.T, right, lower=True, overwrite_a=True)
    return solution * np.nan if failed else solution
