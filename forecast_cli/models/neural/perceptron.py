"""A network with one tanh hidden layer and a linear output, on one flat vector of weights."""

from dataclasses import dataclass

import numpy as np

from forecast_cli.core.snapshot import Array
from forecast_cli.models.neural.training import nguyen_widrow, with_bias


@dataclass(frozen=True)
class Perceptron:
    """The shape alone. `rows` are inputs that already end in a column of ones."""

    inputs: int
    hidden: int
    outputs: int

    @property
    def hidden_weights(self) -> int:
        """Return the number of weights in the hidden layer, biases included."""
        return self.hidden * (self.inputs + 1)

    @property
    def context_weights(self) -> int:
        """Return the number of weights that lie between those of the two layers. Only an Elman network has any."""
        return 0

    def start(self, rng: np.random.Generator) -> Array:
        """Return random initial weights as one flat vector. The hidden layer's are by Nguyen and Widrow's rule."""
        first = nguyen_widrow(self.hidden, self.inputs, rng)
        # Small feedback also makes an untrained context fade rather than ring.
        rest = rng.uniform(-1, 1, self.context_weights + self.outputs * (self.hidden + 1)) / self.hidden
        return np.append(first, rest)

    def layers(self, weights: Array) -> tuple[Array, Array]:
        """Return the two matrices of weights: a row per hidden unit and a row per output, each with its bias last."""
        first, second = weights[: self.hidden_weights], weights[-self.outputs * (self.hidden + 1) :]
        return first.reshape(self.hidden, -1), second.reshape(self.outputs, -1)

    def forward(self, weights: Array, rows: Array) -> tuple[Array, Array]:
        """Return the hidden layer's activations, with a column of ones, and the outputs."""
        first, second = self.layers(weights)
        hidden = with_bias(np.tanh(rows @ first.T))
        return hidden, hidden @ second.T

    def apply(self, weights: Array, inputs: Array) -> Array:
        """Return the outputs for inputs that do not yet have their column of ones."""
        return self.forward(weights, with_bias(inputs))[1]

    def backward(self, weights: Array, rows: Array, hidden: Array, errors: Array) -> Array:
        """Return J'e by back-propagation, where J is the Jacobian of the outputs by the weights and e the errors."""
        blame = errors @ self.layers(weights)[1][:, :-1] * (1 - hidden[:, :-1] ** 2)
        return np.concatenate([blame.T @ rows, errors.T @ hidden], axis=None)
