"""The two baselines that learn nothing."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.panel import FittedPanel, PanelShape, PanelSnapshot
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.stretches import stretch_lengths
from forecast_cli.core.text import _
from forecast_cli.models.base import LastValue, Model, is_constant


class Naive(Model):
    """The last value."""

    takes_inputs = False
    type: Literal["naive"] = "naive"

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return a fit that repeats the last value."""
        return LastValue()

    def panel_steps(self, shape: PanelShape) -> int:
        return shape.horizon

    def fit_panel(self, panel: PanelSnapshot, rng: np.random.Generator) -> FittedPanel:
        """Return a fit that repeats each series' last value."""
        return LastSeasons(1)


class SeasonalNaive(Model):
    """The value one season earlier."""

    takes_inputs = False
    type: Literal["seasonal_naive"] = "seasonal_naive"
    season: PositiveInt | None = None
    """Periods in a season. Default: 24 hours, 7 days, 52 weeks, 12 months or 4 quarters."""

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return a fit that repeats the last season. It needs one whole season, unless the target is constant."""
        season = self.season or snapshot.season
        if len(snapshot) < season:
            if is_constant(snapshot):
                return super().fit(snapshot, rng)
            raise TooFewRows(season, len(snapshot), _("it repeats one whole season"))
        return LastSeason(season)

    def panel_steps(self, shape: PanelShape) -> int:
        """Return the whole horizon if the series has a whole season of rows, and else 0."""
        return shape.horizon if shape.rows >= (self.season or shape.frequency.season) else 0

    def fit_panel(self, panel: PanelSnapshot, rng: np.random.Generator) -> FittedPanel:
        """Return a fit that repeats each series' last season."""
        return LastSeasons(self.season or panel.frequency.season)


@dataclass(frozen=True)
class LastSeason(Fitted):
    season: int

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the last season, repeated through the horizon."""
        return np.resize(snapshot.target[-self.season :], snapshot.horizon)

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the value one season before each row, or NaN where that is before the start or in a long gap."""
        earlier = np.where(snapshot.usable, snapshot.target, np.nan)[: -self.season]
        return np.concatenate([np.full(self.season, np.nan), earlier])


@dataclass(frozen=True)
class LastSeasons(FittedPanel):
    """`LastSeason` for every series at once."""

    season: int

    def predict(self, panel: PanelSnapshot) -> Prediction:
        """Return each series' last season, repeated through the horizon."""
        return Prediction(panel.target[np.arange(panel.horizon) % self.season - self.season].T)

    def in_sample(self, panel: PanelSnapshot) -> Array:
        """Return each series' value one season before each row, or NaN where there is no usable one."""
        fit = np.full(panel.actual.shape, np.nan)
        for own, actual, target, start in zip(
            fit.T, panel.actual.T, panel.target.T, panel.starts, strict=True
        ):
            usable = stretch_lengths(np.isnan(actual[start:])) <= panel.frequency.short_gap
            own[start + self.season :] = np.where(usable, target[start:], np.nan)[: -self.season]
        return fit
