"""Weighing `auto`'s members, and forecasting with them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.forecaster import Details, merged
from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.auto.members import Member, fit_members
from forecast_cli.models.calendar.fitted import FittedCalendar
from forecast_cli.models.calendar.hours import FittedHours
from forecast_cli.models.calendar.projection import Projecting, Projection, outcomes, record_origins

SHARPNESS = 2
"""A weight is its prior over this power of the member's error, given a long record..."""
HALF_TRUST = 4
"""...and over half that power when the record holds this many horizons that do not overlap."""
NEGLIGIBLE = 0.01


@dataclass(frozen=True)
class Combination(Projecting):
    """Each member's filter has already forecast from every earlier origin, so weighing them costs no fit."""

    main: FittedCalendar | FittedHours
    members: dict[str, Member]

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        return cls(*fit_members(snapshot))

    def projection(self, snapshot: Snapshot, origins: np.ndarray | None = None) -> Projection:
        projections, weights, _errors = self._weighed(snapshot)
        # At the earliest origins, only the members with the longest history have a forecast.
        shares = weights[:, None] * np.array([np.isfinite(each.demand) for each in projections.values()])
        shares /= np.where(shares.any(axis=0), shares.sum(axis=0), np.nan)
        demands, spreads = (
            np.nan_to_num([getattr(each, name) for each in projections.values()])
            for name in ("demand", "spread")
        )
        demand = (shares * demands).sum(axis=0)
        return Projection(
            demand,
            np.sqrt((shares * spreads).sum(axis=0) ** 2 + (shares * (demands - demand) ** 2).sum(axis=0)),
        )

    def _weighed(self, snapshot: Snapshot) -> tuple[dict[str, Projection], Array, Array]:
        """Of the members that take part: their projections, their weight at each step, and their recent MAE."""
        priors = {
            name: member.prior(snapshot) * np.ones(snapshot.horizon) for name, member in self.members.items()
        }
        projections = {
            name: self.members[name].fit.projection(snapshot)
            for name, prior in priors.items()
            if prior.max() > NEGLIGIBLE
        }
        weights, origins = np.array([priors[name] for name in projections]), record_origins(snapshot)
        misses = np.abs(outcomes(snapshot, origins) - [each.demand for each in projections.values()])
        age = (
            snapshot.origin - origins[:, None] - np.arange(1, snapshot.horizon + 1)
        ) * snapshot.frequency.days
        recency = 0.5 ** (np.maximum(age, 0) / YEAR) * np.isfinite(misses).all(axis=0)
        errors = (np.nan_to_num(misses) * recency).sum(axis=(1, 2)) / (recency.sum() or np.nan)
        if errors.max() > 0:
            horizons = recency.sum() / snapshot.horizon**2 * min(origins[1] - origins[0], snapshot.horizon)
            weights /= np.maximum(errors / errors.max(), 1e-3)[:, None] ** (
                SHARPNESS * horizons / (horizons + HALF_TRUST)
            )
        return projections, weights / weights.sum(axis=0), errors

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.main.in_sample(snapshot)

    def pieces(self, snapshot: Snapshot) -> dict[str, Array]:
        return self.main.pieces(snapshot)

    def details(self) -> Details:
        projections, weights, errors = self._weighed(self.main.training)
        table = pd.DataFrame({"member": list(projections), "error": errors, "weight": weights.mean(axis=1)})
        return merged({"weights": table}, self.main.details())
