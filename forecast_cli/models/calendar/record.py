"""Ranges from a model's own record: what it would have forecast from earlier origins, and what then came."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from forecast_cli.core import bounds, shocks
from forecast_cli.core.closures import Closures
from forecast_cli.core.distribution import Prediction, joined
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.validation import following, spacing
from forecast_cli.models.engine import DemandModel
from forecast_cli.scoring import ranges

MOST_ORIGINS, MOST_ERRORS = 150, 2100


@dataclass(frozen=True)
class Projection:
    """Demand, before closures and capacity, as (origin, step). NaN where there is none."""

    demand: Array
    spread: Array
    """The standard deviation that the model itself expects."""
    least_share: Array
    """Of the demand, under which no correction may take it."""


class FromRecord(DemandModel):
    """A model that says what spread it expects. Its errors from earlier origins correct that."""

    @abstractmethod
    def projection(self, snapshot: Snapshot, origins: np.ndarray) -> Projection:
        """Return the forecasts from these origins, of which the last is the snapshot's own."""

    def demand(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return the forecast from each origin, with quantiles calibrated on the errors made before that origin."""
        return joined([self._distribution(snapshot.rewind(origin)) for origin in origins])

    def _distribution(self, snapshot: Snapshot) -> Prediction:
        """Return the forecast from the snapshot's own origin, with quantiles calibrated on a hindcast's errors."""
        origins = record_origins(snapshot)
        projection, breaks = self.projection(snapshot, origins), snapshot.calendar.get("break_day")
        rows = snapshot.rows_after(origins)
        is_holiday = rows < 0 if breaks is None else breaks[rows] > 0
        history = ranges.ErrorHistory(origins, projection.demand, outcomes(snapshot, origins), is_holiday)
        quantiles = ranges.corrected(history, projection.spread, snapshot.frequency.memory)
        return Prediction(projection.demand[-1], quantiles)


def record_origins(snapshot: Snapshot) -> np.ndarray:
    """Return the origins of the record. The last is the snapshot's own, and the others stay put as the data grows."""
    frequency = snapshot.frequency
    span = frequency.periods(182) if frequency.within_day else 2 * frequency.memory
    most = (
        MOST_ORIGINS if frequency.within_day else np.clip(MOST_ERRORS // snapshot.horizon, 60, MOST_ORIGINS)
    )
    origins = np.arange(0, snapshot.origin, spacing(span, most, frequency.cycle))
    return np.append(origins[origins >= snapshot.origin - span], snapshot.origin)


def outcomes(snapshot: Snapshot, origins: np.ndarray) -> Array:
    """Return (origin, step): what followed, or NaN where that says nothing of how a model does today."""
    disrupted = shocks.disrupted(snapshot.actual, snapshot.frequency)
    is_over = disrupted & (np.arange(len(snapshot)) < np.flatnonzero(~disrupted).max(initial=0))
    telling = np.where(
        bounds.at_capacity(snapshot.actual) | is_over, np.nan, Closures.at_end(snapshot).when_open
    )
    return np.where(is_over[origins, None], np.nan, following(telling, origins, snapshot.horizon))
