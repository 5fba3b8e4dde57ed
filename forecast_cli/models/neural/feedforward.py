"""Training a perceptron and choosing its size, for `bp` and `nar`."""

from functools import partial
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from forecast_cli.core.errors import ForecastError
from forecast_cli.core.forecaster import Details, notes
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _
from forecast_cli.core.validation import thinned
from forecast_cli.models.lags import Samples
from forecast_cli.models.neural.descent import adam
from forecast_cli.models.neural.levenberg_marquardt import levenberg_marquardt
from forecast_cli.models.neural.perceptron import Perceptron
from forecast_cli.models.neural.training import LEARNING, QUICK, Trained, Training, mean_square, with_bias
from forecast_cli.models.window import Network

# A Levenberg-Marquardt step solves this many equations, at a cost that grows with their cube.
QUICK_EQUATIONS, MOST_EQUATIONS = 1000, 5000
ROWS_TO_CHOOSE_BY = 1000
"""On a long series, sizes are compared on this many samples, and only the best goes on to train on all."""
PATIENCE = {"lm": 6, "adam": 20}


class Feedforward(Training):
    quick_options: ClassVar = QUICK
    learning_options: ClassVar = LEARNING

    hidden: int | None = Field(None, ge=1, le=1000)
    """Hidden units. Default: the best of round(sqrt(inputs + outputs)) + 1..10 on the validation rows."""
    optimizer: Literal["lm", "adam"] | None = None
    """Default: `lm` (Levenberg-Marquardt), or `adam` where a step would solve over 1,000 equations."""
    learning_rate: float = Field(0.001, gt=0, le=1)
    """For Adam. Levenberg-Marquardt has none."""
    patience: int | None = Field(None, ge=1, le=100_000)  # type: ignore[assignment]
    """Epochs without a better validation error before stopping. Default: 6 for `lm`, 20 for `adam`."""

    def train(self, samples: Samples, rng: np.random.Generator) -> tuple[Network, Details]:
        """Return the trained perceptron and its details. Without `hidden`, the validation error chooses its size."""
        if self.early_stopping or not self.hidden:
            samples = self.holding_out(samples)
        taught, held = samples[samples.is_taught], samples[samples.is_held]
        (count, width), outputs = taught.inputs.shape, samples.lags.steps
        root = round((width + outputs) ** 0.5)
        # Among large networks, one unit more or less tells nothing.
        sizes = [self.hidden] if self.hidden else range(root + 1, root + 11, 1 if root < 20 else 9)
        networks = [Perceptron(width, size, outputs) for size in sizes]
        optimizer, details = self._optimizer(min(networks[-1].hidden_weights, taught.targets.size))
        rule = self.model_copy(update={"patience": self.patience or PATIENCE[optimizer]})

        def trained(network: Perceptron, start: Array, own: Samples) -> Trained:
            """Return the result of training one network on these samples, from the weights `start`."""
            problem = network, start, with_bias(own.inputs), own.targets
            epochs = (
                levenberg_marquardt(*problem)
                if optimizer == "lm"
                else adam(*problem, self.learning_rate, rng)
            )
            return rule.supervise(
                epochs, lambda weights: mean_square(network.apply(weights, held.inputs) - held.targets)
            )

        is_long = not self.hidden and count > 2 * ROWS_TO_CHOOSE_BY
        some = taught[thinned(count, ROWS_TO_CHOOSE_BY)] if is_long else taught
        results = {network: trained(network, network.start(rng), some) for network in networks}
        best = min(results, key=lambda network: results[network].error)
        result = trained(best, results[best].weights, taught) if is_long else results[best]
        if not self.hidden:
            tried = [(f"hidden={each.hidden}", own.error, each == best) for each, own in results.items()]
            details["tuning"] = pd.DataFrame(tried, columns=["setting", "error", "chosen"])
        return partial(best.apply, result.weights), result.details(
            hidden=best.hidden, optimizer=optimizer
        ) | details

    def _optimizer(self, equations: int) -> tuple[str, Details]:
        """Return the optimiser to use, `lm` or `adam`, with a note if the size of the problem chose Adam."""
        if self.optimizer == "lm" and equations > MOST_EQUATIONS:
            raise ForecastError(
                _(
                    "a Levenberg-Marquardt step would solve {equations:,} equations, and the limit is {limit:,}. "
                    "Set `optimizer: adam`, or use fewer keywords, `lags` or `hidden` units.",
                    equations=equations,
                    limit=MOST_EQUATIONS,
                )
            )
        if self.optimizer is None and equations > QUICK_EQUATIONS:
            return "adam", notes(
                notice(
                    "trained_with_adam",
                    "Trained with Adam, because a Levenberg-Marquardt step would solve {equations:,} equations. "
                    "Set `optimizer` to choose.",
                    equations=equations,
                )
            )
        return self.optimizer or "lm", {}
