"""Classical seasonal adjustment, for the methods that have no season of their own."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from forecast_cli.core.forecaster import Details, Fitted, settings
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.base import Model
from forecast_cli.models.lags import Origins
from forecast_cli.models.scaling import Scaler
from forecast_cli.models.statistical.diagnostics import moving_level


@dataclass(frozen=True)
class Adjustment:
    pattern: Array
    """A value for each point of the season, from row 0."""
    multiplies: bool

    @classmethod
    def of(cls, values: Array, season: int, multiplies: bool) -> "Adjustment":
        """Return the seasonal indices of a classical decomposition. The values may hold NaN."""
        remove = np.divide if multiplies else np.subtract
        around = remove(values, moving_level(values, season))
        pattern = np.array([np.nanmean(around[phase::season]) for phase in range(season)])
        return cls(remove(pattern, pattern.mean()), multiplies)

    def at(self, rows: Origins) -> Scaler:
        """Return the scaler that takes the season out of these rows, and puts it back."""
        pattern = self.pattern[rows % len(self.pattern)]
        return Scaler(spread=pattern) if self.multiplies else Scaler(pattern)

    def removed(self, values: Array) -> Array:
        """Return a series that starts at row 0, without its season."""
        return self.at(np.arange(len(values))).scale(values)


class SeasonallyAdjusted(Model):
    takes_inputs = False

    season: int | None = Field(None, ge=1, le=10_080)
    """Periods in a season; 1 turns it off. Default: 24 hours, 7 days, 52 weeks, 12 months or 4 quarters."""

    def adjustment(self, snapshot: Snapshot) -> Adjustment:
        """Return the seasonal adjustment by classical decomposition, which multiplies if the target is positive.

        It changes nothing unless the autocorrelation at one season is significant at 10%.
        """
        from statsmodels.tsa.stattools import acf

        values, season = snapshot.target, self.season or snapshot.season
        if len(values) >= 2 * season > 2:
            low, high = acf(values, nlags=season, alpha=0.1, result_object=True).confint[-1]
            found = Adjustment.of(np.where(snapshot.usable, values, np.nan), season, values.min() > 0)
            if low * high > 0 and np.isfinite(found.pattern).all():
                return found
        return Adjustment(np.zeros(1), False)


@dataclass(frozen=True)
class FittedAdjusted(Fitted):
    adjustment: Adjustment
    chosen: dict[str, object]
    """The settings that it reports."""

    @abstractmethod
    def extrapolate(self, snapshot: Snapshot, origins: Origins, steps: int) -> Array:
        """Return the forecasts from these origins as (origin, step), without their season."""

    def _from(self, snapshot: Snapshot, origins: Origins, steps: int) -> Array:
        """Return the forecasts from these origins as (origin, step), with the season put back."""
        season = self.adjustment.at(origins[:, None] + np.arange(1, steps + 1))
        return season.unscale(self.extrapolate(snapshot, origins, steps))

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the forecast of each step, with the season put back."""
        return self._from(snapshot, np.array([snapshot.origin]), snapshot.horizon)[0]

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the one-step fit to each row but the first, with the season put back."""
        return np.append(np.nan, self._from(snapshot, np.arange(snapshot.origin), 1))

    def details(self) -> Details:
        """Return the kind of seasonal adjustment, and what the method chose."""
        kind = "multiplicative" if self.adjustment.multiplies else "additive"
        return settings(seasonal=kind if len(self.adjustment.pattern) > 1 else "none", **self.chosen)
