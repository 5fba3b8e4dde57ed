"""A model whose options are chosen on the last of its training rows."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.errors import ForecastError, TooFewRows
from forecast_cli.core.forecaster import Details, Fitted, Forecaster, merged, settings
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.text import _
from forecast_cli.core.validation import error_at, spacing
from forecast_cli.models.base import is_constant

VALIDATION_SHARE = 0.15
MAX_ORIGINS = 60


@dataclass(frozen=True)
class Tuned:
    candidates: Mapping[str, Forecaster]

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        held_out = max(round(len(snapshot) * VALIDATION_SHARE), snapshot.horizon)
        if len(snapshot) < held_out + 3:
            raise TooFewRows(held_out + 3, len(snapshot), _("`tune:` holds rows out for validation"))
        cut = snapshot.origin - held_out
        if is_constant(snapshot.rewind(cut)):
            first, candidate = next(iter(self.candidates.items()))
            return FittedTuned(candidate.fit(snapshot, rng), {first: np.nan})  # Nothing can tell them apart.
        origins = range(cut, len(snapshot) - snapshot.horizon)
        origins = origins[:: spacing(len(origins), MAX_ORIGINS)]

        errors, refusal = {}, None
        for label, candidate in self.candidates.items():
            try:
                # Every candidate starts from the same draws, so that luck decides less.
                errors[label] = error_at(
                    candidate.fit(snapshot.rewind(cut), copy.deepcopy(rng)), snapshot, origins
                )
            except ForecastError as error:
                refusal = error
        if not errors and isinstance(refusal, TooFewRows):
            raise TooFewRows(
                refusal.args[0] + held_out, len(snapshot), _("`tune:` holds rows out for validation")
            )
        if not errors and refusal:
            raise refusal
        return FittedTuned(self.candidates[min(errors, key=errors.__getitem__)].fit(snapshot, rng), errors)


@dataclass(frozen=True)
class FittedTuned(Fitted):
    model: Fitted
    errors: dict[str, float]

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.model.predict(snapshot)

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        return self.model.predict_many(snapshots)

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        return self.model.distributions(snapshots)

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        return self.model.explanation(snapshot)

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.model.in_sample(snapshot)

    def details(self) -> Details:
        best = min(self.errors, key=self.errors.__getitem__)
        table = pd.DataFrame({"setting": list(self.errors), "error": list(self.errors.values())})
        tuning = {"tuning": table.assign(chosen=table["setting"] == best)}
        return merged(self.model.details() | tuning, settings(tuned=best))
