"""The network: one reading of the history, then a small head for each step of the horizon."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np

from forecast_cli.core.distribution import SCORES
from forecast_cli.core.snapshot import Array

WEIGHTS = Path(__file__).with_name("weights")
FOLDS = (1, 2, 3)
"""The real training sources are in three folds, and each network never saw one of them."""
OUTPUT_LEVELS = (0.025, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.975)
LINEAR_RANGE = 3.0
"""Departures of up to about this many units are kept as they are, and larger ones compressed."""
LARGEST = 30.0
"""No input is larger, in training or in use."""

_OUTPUT_SCORES = np.array([NormalDist().inv_cdf(level) for level in OUTPUT_LEVELS])


def compress(values: Array) -> Array:
    """Return small values as they are, and large ones on a logarithmic scale."""
    return LINEAR_RANGE * np.arcsinh(values / LINEAR_RANGE)


def expand(values: Array) -> Array:
    """Return the values that `compress` was given."""
    return LINEAR_RANGE * np.sinh(values / LINEAR_RANGE)


@dataclass(frozen=True)
class Inputs:
    """For each series or origin. The network forecasts `compress((actual - base) / unit)`."""

    history: Array
    """(..., feature)"""
    steps: Array
    """(..., step, feature). The first features are rival forecasts, of which the network takes a share each."""
    base: Array
    """(..., step)"""
    unit: Array
    """(..., step)"""


def forward(weights: Mapping[str, Any], history: Any, steps: Any, library: Any = np) -> Any:
    """Return (..., step, output level) quantiles. Training passes torch as the `library`, to run the same code."""

    def layer(name: str, values: Any) -> Any:
        """Return the named dense layer's output, before any activation."""
        as_one_matrix = values.reshape(-1, values.shape[-1]) @ weights[f"{name}.weight"]
        return (as_one_matrix + weights[f"{name}.bias"]).reshape(*values.shape[:-1], -1)

    def relu(values: Any) -> Any:
        """Return the values with each negative one set to zero."""
        return np.maximum(values, 0) if library is np else library.relu(values)

    state = relu(layer("history", history))
    state = state + layer("mix_out", relu(layer("mix_in", state)))
    hidden = relu(layer("step", steps) + layer("context", state)[..., None, :])
    output = layer("output", hidden + relu(layer("head", hidden)))
    sides = len(OUTPUT_LEVELS) // 2
    shares = output[..., 2 * sides + 1 :]
    median = output[..., :1] + (shares * steps[..., : shares.shape[-1]]).sum(-1)[..., None]
    gaps = library.exp(output[..., 1 : 2 * sides + 1].clip(-8, 3))
    below, above = gaps[..., :sides].cumsum(-1), gaps[..., sides:].cumsum(-1)
    return library.concatenate([median - library.flip(below, (-1,)), median, median + above], axis=-1)


@cache
def weights_of(name: str, fold: int) -> dict[str, np.ndarray]:
    """Return the shipped weights of the network that never saw this fold."""
    from safetensors.numpy import load

    stored = load((WEIGHTS / f"{name}_{fold}.safetensors").read_bytes())
    return {key: values.astype(float) for key, values in stored.items()}


def quantiles(name: str, inputs: Inputs, fold: int | None) -> Array:
    """Return (..., level, step) as counts, from the network that never saw `fold`, or else from the mean of all."""
    history, steps = inputs.history.clip(-LARGEST, LARGEST), inputs.steps.clip(-LARGEST, LARGEST)
    outputs = [forward(weights_of(name, each), history, steps) for each in ([fold] if fold else FOLDS)]
    known = expand(np.mean(outputs, axis=0))
    # Between and beyond its own levels, a quantile is a straight line in the normal score.
    left = (np.searchsorted(_OUTPUT_SCORES, SCORES) - 1).clip(0, len(OUTPUT_LEVELS) - 2)
    share = (SCORES - _OUTPUT_SCORES[left]) / np.diff(_OUTPUT_SCORES)[left]
    spread_out = known[..., left] * (1 - share) + known[..., left + 1] * share
    return np.swapaxes(inputs.base[..., None] + inputs.unit[..., None] * spread_out, -1, -2)
