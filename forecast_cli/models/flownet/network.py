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
OUTPUT_LEVELS = (0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)
LINEAR_RANGE = 3.0
"""Departures of up to about this many units are kept as they are, and larger ones compressed."""

_OUTPUT_SCORES = np.array([NormalDist().inv_cdf(level) for level in OUTPUT_LEVELS])


def compress(values: Array) -> Array:
    return LINEAR_RANGE * np.arcsinh(values / LINEAR_RANGE)


def expand(values: Array) -> Array:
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

    def __getitem__(self, index: Any) -> "Inputs":
        return Inputs(self.history[index], self.steps[index], self.base[index], self.unit[index])


def forward(weights: Mapping[str, Any], history: Any, steps: Any, library: Any = np) -> Any:
    """(..., step, output level). Training passes torch as the `library`, so both run the same code."""

    def layer(name: str, values: Any) -> Any:
        return values @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def relu(values: Any) -> Any:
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
def _weights(name: str, fold: int) -> dict[str, np.ndarray]:
    from safetensors.numpy import load

    stored = load((WEIGHTS / f"{name}_{fold}.safetensors").read_bytes())
    return {key: values.astype(np.float32) for key, values in stored.items()}


def quantiles(name: str, inputs: Inputs, fold: int | None) -> Array:
    """(..., level, step) in the series' own units, from the network that never saw `fold`, or the mean of all."""
    history, steps = inputs.history.astype(np.float32), inputs.steps.astype(np.float32)
    outputs = [forward(_weights(name, each), history, steps) for each in ([fold] if fold else FOLDS)]
    known = expand(np.mean(outputs, axis=0, dtype=float))
    # Between and beyond its own levels, a quantile is a straight line in the normal score.
    left = (np.searchsorted(_OUTPUT_SCORES, SCORES) - 1).clip(0, len(OUTPUT_LEVELS) - 2)
    share = (SCORES - _OUTPUT_SCORES[left]) / np.diff(_OUTPUT_SCORES)[left]
    spread_out = known[..., left] * (1 - share) + known[..., left + 1] * share
    return np.swapaxes(inputs.base[..., None] + inputs.unit[..., None] * spread_out, -1, -2)
