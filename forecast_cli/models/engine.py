"""The one engine of `auto` and `calendar`: demand from many origins in one pass, and then the last step."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import SCORES, Prediction, joined
from forecast_cli.core.forecaster import Details, FittedInOnePass, merged, notes
from forecast_cli.core.limits import Limits
from forecast_cli.core.names import LEVEL
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.assumptions import assumed_closures, latest_shock, unknown_season
from forecast_cli.models.base import is_constant
from forecast_cli.models.whole_days import has_whole_days

UNSEEN_SEASON = 0.35
"""The spread, in logs, of a season that a series has not seen."""


class DemandModel(ABC):
    """A fit that forecasts how many would come, before closures and capacity."""

    def lasts(self, rows: int) -> int:
        """Return for how many further rows a fit to this many serves. After those, it is fitted again."""
        return 0

    @abstractmethod
    def demand(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return the point and the quantiles from each origin, made from the rows through that one alone."""

    def pieces(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return named pieces that roughly add up to the demand from the snapshot's own origin."""
        return {}

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the one-step fit to each row, NaN where there is none."""
        return np.full(len(snapshot), np.nan)

    @abstractmethod
    def details(self) -> Details:
        """Return the fit's tables and notes."""


class Refinement(DemandModel):
    """A model that improves on a base model's forecast. The base explains it, and says when to fit again."""

    base: DemandModel

    def lasts(self, rows: int) -> int:
        """Return for how many further rows a fit serves before it is renewed, as the base model says."""
        return self.base.lasts(rows)

    def pieces(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return the base model's named pieces of the forecast, such as the level and the holidays."""
        return self.base.pieces(snapshot)

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the base model's one-step fit to each row."""
        return self.base.in_sample(snapshot)


class LastSeasonAgain(DemandModel):
    """For a series that has too little to learn from yet: the zeros before an opening, or its first few hours."""

    def demand(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return the last season repeated from each origin, with normal quantiles scaled by the range so far."""
        each = []
        for past in (snapshot.target[: origin + 1] for origin in origins):
            point = np.resize(
                past[-snapshot.season if len(past) >= snapshot.season else -1 :], snapshot.horizon
            )
            each.append(Prediction(point, point + SCORES[:, None] * np.ptp(past) / 4))
        return joined(each)

    def details(self) -> Details:
        """Return a note that there was too little to learn from."""
        return notes(
            notice(
                "too_little_to_learn",
                "The training rows are constant, or under three whole days. Until there are more, it repeats them.",
            )
        )


@dataclass(frozen=True, eq=False)
class Engine(FittedInOnePass):
    learn: Callable[[Snapshot], DemandModel]
    training: Snapshot
    model: DemandModel

    @classmethod
    def of(cls, learn: Callable[[Snapshot], DemandModel], snapshot: Snapshot) -> "Engine":
        """Return the engine with the model that `learn` fits, once the snapshot has enough to learn from."""
        is_ready = not is_constant(snapshot) and has_whole_days(snapshot)
        return cls(learn, snapshot, learn(snapshot) if is_ready else LastSeasonAgain())

    def _serving(self, snapshot: Snapshot, origin: int) -> "Engine":
        """Return the fit that serves this origin. A fit is renewed on a schedule that rests on its date alone."""
        fitted_at = self.training.origin
        while origin > fitted_at + (lasts := self.model.lasts(fitted_at + 1)):
            fitted_at = fitted_at + lasts + 1 if lasts else origin
        return (
            self if fitted_at == self.training.origin else Engine.of(self.learn, snapshot.rewind(fitted_at))
        )

    def from_origins(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return each origin's forecast within closures and capacity. The model is refitted when it falls due."""
        engine, parts = self, []
        while len(origins):
            engine = engine._serving(snapshot, origins[0])
            is_served = origins <= engine.training.origin + engine.model.lasts(len(engine.training))
            own, origins = origins[is_served], origins[~is_served]
            limits, demand = engine._demand(snapshot.rewind(own[-1]), own)
            parts.append(limits.applied(_for_unseen_season(demand, snapshot, own)))
        return joined(parts, np.concatenate)

    def _demand(self, snapshot: Snapshot, origins: np.ndarray) -> tuple[Limits, Prediction]:
        """Return the limits at these origins, and the demand before them."""
        if snapshot is self.training and len(origins) == 1:
            return self._at_training
        return Limits(snapshot, origins, len(self.training)), self.model.demand(snapshot, origins)

    @cached_property
    def _at_training(self) -> tuple[Limits, Prediction]:
        """Return the limits and the demand at the training origin.

        A prediction's forecast, pieces and assumptions all rest on them.
        """
        limits = Limits.at_end(self.training)
        return limits, self.model.demand(self.training, limits.origins)

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the model's one-step fit to each row, NaN where there is none."""
        return self.model.in_sample(snapshot)

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return the model's pieces scaled to its demand, and what capacity and closures take away."""
        engine = self._serving(snapshot, snapshot.origin)
        if not (pieces := engine.model.pieces(snapshot)):
            return {}
        limits, demand = engine._demand(snapshot, np.array([snapshot.origin]))
        within = np.minimum(demand.point, limits.capacity)
        taken = {"capacity": within - demand.point, "closed": limits.counted(demand.point) - within}
        return adding_up_to(pieces, demand.point[0]) | {
            name: each[0] for name, each in taken.items() if each.any()
        }

    def details(self) -> Details:
        """Return the model's details, and what the forecast assumes of closures, the season and recent shocks."""
        (limits, demand), snapshot = self._at_training, self.training
        said = [assumed_closures(limits), unknown_season(snapshot)]
        if snapshot.frequency.days == 1:
            said.append(latest_shock(snapshot, limits.when_open, self.in_sample(snapshot), demand.point[0]))
        return merged(self.model.details(), *said)


def _for_unseen_season(demand: Prediction, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
    """Return the demand with wider ranges in a first year of days or hours, and the wider the further ahead."""
    spread = UNSEEN_SEASON * snapshot.frequency.unseen_season(origins[:, None, None] + 1, snapshot.horizon)
    quantiles = np.asarray(demand.quantiles)
    return replace(demand, quantiles=quantiles * np.exp(spread * SCORES[:, None] * np.sign(quantiles)))


def least_demand(counts: Array, origins: np.ndarray) -> Array:
    """Return, as a column, the least that may be forecast: a place that was never near zero will not reach it."""
    lowest = np.fmin.accumulate(counts)[origins, None]
    return np.where(lowest > 0, lowest / 2, -np.inf)


def weights_table(weights: dict[str, float]) -> Details:
    """Return the table of each member's share of the forecast."""
    return {"weights": pd.DataFrame({"member": list(weights), "weight": list(weights.values())})}


def adding_up_to(pieces: dict[str, Array], demand: Array) -> dict[str, Array]:
    """Return the pieces, scaled to add up to the demand. What scaling cannot close is put down to the level."""
    total = np.sum(list(pieces.values()), axis=0)
    factor = np.divide(demand, total, out=np.ones(len(total)), where=(total > 0) & (demand > 0)).clip(0.5, 2)
    scaled = {name: values * factor for name, values in pieces.items()}
    return scaled | {LEVEL: scaled[LEVEL] + demand - total * factor}
