"""Singular spectrum analysis."""

import math
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.decomposition.base import Decomposition

LEAST_EMBEDDING, MOST_EMBEDDING = 12, 288
NEGLIGIBLE = 1e-10
"""Of the largest eigenvalue. A smaller one is rounding error, and its vector is arbitrary."""


class Ssa(Decomposition):
    """The leading components of the matrix of lagged values (Broomhead and King 1986)."""

    mode_name = "ssa"
    quick_options: ClassVar = {"components": 3}  # A wave takes a pair.

    type: Literal["ssa"] = "ssa"
    embedding: int | None = Field(None, ge=2, le=2000)
    """Lagged values in each row of that matrix; at most half the series. Default: whole seasons, 12 to 288."""

    def suited_to(self, snapshot: Snapshot) -> Self:
        """Return the decomposition with its embedding dimension, which by default is whole seasons."""
        seasons = math.ceil(LEAST_EMBEDDING / snapshot.season)
        return self.model_copy(
            update={"embedding": self.embedding or min(seasons * snapshot.season, MOST_EMBEDDING)}
        )

    def modes(self, standard: Array, count: int, seed: int) -> Array:
        """Return the `count` leading components of the trajectory matrix, each by diagonal averaging."""
        length = min(self.embedding or LEAST_EMBEDDING, len(standard) // 2)
        lagged = np.ascontiguousarray(sliding_window_view(standard, length))
        strengths, vectors = np.linalg.eigh(lagged.T @ lagged)
        leading = vectors[:, strengths > NEGLIGIBLE * strengths[-1]].T[::-1][:count]
        # The mean along each antidiagonal of an outer product is a convolution.
        repeats = np.convolve(np.ones(len(lagged)), np.ones(length))
        modes = np.zeros((count, len(standard)))
        modes[: len(leading)] = [np.convolve(lagged @ vector, vector) / repeats for vector in leading]
        return modes
