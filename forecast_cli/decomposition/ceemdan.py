"""PyEMD's CEEMDAN, serial and seeded."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.snapshot import Array
from forecast_cli.decomposition.emd import Sifted


class Ceemdan(Sifted):
    """Complete ensemble EMD with adaptive noise (Torres and others 2011), from PyEMD."""

    is_random = True
    quick_options: ClassVar = {"components": 2, "trials": 4}

    type: Literal["ceemdan"] = "ceemdan"
    trials: int = Field(100, ge=2, le=2000)
    """Noisy copies at each stage."""
    noise: float = Field(0.2, gt=0, le=2)
    """The size of the noise, in standard deviations of what is left: PyEMD's `epsilon`."""

    def modes(self, standard: Array, count: int, seed: int) -> Array:
        """Return the first `count` intrinsic mode functions by CEEMDAN, with zeros where there are no more."""
        from PyEMD import CEEMDAN

        sifter = _CompiledSifter() if self.engine == "numba" else None
        ceemdan = CEEMDAN(trials=self.trials, epsilon=self.noise, ext_EMD=sifter, parallel=False)
        ceemdan.noise_seed(int(np.random.SeedSequence(seed).generate_state(1)[0]))
        with np.errstate(divide="ignore", invalid="ignore"):  # Its stopping rule divides by the mode.
            found = ceemdan.ceemdan(standard, max_imf=count)[:-1][:count]
        return np.vstack([found, np.zeros((count - len(found), len(standard)))])


class _CompiledSifter:
    """Our sift in the shape of PyEMD's `EMD`: the modes, then the residue unless it is zero."""

    def emd(self, values: Array, times: Array | None = None, max_imf: int = -1) -> Array:
        """Return at most `max_imf` modes if that is positive, and then the residue unless it is zero."""
        from forecast_cli.decomposition.sift import add_modes

        parts = np.zeros((1 + (max_imf if max_imf > 0 else 2 * len(values).bit_length()), len(values)))
        found = add_modes(np.ascontiguousarray(values, float)[None], parts[:-1])
        parts[found] = values - parts[:found].sum(axis=0)
        return parts[: found + (np.abs(parts[found]).max() > 1e-8)]
