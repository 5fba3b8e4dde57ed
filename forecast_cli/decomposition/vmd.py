"""Variational mode decomposition."""

from typing import Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.snapshot import Array
from forecast_cli.decomposition.base import Decomposition


class Vmd(Decomposition):
    """Modes that each keep to a narrow band of frequencies (Dragomiretskiy and Zosso 2014)."""

    type: Literal["vmd"] = "vmd"
    alpha: float = Field(2000.0, gt=0, le=1e7)
    """The penalty on a mode's bandwidth. More gives narrower modes, and leaves more to the residue."""

    def modes(self, standard: Array, count: int, seed: int) -> Array:
        """Return `count` band-limited modes, from the highest centre frequency to the lowest."""
        from scipy.fft import dct, idct

        from forecast_cli.decomposition.bands import settled_bands

        # The method mirrors the series at both ends, and the spectrum of that is a cosine transform.
        spectra, centres = settled_bands(dct(standard), count, self.alpha)
        return idct(spectra[np.argsort(-centres, kind="stable")])
