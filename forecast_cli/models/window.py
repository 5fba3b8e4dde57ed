"""The shared part of models that map one flat window of inputs to every step at once."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from forecast_cli.core.forecaster import Details, Fitted
from forecast_cli.core.panel import PanelSnapshot
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.base import Model
from forecast_cli.models.lags import Lags, Levels, Samples
from forecast_cli.models.scaling import Scaler, usual_sizes

Network = Callable[[Array], Array]


def default_lags(snapshot: Snapshot | PanelSnapshot) -> int:
    """Return the default number of lags for the frequency, or fewer if the series is short."""
    frequency = snapshot.frequency
    days = {Frequency.DAILY: 14, Frequency.WEEKLY: 91}.get(frequency)
    usual = frequency.periods(days) if days else max(frequency.season, 2)
    return max(1, min(usual, (len(snapshot) - snapshot.horizon) // 2))


class RelativeModel(Model):
    is_random = True

    relative: bool = True
    """Take the target and keywords relative to their recent means, so as to follow a trend."""

    def levels(self, snapshot: Snapshot, lags: int) -> Levels:
        """Return the rule that makes values relative to their recent means. Without `relative`, it changes nothing."""
        if not self.relative:
            return Levels()
        return Levels(
            max(lags, default_lags(snapshot)),
            usual_sizes([snapshot.actual, *snapshot.search.T]),
            snapshot.target.min() < 0,
        )


class OnLags(Model):
    lags: int | None = Field(None, ge=1, le=1000)
    """Past periods of the target. Default: 24 hours, 14 days, 13 weeks, 12 months or 4 quarters."""
    search_lags: int = Field(1, ge=1, le=1000)
    """Newest values of each keyword that has no chosen lead."""


class LaggedModel(OnLags, RelativeModel):
    history: bool = True
    """Whether the target's own past is an input. It always is when there is no keyword."""

    def layout(self, snapshot: Snapshot) -> Lags:
        """Return the layout of a sample: the lags of the target and the keywords, and the steps to forecast."""
        own_past = self.lags or default_lags(snapshot) if self.history or not snapshot.keywords else 0
        return Lags(own_past, self.search_lags, snapshot.horizon, self.levels(snapshot, own_past))


class WindowModel(LaggedModel):
    @abstractmethod
    def train(self, samples: Samples, rng: np.random.Generator) -> tuple[Network, Details]:
        """Return the trained network and its details, from samples that are scaled to [-1, 1]."""

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the fit that `train` makes on this model's lag matrix."""
        samples = self.layout(snapshot).samples(snapshot).min_max()
        return FittedWindow(samples.lags, *samples.scalers, *self.train(samples, rng))


@dataclass(frozen=True)
class FittedWindow(Fitted):
    lags: Lags
    inputs: Scaler
    targets: Scaler
    network: Network
    found: Details

    def _apply(self, rows: Array, level: Scaler) -> Array:
        """Return the forecasts in the target's units, from unscaled input rows and the level of each."""
        return level.unscale(self.targets.unscale(self.network(self.inputs.scale(rows))))

    def _one_step(self, samples: Samples) -> Array:
        """Return the forecast of the row after each sample's origin."""
        return self._apply(samples.inputs, self.lags.levels.of_target(samples.snapshot, samples.origins))[
            :, 0
        ]

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the network's forecast of every step, from the window that ends at the origin."""
        origin = np.array([snapshot.origin])
        return self._apply(self.lags.inputs(snapshot, origin), self.lags.levels.of_target(snapshot, origin))[
            0
        ]

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the network's one-step fit to each row that follows a training sample, and NaN elsewhere."""
        samples, fit = self.lags.samples(snapshot), np.full(len(snapshot), np.nan)
        fit[samples.origins + 1] = self._one_step(samples)
        return fit

    def details(self) -> Details:
        """Return the tables that training produced."""
        return self.found
