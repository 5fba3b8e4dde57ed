"""Weighing `auto`'s members, and forecasting with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.bounds import bounded
from forecast_cli.core.forecaster import Details, Fitted, merged
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.validation import error_at, spacing
from forecast_cli.models import lags
from forecast_cli.models.auto.members import MAIN, Member, fit_members

LEAST_ROWS = 12
"""That the members are fitted on to make their record."""
SHARPNESS = 3
"""A weight is its prior over this power of the member's error, given a long record..."""
HALF_TRUST = 4
"""...and over half that power when the record holds this many horizons that do not overlap."""


@dataclass(frozen=True)
class Combination(Fitted):
    members: dict[str, Member]
    errors: Array
    """Each member's MAE on rows that it had not been fitted to; NaN without a record."""
    weights: Array

    @classmethod
    def of(cls, snapshot: Snapshot, pretrained: bool, rng: np.random.Generator) -> Self:
        members = fit_members(snapshot, pretrained, rng)
        record, count = _record(snapshot, pretrained, rng) if len(members) > 1 else ({}, 0)
        errors = np.array([record.get(name, np.nan) for name in members])
        weights = np.array([member.prior for member in members.values()], dtype=float)
        if record and (worst := np.nanmax(errors)) > 0:
            # A member that was too short of rows to have a record counts as the worst.
            relative = np.maximum(np.nan_to_num(errors / worst, nan=1.0), 1e-3)
            weights /= relative ** (SHARPNESS * count / (count + HALF_TRUST))
        return cls(members, errors, weights / weights.sum())

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.predict_many([snapshot])[0]

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        each = [np.array(Bounded(member.fit).predict_many(snapshots)) for member in self.members.values()]
        return list(
            np.sum([weight * forecasts for weight, forecasts in zip(self.weights, each, strict=True)], axis=0)
        )

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.members[MAIN].fit.in_sample(snapshot)  # Trees would only recite their training rows.

    def details(self) -> Details:
        table = pd.DataFrame({"member": list(self.members), "error": self.errors, "weight": self.weights})
        told = [self.members[name].fit.details() for name in (MAIN, "chronos") if name in self.members]
        return merged({"weights": table}, *told)


@dataclass(frozen=True)
class Bounded(Fitted):
    """No member may pass the capacity, or open on a closed day."""

    fit: Fitted

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.predict_many([snapshot])[0]

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        return list(map(bounded, self.fit.predict_many(snapshots), snapshots))


def _record(snapshot: Snapshot, pretrained: bool, rng: np.random.Generator) -> tuple[dict[str, float], float]:
    """A short backtest at the end of the training rows: each member's MAE, and how many horizons that covers."""
    horizon = snapshot.horizon
    span = min(
        max(snapshot.frequency.memory // 2, 2 * snapshot.season, horizon + snapshot.season),
        len(snapshot) // 3,
    )
    apart = spacing(span, 30 if horizon < 3 else 14, snapshot.season)
    origins = np.arange(snapshot.origin - span, snapshot.origin, apart)
    actual = lags.targets(snapshot, origins, horizon)
    scored = ~np.isnan(actual)
    if not scored.any():
        return {}, 0
    before = snapshot.target[: origins[0] + 1][snapshot.observed[: origins[0] + 1]]
    if len(before) < LEAST_ROWS or np.ptp(before) == 0:
        return {}, 0
    members = fit_members(snapshot.rewind(int(origins[0])), pretrained, rng)
    errors = {name: error_at(Bounded(member.fit), snapshot, origins) for name, member in members.items()}
    return errors, scored.sum() / max(horizon, horizon**2 / apart)
