"""The model that needs no settings: several, weighted by their record inside the training data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from forecast_cli.forecaster import Details, Fitted, merged
from forecast_cli.models import lags
from forecast_cli.models.base import Model
from forecast_cli.models.calendar import CalendarModel
from forecast_cli.models.chronos import Chronos, require_extra
from forecast_cli.snapshot import Array, Forecast, Snapshot


class Auto(Model):
    """A combination of models, weighted by their record inside the training data."""

    type: Literal["auto"] = "auto"
    pretrained: bool = False
    """Adds Chronos-2, which needs the `pretrained` extra."""

    @model_validator(mode="after")
    def _has_its_members(self) -> Self:
        if self.pretrained:
            require_extra()
        return self

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        members: dict[str, Model] = {
            "calendar": CalendarModel(),
            "recent calendar": CalendarModel(history=400, yearly=False),
        }
        if self.pretrained:
            members["chronos"] = Chronos()
        fits = {name: member.fit(snapshot, rng) for name, member in members.items()}
        origins = list(range(snapshot.origin - snapshot.horizon, len(snapshot) // 2, -snapshot.horizon))[:4]
        errors = np.ones(len(fits))
        if origins:
            actual = lags.targets(snapshot, np.array(origins), snapshot.horizon)
            earlier = [snapshot.rewind(origin) for origin in origins]
            errors = np.array(
                [np.nanmean(np.abs(fit.predict_many(earlier) - actual)) for fit in fits.values()]
            )
        weights = 1 / errors if (errors > 0).all() else np.ones(len(fits))
        return Combination(fits, errors, weights / weights.sum())


@dataclass(frozen=True)
class Combination(Fitted):
    fits: dict[str, Fitted]
    errors: Array
    weights: Array

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.predict_many([snapshot])[0]

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        return list(np.average([fit.predict_many(snapshots) for fit in self.fits.values()], 0, self.weights))

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.fits["calendar"].in_sample(snapshot)

    def details(self) -> Details:
        table = pd.DataFrame({"member": list(self.fits), "error": self.errors, "weight": self.weights})
        return merged({"weights": table}, *(fit.details() for fit in self.fits.values()))
