"""An extreme learning machine whose hidden layer is found by Bald Eagle Search."""

from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from forecast_cli.core.errors import ForecastError
from forecast_cli.core.forecaster import Details
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _
from forecast_cli.core.validation import thinned
from forecast_cli.models.elm.plain import ElmNetwork, ElmOptions
from forecast_cli.models.held_out import Validated
from forecast_cli.models.lags import Samples
from forecast_cli.models.neural.training import with_bias
from forecast_cli.models.optimisers.base import Cost
from forecast_cli.models.optimisers.bes import minimise
from forecast_cli.models.window import Network

MOST_INPUTS, MOST_SCORED = 1500, 2000  # Thousands of candidates each read every input of every sample.
LEAST_RIDGE = 1e-12  # Per row. The normal equations of smooth inputs are singular without it.
DROWNS_ROUNDING = 2e-6  # Per row and unit. With such a ridge, 32 bits rank the candidates as 64 do.
BYTES_AT_ONCE = 2_000_000  # Candidates are scored in batches that stay in the processor's cache.


def validation_cost(inputs: Array, targets: Array, held_out: int, hidden: int, ridge: float) -> Cost:
    """Return a function that gives each candidate hidden layer's mean squared error on the last `held_out` rows.

    The output weights are fitted by ridge regression on the rows before those.
    """
    from forecast_cli.models.elm.batch import sigmoid_in_place, solve

    rows = len(inputs) - held_out
    penalty = max(ridge, LEAST_RIDGE * rows)
    kind = np.dtype("float32" if ridge > DROWNS_ROUNDING * rows * hidden else "float64")
    columns, targets = np.ascontiguousarray(with_bias(inputs).T, kind), targets.astype(kind)
    size = max(1, BYTES_AT_ONCE // (kind.itemsize * hidden * max(len(inputs), hidden)))

    def batch_cost(layers: Array) -> Array:
        """Return the validation error of each hidden layer in one batch."""
        units = layers.astype(kind).reshape(-1, len(columns)) @ columns
        sigmoid_in_place(units.reshape(-1))
        output = (units[:, :rows] @ targets[:rows]).reshape(len(layers), hidden, -1).T.copy()
        units = units.reshape(len(layers), hidden, -1)
        seen = units[:, :, :rows]
        solve((seen @ seen.mT).T.copy(), output, penalty)
        errors = (units[:, :, rows:].mT @ output.T.copy() - targets[rows:]).reshape(len(layers), -1)
        return np.vecdot(errors, errors) / errors.shape[1]

    def cost(layers: Array) -> Array:
        """Return the validation error of each hidden layer, scored in batches that fit in the cache."""
        return np.concatenate([batch_cost(layers[at : at + size]) for at in range(0, len(layers), size)])

    return cost


class BesElm(Validated, ElmOptions):
    """An extreme learning machine whose input weights and biases are searched for, not drawn."""

    quick_options: ClassVar = {"hidden": 6, "eagles": 4, "iterations": 3}

    type: Literal["bes_elm"] = "bes_elm"
    eagles: int = Field(30, ge=2, le=500)
    """The size of the population."""
    iterations: int = Field(100, ge=1, le=10_000)
    """Rounds of select, search and swoop."""
    search: Literal["bes", "random"] = "bes"
    """`random` draws as many candidates as BES scores: the control that shows what BES adds."""
    validation: float = Field(0.2, gt=0, le=0.5)
    """The share of the observed training rows, from their end, on which candidates are scored."""

    def train(self, samples: Samples, rng: np.random.Generator) -> tuple[Network, Details]:
        """Return the ELM whose hidden layer erred least on the validation rows, and the search's error curve."""
        if (width := samples.inputs.shape[1]) > MOST_INPUTS:
            raise ForecastError(
                _(
                    "bes_elm would search the weights of {count:,} inputs, and the limit is {limit:,}. "
                    "Known columns count once for each step. Use a shorter horizon, fewer `lags` or keywords, "
                    "or `calendar: false`.",
                    count=width,
                    limit=MOST_INPUTS,
                )
            )
        scored = self.holding_out(samples[thinned(len(samples.origins), MOST_SCORED)])
        scored = scored[scored.is_taught | scored.is_held]
        cost = validation_cost(scored.inputs, scored.targets, scored.is_held.sum(), self.hidden, self.ridge)
        best, costs = minimise(
            cost, self.hidden * (width + 1), self.eagles, self.iterations, rng, self.search
        )
        network = ElmNetwork.solved(
            best.reshape(self.hidden, -1), samples.inputs, samples.targets, self.ridge
        )
        return network, {"training": pd.DataFrame({"validation": costs}).reset_index(names="epoch")}
