"""Training examples, as the network sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from forecast_cli.models.flownet.network import Inputs, compress

STEPS = 6
"""Of each origin's horizon, that are trained on."""


@dataclass(frozen=True)
class Examples:
    history: np.ndarray
    steps: np.ndarray
    targets: np.ndarray
    """(example, step)"""
    weights: np.ndarray
    """Of each step in the loss. Zero where there is no actual value."""

    @classmethod
    def of(cls, inputs: Inputs, actual: np.ndarray, weights: np.ndarray) -> Self:
        targets = compress((actual - inputs.base) / inputs.unit)
        weights = np.where(np.isfinite(targets), weights, 0)
        kept = weights.any(axis=-1) & np.isfinite(inputs.history).all(axis=-1)
        arrays = (inputs.history, inputs.steps, np.nan_to_num(targets).clip(-30, 30), weights)
        return cls(*(np.nan_to_num(each[kept]).clip(-30, 30).astype(np.float16) for each in arrays))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.history)


def random_steps(rng: np.random.Generator, origins: int, longest: int, power: float) -> np.ndarray:
    """(origin, step), from 1. The higher the power, the more of them are near."""
    shares = (np.arange(STEPS) + rng.random((origins, STEPS))) / STEPS
    return 1 + (longest * shares**power).astype(int)
