"""Averaging the quantiles of `auto`'s members."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import Prediction, range_of
from forecast_cli.core.forecaster import Details, merged
from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array, Snapshot
from forecast_cli.models.auto.members import Member, fit_members
from forecast_cli.models.calendar import explain
from forecast_cli.models.calendar.fitted import FittedCalendar
from forecast_cli.models.calendar.hours import FittedHours
from forecast_cli.models.calendar.projection import OfDemand, adding_up_to

TOLERANCE = 0.25
"""A member this far from the first, in widths of the first's 80% range, keeps 1/e of its weight."""


@dataclass(frozen=True, eq=False)
class Combination(OfDemand):
    """The first member is the hardest to mislead, so another counts for less as it strays from that one."""

    main: FittedCalendar | FittedHours
    members: list[Member]

    @classmethod
    def of(cls, snapshot: Snapshot, fold: int | None = None) -> Self:
        return cls(*fit_members(snapshot, fold))

    def demand(self, snapshot: Snapshot) -> Prediction:
        each, weights = self._weighed(snapshot)
        return mixed(each, weights)

    @lru_cache(maxsize=2)  # noqa: B019  A forecast, its pieces and its details ask in turn.
    def _weighed(self, snapshot: Snapshot) -> tuple[list[Prediction], Array]:
        """Each member's forecast, and its weight."""
        each = [member.fit.demand(snapshot) for member in self.members]
        weights = agreement(each)
        return each, weights / weights.sum()

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.main.in_sample(snapshot)

    def pieces(self, snapshot: Snapshot) -> dict[str, Array]:
        """The trees have no pieces, so what the known columns do is found by forecasting with their usual values."""
        is_own = np.array([not name.startswith(CALENDAR_PREFIX) for name in snapshot.known_names], bool)
        if not is_own.any():
            return self.main.pieces(snapshot)
        known, rows = snapshot.known.copy(), len(snapshot)
        known[rows:, is_own] = known[:rows, is_own][-snapshot.frequency.periods(YEAR) :].mean(axis=0)
        usual = replace(snapshot, known=known)
        demand = self.demand(usual).point
        found = adding_up_to(self.main.pieces(usual), demand)
        return found | {"known": found.get("known", 0) + self.demand(snapshot).point - demand}

    def details(self) -> Details:
        training = self.main.training
        each, weights = self._weighed(training)
        table = pd.DataFrame({"member": [member.name for member in self.members], "weight": weights})
        is_daily = training.frequency.days == 1
        said = (
            explain.latest_shock(training, self.in_sample(training), mixed(each, weights).point)
            if is_daily
            else {}
        )
        return merged({"weights": table}, self.main.details(), said)


def agreement(each: list[Prediction]) -> Array:
    """Of each with the first, from 1 down to 0."""
    lower, upper = range_of(np.asarray(each[0].quantiles), 80)
    gaps = np.abs([one.point - each[0].point for one in each]).sum(axis=1)
    return np.exp(-((gaps / (TOLERANCE * (upper - lower).sum() or 1)) ** 2))


def mixed(each: list[Prediction], weights: Array) -> Prediction:
    """Errors carry over as those of the first member that has a record."""
    return Prediction(
        np.tensordot(weights, [one.point for one in each], 1),
        np.tensordot(weights, np.array([one.quantiles for one in each]), 1),
        next(one.carry_over for one in each if one.carry_over is not None),
    )
