"""The Elman network of the inbound tourism study."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.text import N_
from forecast_cli.models.lags import LEAST_SAMPLES, Origins, require_samples
from forecast_cli.models.neural.descent import adaptive_momentum
from forecast_cli.models.neural.perceptron import Perceptron
from forecast_cli.models.neural.training import LEARNING, QUICK, Training, mean_square, with_bias
from forecast_cli.models.window import FittedWindow, LaggedModel


class Elman(Training, LaggedModel):
    """A network whose hidden layer also sees its own state from the previous sample."""

    quick_options, learning_options = QUICK, LEARNING

    type: Literal["elman"] = "elman"
    hidden: int = Field(14, ge=1, le=1000)
    """Hidden units, and as many context units."""
    block: int = Field(1, ge=1, le=1000)
    """Periods from one sample to the next. The last sample ends at the origin."""
    learning_rate: float = Field(0.01, gt=0, le=10)
    """The first rate. It adapts as training goes."""
    momentum: float = Field(0.9, ge=0, lt=1)
    """The share of each step that is carried into the next."""
    patience: int = Field(100, ge=1, le=100_000)
    """Epochs without a better validation error before stopping."""

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the network trained by back-propagation through time, on one chain of samples `block` apart."""
        lags = self.layout(snapshot)
        longest = lags.most_samples(snapshot) // 4  # Each of many epochs goes through the whole chain.
        chain = lags.at(snapshot, _chain(snapshot.origin, self.block, longest))
        count = chain.is_complete.sum()
        needed = lags.history + (math.ceil(lags.steps / self.block) + LEAST_SAMPLES - 1) * self.block
        require_samples(
            count, needed, len(snapshot), N_("fewer `lags`, a smaller `block` or horizon need fewer")
        )
        chain = self.holding_out(chain.min_max()) if self.early_stopping else chain.min_max()
        rows, taught, held = with_bias(chain.inputs), np.flatnonzero(chain.is_taught), chain.is_held

        network = ElmanNetwork(chain.inputs.shape[1], self.hidden, lags.steps)
        objective = partial(
            network.error_and_gradient,
            rows=rows[: taught[-1] + 1],
            samples=taught,
            wanted=chain.targets[taught],
        )

        def validate(weights: Array) -> float:
            """Return the mean squared error on the held-out samples, or NaN if there are none."""
            if not self.early_stopping:
                return np.nan
            return mean_square((network.forward(weights, rows)[1] - chain.targets)[held])

        epochs = adaptive_momentum(objective, network.start(rng), self.learning_rate, self.momentum)
        trained = self.supervise(epochs, validate)
        details = trained.details(hidden=self.hidden, samples=count)
        return FittedElman(
            lags, *chain.scalers, partial(network.apply, trained.weights), details, self.block, longest
        )


def _chain(origin: int, block: int, longest: int) -> Origins:
    """Return at most `longest` origins that are `block` apart and end at `origin`."""
    return np.arange(origin % block, origin + 1, block)[-longest:]


class ElmanNetwork(Perceptron):
    """The shape alone. `rows` are consecutive samples that end in a column of ones; NaN breaks the chain."""

    @property
    def context_weights(self) -> int:
        """Return how many weights lead from the context layer to the hidden one."""
        return self.hidden**2

    def feedback(self, weights: Array) -> Array:
        """Return the matrix of weights from the context to the hidden layer."""
        return weights[self.hidden_weights :][: self.context_weights].reshape(self.hidden, -1)

    def forward(self, weights: Array, rows: Array) -> tuple[Array, Array]:
        """Return the hidden states and the outputs."""
        from forecast_cli.models.neural.recurrence import carry_forward

        first, second = self.layers(weights)
        drive = rows @ first.T
        states = carry_forward(drive, self.feedback(weights))
        return states, np.where(np.isnan(drive[:, :1]), np.nan, with_bias(states) @ second.T)

    def error_and_gradient(
        self, weights: Array, rows: Array, samples: Origins, wanted: Array
    ) -> tuple[float, Array]:
        """Return the mean squared error on `samples`, and its exact gradient through time."""
        from forecast_cli.models.neural.recurrence import carry_back

        states, outputs = self.forward(weights, rows)
        broken = np.isnan(outputs[:, :1])
        errors = np.zeros_like(outputs)
        errors[samples] = outputs[samples] - wanted
        direct = errors @ self.layers(weights)[1][:, :-1]
        blame = carry_back(direct, (1 - states**2) * ~broken, self.feedback(weights))
        parts = blame.T @ np.where(broken, 0, rows), blame[1:].T @ states[:-1], errors.T @ with_bias(states)
        return mean_square(errors[samples]), np.concatenate(parts, axis=None) * (2 / wanted.size)


@dataclass(frozen=True)
class FittedElman(FittedWindow):
    """Its network reads its rows as one chain."""

    block: int
    longest: int

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the last output of a run along the chain that ends at the origin, which builds up the context."""
        origins = _chain(snapshot.origin, self.block, self.longest)
        rows = self.lags.inputs(snapshot, origins, training=True)
        rows[-1:] = self.lags.inputs(snapshot, origins[-1:])
        return self._apply(rows, self.lags.levels.of_target(snapshot, origins))[-1]

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the one-step fit, from a run along each of the `block` interleaved chains."""
        fit = np.full(len(snapshot), np.nan)
        for back in range(1, self.block + 1):
            origins = _chain(snapshot.origin - back, self.block, self.longest)
            fit[origins + 1] = self._one_step(self.lags.at(snapshot, origins))
        return fit
