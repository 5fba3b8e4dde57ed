"""Column scaling, learned on training rows. Units never reach a model."""

from dataclasses import dataclass

import numpy as np

from forecast_cli.core.snapshot import Array


@dataclass(frozen=True)
class Scaler:
    centre: Array
    spread: Array
    """Zero for a column that was constant: it scales to 0, since nothing was learned about it."""

    @classmethod
    def standard(cls, values: Array) -> "Scaler":
        varies = np.nanmax(values, axis=0) > np.nanmin(values, axis=0)
        return cls(np.nanmean(values, axis=0), np.nanstd(values, axis=0) * varies)

    @classmethod
    def min_max(cls, values: Array) -> "Scaler":
        """To [-1, 1], as MATLAB's `mapminmax` does."""
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        return cls((high + low) / 2, (high - low) / 2)

    def scale(self, values: Array) -> Array:
        return (values - self.centre) / np.where(self.spread > 0, self.spread, np.inf)

    def unscale(self, values: Array) -> Array:
        return values * self.spread + self.centre
