"""A forecast that is the mean, the median or a weighted mean of several models' forecasts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from forecast_cli.core import bounds
from forecast_cli.core.errors import ForecastError
from forecast_cli.core.forecaster import Details, Fitted, FittedInParts, Forecaster, Part, total
from forecast_cli.core.snapshot import Array, Snapshot, is_constant
from forecast_cli.core.validation import validation_error
from forecast_cli.models.base import AnyModel, Model
from forecast_cli.models.wrappers.labels import labelled

By = Literal["mean", "median", "validation"]
MEMBERS_TABLES = ("notes", "assumptions", "settings", "tuning", "convergence", "training")
"""The others, such as one member's effects, would be taken for those of the whole."""


class Combine(Model):
    """The mean or the median of any models, or their mean weighted by validation error."""

    quick_options: ClassVar = {"models": [{"type": "arima", "order": [0, 0, 0], "search_lags": 1}, "svr"]}
    learning_options: ClassVar = {"by": "validation"}

    type: Literal["combine"] = "combine"
    models: list[AnyModel] = Field(min_length=2, max_length=50)
    """Its members, each with any options, keywords and decomposition of its own."""
    by: By = "mean"
    """`mean`, `median`, or `validation`: weights that fall with the square of each member's validation error."""

    @property
    def uses_keywords(self) -> bool:
        """Return whether any member uses keywords."""
        return any(member.wants_keywords for member in self.models)

    @property
    def reads_panel(self) -> bool:  # type: ignore[override]
        """Return whether any member reads the run's other series."""
        return any(member.reads_panel for member in self.models)

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the combined fit of the bare members, without their own tuning, stages or decompositions."""
        return self.combined(lambda member: member).fit(snapshot, rng)

    def combined(self, build: Callable[[Model], Forecaster]) -> "Combined":
        """Return the forecaster that combines the members, each of which `build` puts together with its parts.

        Members that would share a name are numbered.
        """
        names = [member.name_with(member.decomposition) for member in self.models]
        labels = [
            f"{name} {place}" if names.count(name) > 1 else name for place, name in enumerate(names, start=1)
        ]
        return Combined(dict(zip(labels, map(build, self.models), strict=True)), self.by)


@dataclass(frozen=True)
class Combined:
    members: Mapping[str, Forecaster]
    by: By

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return every member's fit, with equal weights, weights by validation error, or none for a median."""
        fits, errors = {}, np.full(len(self.members), np.nan)
        for place, (name, own) in enumerate(zip(self.members, rng.spawn(len(errors)), strict=True)):
            try:
                if self.by == "validation" and not is_constant(snapshot):
                    errors[place] = validation_error(self.members[name], snapshot, own)
                fits[name] = self.members[name].fit(snapshot, own)
            except ForecastError as error:
                raise ForecastError(f"{name}: {error}") from error
        return FittedCombined(fits, None if self.by == "median" else _weights(errors), errors)


def _weights(errors: Array) -> Array:
    """Return weights that sum to 1, by inverse squared error. Without errors, they are equal."""
    errors = np.nan_to_num(errors)
    shares = (errors.min() / errors) ** 2 if errors.all() else errors == 0
    return shares / shares.sum()


@dataclass(frozen=True)
class FittedCombined(FittedInParts):
    fits: dict[str, Fitted]
    weights: Array | None
    """None takes the median."""
    errors: Array

    def _weighted(self, forecasts: Array) -> dict[str, Part]:
        """Return the members' forecasts with their weights. For a median, the middle one or two have all the weight."""
        weights = self.weights
        if weights is None:
            ranks = forecasts.argsort(axis=0).argsort(axis=0)
            is_middle = np.abs(ranks - (len(ranks) - 1) / 2) < 1
            weights = is_middle / is_middle.sum(axis=0)
        return dict(zip(self.fits, map(Part, forecasts, weights), strict=True))

    def parts(self, snapshots: Iterable[Snapshot]) -> dict[str, Part]:
        """Return the members' forecasts, each raised to the floor as it would be on its own."""
        snapshots = list(snapshots)
        floors = np.vstack(list(map(bounds.floor, snapshots)))
        return self._weighted(np.maximum([fit.predict_many(snapshots) for fit in self.fits.values()], floors))

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the members' one-step fits, combined as their forecasts are."""
        fits = [fit.in_sample(snapshot) for fit in self.fits.values()]
        return total(self._weighted(np.maximum(fits, bounds.floor(snapshot))))

    def details(self) -> Details:
        """Return the members' own notes, settings and training tables, and their weights if they have any."""
        tables = {key: table for key, table in labelled(self.fits).items() if key in MEMBERS_TABLES}
        if self.weights is not None:
            columns = {"member": list(self.fits), "weight": self.weights, "error": self.errors}
            tables["weights"] = pd.DataFrame(columns).dropna(axis="columns", how="all")
        return tables
