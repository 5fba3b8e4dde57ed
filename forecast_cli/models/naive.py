"""The two baselines that learn nothing."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Fitted, FittedInOnePass
from forecast_cli.core.snapshot import Array, Snapshot, is_constant
from forecast_cli.core.text import _
from forecast_cli.models.base import Model, earlier_values


class Naive(Model):
    """The last value."""

    takes_inputs = False
    is_one_pass = True
    type: Literal["naive"] = "naive"

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return a fit that repeats the last value."""
        return LastSeason(1)


class SeasonalNaive(Model):
    """The value one season earlier."""

    takes_inputs = False
    is_one_pass = True
    type: Literal["seasonal_naive"] = "seasonal_naive"
    season: PositiveInt | None = None
    """Periods in a season. Default: 24 hours, 7 days, 52 weeks, 12 months or 4 quarters."""

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return a fit that repeats the last season. It needs one whole season, unless the target is constant."""
        season = self.season or snapshot.season
        if len(snapshot) >= season:
            return LastSeason(season)
        if is_constant(snapshot):
            return super().fit(snapshot, rng)
        raise TooFewRows(season, len(snapshot), _("it repeats one whole season"))


@dataclass(frozen=True)
class LastSeason(FittedInOnePass):
    season: int

    def from_origins(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return the last season before each origin, repeated through the horizon."""
        back = self.season - 1 - np.arange(snapshot.horizon) % self.season
        return Prediction(snapshot.target[origins[:, None] - back])

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return each row's one-step fit, which is the value a season before it."""
        return earlier_values(snapshot, self.season)
