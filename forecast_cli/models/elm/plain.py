"""The extreme learning machine: a random hidden layer, and output weights by least squares."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.forecaster import Details
from forecast_cli.core.snapshot import Array
from forecast_cli.models.lags import Samples
from forecast_cli.models.neural.training import with_bias
from forecast_cli.models.window import Network, WindowModel


def sigmoid(values: Array) -> Array:
    """Return the logistic sigmoid of each value."""
    return (1 + np.tanh(values / 2)) / 2  # The form that cannot overflow.


@dataclass(frozen=True, eq=False)
class ElmNetwork:
    hidden: Array
    """A row per unit: its input weights, then its bias."""
    output: Array

    @classmethod
    def solved(cls, hidden: Array, inputs: Array, targets: Array, ridge: float) -> "ElmNetwork":
        """Return the network with this hidden layer, and output weights by ridge regression.

        At ridge 0, they are the Moore-Penrose solution.
        """
        units = sigmoid(with_bias(inputs) @ hidden.T)
        penalty = np.sqrt(ridge) * np.eye(len(hidden))
        wanted = np.vstack([targets, np.zeros((len(hidden), targets.shape[1]))])
        return cls(hidden, np.linalg.lstsq(np.vstack([units, penalty]), wanted)[0])

    def __call__(self, inputs: Array) -> Array:
        return sigmoid(with_bias(inputs) @ self.hidden.T) @ self.output


class ElmOptions(WindowModel):
    learning_options: ClassVar = {"hidden": 12}

    hidden: int = Field(20, ge=1, le=1000)
    """Sigmoid units."""
    ridge: float = Field(0.1, ge=0, le=1e6)
    """The penalty on the output weights. 0 is the classic Moore-Penrose solution, which can explode."""


class Elm(ElmOptions):
    """Extreme learning machine: one random hidden layer, and a linear output that is solved for."""

    quick_options: ClassVar = {"hidden": 6}

    type: Literal["elm"] = "elm"

    def train(self, samples: Samples, rng: np.random.Generator) -> tuple[Network, Details]:
        """Return an ELM with a random hidden layer and output weights by ridge regression, and no details."""
        hidden = rng.uniform(-1, 1, (self.hidden, samples.inputs.shape[1] + 1))
        return ElmNetwork.solved(hidden, samples.inputs, samples.targets, self.ridge), {}
