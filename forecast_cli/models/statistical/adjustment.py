"""Classical seasonal adjustment, for the methods that have no season of their own."""

from dataclasses import dataclass

import numpy as np

from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.lags import Origins
from forecast_cli.models.statistical.diagnostics import seasonal_pattern


@dataclass(frozen=True)
class Adjustment:
    pattern: Array
    """A value for each point of the season, from row 0."""
    multiplies: bool

    @classmethod
    def of(cls, snapshot: Snapshot, season: int) -> "Adjustment":
        """Return the seasonal adjustment by classical decomposition, which multiplies if the target is positive.

        It changes nothing unless the autocorrelation at one season is significant at 10%.
        """
        from statsmodels.tsa.stattools import acf

        values = snapshot.target
        if season > 1 and len(values) >= 2 * season:
            low, high = acf(values, nlags=season, alpha=0.1, result_object=True).confint[-1]
            multiplies = bool(values.min() > 0)
            pattern = seasonal_pattern(np.where(snapshot.usable, values, np.nan), season, multiplies)
            if low * high > 0 and np.isfinite(pattern).all():
                return cls(pattern, multiplies)
        return cls(np.zeros(1), False)

    @property
    def kind(self) -> str:
        """Return `none`, `multiplicative` or `additive`."""
        return "none" if len(self.pattern) == 1 else "multiplicative" if self.multiplies else "additive"

    def remove(self, values: Array, rows: Origins) -> Array:
        """Return the values of these rows, seasonally adjusted."""
        pattern = self.pattern[rows % len(self.pattern)]
        return values / pattern if self.multiplies else values - pattern

    def restore(self, values: Array, rows: Origins) -> Array:
        """Return seasonally adjusted values of these rows, with the season put back."""
        pattern = self.pattern[rows % len(self.pattern)]
        return values * pattern if self.multiplies else values + pattern
