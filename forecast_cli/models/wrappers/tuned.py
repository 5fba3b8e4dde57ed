"""A model whose options are chosen on the last of its training rows."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.errors import ForecastError, TooFewRows
from forecast_cli.core.forecaster import Details, Fitted, Forecaster, merged, settings
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.text import _
from forecast_cli.core.validation import error_at, spacing
from forecast_cli.models.base import Model, is_constant, label_of
from forecast_cli.models.optimisers import RandomSearch

VALIDATION_SHARE = 0.15
MAX_ORIGINS = 60

Judge = Callable[[Forecaster, Snapshot, np.random.Generator], float]
"""The error by which a forecaster is chosen."""


def validation_error(forecaster: Forecaster, snapshot: Snapshot, rng: np.random.Generator) -> float:
    """Return the MAE on the last training rows, of a fit to the rows before them, or NaN if those are constant."""
    held_out = max(round(len(snapshot) * VALIDATION_SHARE), snapshot.horizon)
    advice = _("the last rows are held out for validation")
    if len(snapshot) < held_out + 3:
        raise TooFewRows(held_out + 3, len(snapshot), advice)
    earlier = snapshot.rewind(snapshot.origin - held_out)
    if is_constant(earlier):
        return math.nan
    try:
        # Every rival starts from the same draws, so that luck decides less.
        fitted = forecaster.fit(earlier, copy.deepcopy(rng))
    except TooFewRows as error:
        raise TooFewRows(error.args[0] + held_out, len(snapshot), advice) from error
    origins = range(earlier.origin, len(snapshot) - snapshot.horizon)
    return error_at(fitted, snapshot, origins[:: spacing(len(origins), MAX_ORIGINS)])


@dataclass(frozen=True)
class Tuned:
    model: Model
    build: Callable[[Model], Forecaster]
    """Puts a candidate together with its parts."""
    judge: Judge = validation_error

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the fit to all the training rows of the candidate that `judge` gives the lowest error."""
        model, candidates, errors, refusals, tried = self.model, {}, {}, [], []

        def error_of(choice: dict[str, Any]) -> float:
            """Return a candidate's error, which is infinite if it cannot be fitted or scored.

            A candidate that is met again is not fitted again, but it counts against the budget.
            """
            tried.append(label := label_of(choice))
            if label not in candidates:
                candidates[label] = self.build(model.with_options(choice))
                try:
                    errors[label] = self.judge(candidates[label], snapshot, rng)
                except ForecastError as refusal:
                    refusals.append(refusal)
            return math.inf if math.isnan(error := errors.get(label, math.nan)) else error

        if model.is_searched:
            own = np.random.default_rng(copy.deepcopy(rng).integers(2**63))
            optimiser = model.optimiser or RandomSearch()
            optimiser.spend(lambda position: error_of(model.choice_at(position)), len(model.tune), own)
        else:
            for choice in model.grid():
                error_of(choice)
        if not errors:
            raise refusals[-1]
        best = min(errors, key=errors.__getitem__)
        return FittedTuned(
            candidates[best].fit(snapshot, rng), best, errors, tried if model.is_searched else []
        )


@dataclass(frozen=True)
class FittedTuned(Fitted):
    model: Fitted
    best: str
    errors: dict[str, float]
    searched: list[str]
    """Each candidate that an optimiser asked for, in order."""

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the chosen candidate's forecast."""
        return self.model.predict(snapshot)

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        """Return the chosen candidate's forecast for each snapshot."""
        return self.model.predict_many(snapshots)

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        """Return the chosen candidate's forecast and any quantiles for each snapshot."""
        return self.model.distributions(snapshots)

    def from_origins(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        return self.model.from_origins(snapshot, origins)

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return the named pieces of the chosen candidate's forecast."""
        return self.model.explanation(snapshot)

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.model.in_sample(snapshot)

    def details(self) -> Details:
        """Return the chosen candidate's details, with every candidate's error and any search's convergence."""
        table = pd.DataFrame({"setting": list(self.errors), "error": list(self.errors.values())})
        tables = {"tuning": table.assign(chosen=table["setting"] == self.best)}
        if self.searched:
            errors = pd.Series(self.searched).map(self.errors)
            tables["convergence"] = pd.DataFrame(
                {"evaluation": errors.index + 1, "setting": self.searched, "error": errors}
            ).assign(best=errors.cummin().ffill())
        return merged(self.model.details() | tables, settings(tuned=self.best))
