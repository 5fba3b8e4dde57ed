"""The Theta method (Assimakopoulos and Nikolopoulos 2000), estimated by statsmodels."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.lags import Origins
from forecast_cli.models.statistical.adjustment import FittedAdjusted, SeasonallyAdjusted

LEAST_ROWS = 4


class Theta(SeasonallyAdjusted):
    """Exponential smoothing with half the long-run trend, on the seasonally adjusted series."""

    type: Literal["theta"] = "theta"
    theta: float = Field(2.0, ge=1, le=1000)
    """The forecast keeps 1 - 1 / theta of the trend."""

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the smoothing parameter and the drift, fitted to the seasonally adjusted series."""
        from statsmodels.tsa.forecasting.theta import ThetaModel

        if (seen := int(snapshot.observed.sum())) < LEAST_ROWS:
            raise TooFewRows(LEAST_ROWS, seen)
        adjustment = self.adjustment(snapshot)
        values = adjustment.removed(snapshot.target)
        standard = (values - values.mean()) / snapshot.target.std()
        with warnings.catch_warnings(action="ignore"):  # On a noiseless series, any alpha will do.
            alpha = ThetaModel(standard[snapshot.observed], deseasonalize=False).fit().params["alpha"]
        slope = np.polyfit(np.flatnonzero(snapshot.observed), values[snapshot.observed], 1)[0]
        drift = slope * (1 - 1 / self.theta)
        chosen = {"alpha": round(float(alpha), 4), "drift": f"{drift:.4g}"}
        return FittedTheta(adjustment, chosen, alpha, drift)


@dataclass(frozen=True)
class FittedTheta(FittedAdjusted):
    alpha: float
    drift: float

    def extrapolate(self, snapshot: Snapshot, origins: Origins, steps: int) -> Array:
        """Return the smoothed level at each origin plus the drift at each step, as in Hyndman and Billah (2003)."""
        from scipy.signal import lfilter

        values = self.adjustment.removed(snapshot.target)
        changes = lfilter([1], [1, self.alpha - 1], self.alpha * (values - values[0]) + self.drift)
        return values[0] + changes[origins, None] + self.drift * np.arange(steps)
