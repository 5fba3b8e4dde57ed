"""Training examples, as the network sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forecast_cli.models.flownet.network import LARGEST, Inputs, compress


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
        """Return the examples that have an actual value to learn from."""
        targets = compress((actual - inputs.base) / inputs.unit)
        weights = np.where(np.isfinite(targets), weights, 0)
        kept = weights.any(axis=-1) & np.isfinite(inputs.history).all(axis=-1)
        arrays = (inputs.history, inputs.steps, targets, weights)
        return cls(*(np.nan_to_num(each[kept]).clip(-LARGEST, LARGEST).astype(np.float16) for each in arrays))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Return the examples of all the parts."""
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def none(self) -> Self:
        """Return no examples, in the same shape."""
        return type(self)(*(each[:0] for each in vars(self).values()))

    def weighted(self, factor: float) -> Self:
        """Return the examples with so many times their weight."""
        return replace(self, weights=self.weights * np.float16(factor))

    def __len__(self) -> int:
        return len(self.history)


def random_steps(
    rng: np.random.Generator, origins: int, count: int, longest: int, power: float
) -> np.ndarray:
    """Return (origin, step), counted from 1. The higher the power, the more of them are near."""
    shares = (np.arange(count) + rng.random((origins, count))) / count
    return 1 + (longest * shares**power).astype(int)
