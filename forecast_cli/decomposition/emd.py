"""Empirical mode decomposition, alone and as an ensemble."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.snapshot import Array
from forecast_cli.decomposition.base import Decomposition, Sampling
from forecast_cli.decomposition.engines import Engine, summed_modes


class Sifted(Decomposition):
    engine: Engine = "numba"
    """Who sifts: our compiled code, or PyEMD, which gives the same modes far more slowly."""


class Emd(Sifted):
    """Empirical mode decomposition (Huang and others 1998)."""

    type: Literal["emd"] = "emd"

    def modes(self, standard: Array, count: int, seed: int) -> Array:
        """Return the first `count` intrinsic mode functions, fastest first."""
        return summed_modes(standard[None], count, self.engine)


class Eemd(Sifted):
    """The mean decomposition of many noisy copies (Wu and Huang 2009)."""

    is_random = True
    quick_options: ClassVar = {"components": 2, "trials": 4}

    type: Literal["eemd"] = "eemd"
    sampling: Sampling = "stepwise"
    """Train on the end of a decomposition for each period (`stepwise`), or on one in all (`ordinary`)."""
    trials: int = Field(100, ge=2, le=2000)
    """Noisy copies of the series."""
    noise: float = Field(0.2, gt=0, le=2)
    """The size of the noise, in standard deviations of the series."""

    def modes(self, standard: Array, count: int, seed: int) -> Array:
        """Return the first `count` intrinsic mode functions, each the mean over the noisy copies."""
        # Drawn period by period, so that a longer span meets the same noise and then some more.
        noise = np.random.default_rng(seed).standard_normal((len(standard), self.trials))
        noise -= noise.mean(axis=1, keepdims=True)  # Otherwise its mean would roughen the residue.
        noise *= self.noise
        return summed_modes(np.add(noise.T, standard, order="C"), count, self.engine) / self.trials
