"""The two baselines that learn nothing."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.text import _
from forecast_cli.models.base import LastValue, Model, is_constant


class Naive(Model):
    """The last value."""

    takes_inputs = False
    type: Literal["naive"] = "naive"

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        return LastValue()


class SeasonalNaive(Model):
    """The value one season earlier."""

    takes_inputs = False
    type: Literal["seasonal_naive"] = "seasonal_naive"
    season: PositiveInt | None = None
    """Periods in a season. Default: 24 hours, 7 days, 52 weeks, 12 months or 4 quarters."""

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        season = self.season or snapshot.season
        if len(snapshot) < season:
            if is_constant(snapshot):
                return super().fit(snapshot, rng)
            raise TooFewRows(season, len(snapshot), _("it repeats one whole season"))
        return LastSeason(season)


@dataclass(frozen=True)
class LastSeason(Fitted):
    season: int

    def predict(self, snapshot: Snapshot) -> Forecast:
        return np.resize(snapshot.target[-self.season :], snapshot.horizon)

    def in_sample(self, snapshot: Snapshot) -> Array:
        earlier = np.where(snapshot.usable, snapshot.target, np.nan)[: -self.season]
        return np.concatenate([np.full(self.season, np.nan), earlier])
