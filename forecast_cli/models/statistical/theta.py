"""The Theta method (Assimakopoulos and Nikolopoulos 2000), estimated by statsmodels."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Details, Fitted, settings
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.statistical.adjustment import Adjustment, SeasonallyAdjusted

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
        values = adjustment.at(np.arange(len(snapshot))).scale(snapshot.target)
        standard = (values - values.mean()) / snapshot.target.std()
        with warnings.catch_warnings(action="ignore"):  # On a noiseless series, any alpha will do.
            found = ThetaModel(standard[snapshot.observed], deseasonalize=False).fit().params
        slope = np.polyfit(np.flatnonzero(snapshot.observed), values[snapshot.observed], 1)[0]
        return FittedTheta(adjustment, float(found["alpha"]), float(slope) * (1 - 1 / self.theta))


@dataclass(frozen=True)
class FittedTheta(Fitted):
    adjustment: Adjustment
    alpha: float
    drift: float

    def _next(self, snapshot: Snapshot) -> Array:
        """Return the seasonally adjusted one-step forecast from each row, as in Hyndman and Billah (2003)."""
        from scipy.signal import lfilter

        values = self.adjustment.at(np.arange(len(snapshot))).scale(snapshot.target)
        return values[0] + lfilter([1], [1, self.alpha - 1], self.alpha * (values - values[0]) + self.drift)

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the smoothed level plus the drift at each step, with the season put back."""
        ahead = np.arange(snapshot.horizon)
        return self.adjustment.at(len(snapshot) + ahead).unscale(
            self._next(snapshot)[-1] + self.drift * ahead
        )

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.adjustment.at(np.arange(len(snapshot))).unscale(
            np.append(np.nan, self._next(snapshot)[:-1])
        )

    def details(self) -> Details:
        """Return the kind of seasonal adjustment, the smoothing parameter and the drift."""
        return settings(seasonal=self.adjustment.kind, alpha=round(self.alpha, 4), drift=f"{self.drift:.4g}")
