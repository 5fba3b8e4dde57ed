"""When to stop training a network, whatever the network and its optimiser."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from forecast_cli.core.errors import ForecastError
from forecast_cli.core.forecaster import Details, settings
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _
from forecast_cli.models.held_out import Validated

Epochs = Iterator[tuple[Any, dict[str, float]]]
"""An optimiser at work: after each epoch, its weights and its state, with the error under `train`."""
QUICK = {"epochs": 3, "hidden": 6}
LEARNING = {"epochs": 150, "hidden": 12, "learning_rate": 0.02, "patience": 20}
"""The `quick_options` and the `learning_options` of our own networks."""


class Trained(NamedTuple):
    weights: Any
    error: float
    """Of these weights, on the validation rows. NaN if there were none."""
    log: list[dict[str, float]]
    """A row for each epoch."""

    def details(self, **chosen: object) -> Details:
        """Return the training curve, with what the fit chose."""
        return {"training": pd.DataFrame(self.log)} | settings(**chosen)


class Training(Validated):
    epochs: int = Field(1000, ge=1, le=100_000)
    """The most passes over the training rows."""
    goal: float = Field(0.0, ge=0)
    """Stop at this mean squared error on the scaled training rows."""
    early_stopping: bool = True
    """Stop when the validation error no longer falls, and keep the best epoch."""
    patience: int = Field(6, ge=1, le=100_000)
    """Epochs without a better validation error before stopping."""

    def supervise(self, epochs: Epochs, validate: Callable[[Any], float]) -> Trained:
        """Return the weights to keep, after running epochs until the goal, the patience or the limit is reached.

        With early stopping they are those with the lowest validation error, and otherwise the last.
        """
        log: list[dict[str, float]] = []
        kept, kept_error, kept_epoch = None, np.inf, 0
        for epoch, (weights, state) in enumerate(islice(epochs, self.epochs), start=1):
            if not np.isfinite(state["train"]):
                break
            error = validate(weights)
            log.append({"epoch": epoch, "train": state["train"], "validation": error} | state)
            if error < kept_error or not self.early_stopping:
                kept, kept_error, kept_epoch = weights, error, epoch
            if state["train"] <= self.goal or epoch - kept_epoch >= self.patience:
                break
        if kept is None:
            raise ForecastError(_("training diverged at once; lower `learning_rate`"))
        return Trained(kept, kept_error, log)


def mean_square(errors: Array) -> float:
    """Return the mean of the squared errors, or NaN if there are none."""
    return float(np.vdot(errors, errors)) / errors.size if errors.size else np.nan


def nguyen_widrow(units: int, inputs: int, rng: np.random.Generator) -> Array:
    """Return Nguyen-Widrow initial weights: a row per tanh unit, with its bias last.

    The units' active regions then tile inputs in [-1, 1].
    """
    length = 1.4 * units ** (1 / inputs)
    directions = rng.normal(size=(units, inputs))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    biases = np.linspace(-1, 1, units) * np.sign(directions[:, 0]) if units > 1 else np.zeros(1)
    return length * np.column_stack([directions, biases])


def with_bias(rows: Array) -> Array:
    """Return the rows with a column of ones at their end."""
    extended = np.ones((len(rows), rows.shape[1] + 1))
    extended[:, :-1] = rows
    return extended
