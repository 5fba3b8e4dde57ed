"""A model that also gives what it would have forecast at earlier origins, and so knows its own errors."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forecast_cli.core.bounds import floor
from forecast_cli.core.distribution import Prediction, or_zero
from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.names import LEVEL
from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.validation import following, spacing
from forecast_cli.models.calendar.screening import screened
from forecast_cli.scoring import paths, ranges

MOST_ORIGINS, MOST_ERRORS = 150, 2100
UNSEEN_SEASON = 0.12
WIDEST = 4
"""Times the series' record or its forecast. A jump from zero would otherwise allow anything."""


@dataclass(frozen=True)
class Projection:
    """Demand, before closures and capacity, with a row for each origin. NaN where there is none."""

    demand: Array
    spread: Array
    """The standard deviation that the model itself expects."""


def record_origins(snapshot: Snapshot) -> np.ndarray:
    """The last is the snapshot's own. The others stay where they are as the data grows."""
    frequency = snapshot.frequency
    span = frequency.periods(182) if frequency.within_day else 2 * frequency.memory
    most = (
        MOST_ORIGINS
        if frequency.within_day
        else int(np.clip(MOST_ERRORS // snapshot.horizon, 60, MOST_ORIGINS))
    )
    apart = spacing(span, most, frequency.cycle)
    origins = np.arange(0, snapshot.origin, apart)
    return np.append(origins[origins >= snapshot.origin - span], snapshot.origin)


def outcomes(snapshot: Snapshot, origins: np.ndarray) -> Array:
    """(origin, step): what followed, where that says how a model does today. Else NaN."""
    screening = screened(snapshot)
    # A collapse that is over says nothing of today's errors.
    over = screening.disrupted & (
        np.arange(len(snapshot)) < np.flatnonzero(~screening.disrupted).max(initial=0)
    )
    values = following(np.where(screening.capped | over, np.nan, screening.values), origins, snapshot.horizon)
    values[over[origins]] = np.nan
    return values


class OfDemand(Fitted):
    """It forecasts how many would come. Closures and capacity are applied after."""

    @abstractmethod
    def demand(self, snapshot: Snapshot) -> Prediction: ...

    def pieces(self, snapshot: Snapshot) -> dict[str, Array]:
        """Of demand."""
        return {}

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        return as_counted(self.pieces(snapshot), self.demand(snapshot).point, snapshot)

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.distributions([snapshot])[0].point

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        return [finished(self.demand(snapshot), snapshot) for snapshot in snapshots]


class Projecting(OfDemand):
    @abstractmethod
    def projection(self, snapshot: Snapshot, origins: np.ndarray | None = None) -> Projection:
        """From `origins`, the last of which is the snapshot's; by default, `record_origins`."""

    def demand(self, snapshot: Snapshot) -> Prediction:
        return distribution(self.projection(snapshot), snapshot)


def counted(demand: Array, snapshot: Snapshot) -> Array:
    """What would be counted of this demand, given the capacity and the closures."""
    screening = screened(snapshot)
    return screening.closures.applied(np.minimum(demand, screening.capacity))


def distribution(projection: Projection, snapshot: Snapshot) -> Prediction:
    """Of demand."""
    origins = record_origins(snapshot)
    rows = origins[:, None] + np.arange(1, snapshot.horizon + 1)
    holiday = snapshot.calendar.get("holiday_break", np.zeros(len(snapshot.dates)))[rows] > 0
    history = ranges.ErrorHistory(
        origins, projection.demand, outcomes(snapshot, origins), holiday & snapshot.frequency.by_day
    )
    # Under a year of rows, the errors so far know nothing of the season to come.
    is_young = (len(snapshot) - screened(snapshot).set_aside.sum()) * snapshot.frequency.days < YEAR
    quantiles = ranges.corrected(history, projection.spread, snapshot.frequency.memory)
    quantiles += UNSEEN_SEASON * is_young * (quantiles - projection.demand[-1])
    carry_over = paths.carry_over((history.actual - history.forecast) / projection.spread)
    return Prediction(projection.demand[-1], quantiles, carry_over)


def _wider_where_never_seen(quantiles: Array, point: Array, snapshot: Snapshot) -> Array:
    """A month that no year has recorded may differ from its neighbours as much as the others do among themselves."""
    rows, season = len(snapshot), snapshot.season
    if snapshot.frequency.by_day or not 1 < season <= min(12, rows):
        return quantiles
    seen = np.flatnonzero(snapshot.observed)
    never_seen = ~np.isin(np.arange(rows, rows + snapshot.horizon) % season, seen % season)
    doubt, spread = never_seen * snapshot.target[seen[-season:]].std(), quantiles.std(axis=0)
    wider = np.hypot(1, np.divide(doubt, spread, out=np.zeros(len(point)), where=spread > 0))
    return quantiles + (wider - 1) * (quantiles - point)


def finished(demand: Prediction, snapshot: Snapshot) -> Prediction:
    """Within the capacity and the closures. One with no known end may end at any step."""
    screening = screened(snapshot)
    assert demand.quantiles is not None
    closures, lasted = screening.closures, screening.closures.open_ended
    chance = np.maximum(closures.chance, lasted / (lasted + np.arange(snapshot.horizon) + 0.5))
    quantiles = _wider_where_never_seen(demand.quantiles, demand.point, snapshot)
    reach = WIDEST * np.maximum(np.abs(snapshot.target).max(), np.abs(demand.point))
    quantiles = quantiles.clip(-reach, reach).clip(floor(snapshot), screening.capacity)
    quantiles = closures.as_listed(or_zero(quantiles, chance) if chance.any() else quantiles)
    return Prediction(counted(demand.point, snapshot), quantiles, demand.carry_over)


def adding_up_to(pieces: dict[str, Array], demand: Array) -> dict[str, Array]:
    """Pieces of one member's forecast, scaled to the combination's."""
    told = np.sum(list(pieces.values()), axis=0)
    factor = np.divide(demand, told, out=np.ones(len(told)), where=(told > 0) & (demand > 0)).clip(0.5, 2)
    found = {name: values * factor for name, values in pieces.items()}
    return found | {LEVEL: found[LEVEL] + demand - told * factor}


def as_counted(pieces: dict[str, Array], demand: Array, snapshot: Snapshot) -> dict[str, Array]:
    """With what the capacity and the closures take away."""
    within = np.minimum(demand, screened(snapshot).capacity)
    limits = {"capacity": within - demand, "closed": counted(demand, snapshot) - within}
    return adding_up_to(pieces, demand) | {name: values for name, values in limits.items() if values.any()}
