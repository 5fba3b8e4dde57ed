"""One regressor that learns every step of the horizon, with the step among its inputs."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Details, Fitted, settings
from forecast_cli.core.panel import FittedPanel, PanelShape, PanelSnapshot
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.text import _
from forecast_cli.core.validation import thinned
from forecast_cli.models.base import Model
from forecast_cli.models.lags import LEAST_SAMPLES, Origins
from forecast_cli.models.learners.pooled import PanelTable, Pooled
from forecast_cli.models.learners.table import Table, scaler_for
from forecast_cli.models.scaling import Scaler
from forecast_cli.models.window import default_lags

MOST_DEFAULT_LAGS = 24
MOST_IN_SAMPLE = 10_000


class Learner(Model):
    lags: int | None = Field(None, ge=1, le=1000)
    """Past periods of the target. Default: 24 hours, 14 days, 13 weeks, 12 months or 4 quarters."""
    search_lags: int = Field(1, ge=1, le=1000)
    """Newest values of each keyword that has no chosen lead."""
    samples: int = Field(10_000, ge=10, le=1_000_000)
    """The most pairs of an origin and a step to train on. More are thinned evenly."""
    pooled: bool = False
    """With many series: fit one model to them all. It reads no keywords."""

    @property
    def uses_keywords(self) -> bool:
        """Return whether keywords are read, as they are unless the model is pooled."""
        return not self.pooled

    def panel_steps(self, shape: PanelShape) -> int:
        """Return the whole horizon if the model is pooled, and else 0."""
        return shape.horizon if self.pooled else 0

    def fit_panel(self, panel: PanelSnapshot, rng: np.random.Generator) -> FittedPanel:
        """Return one regressor fitted to the samples of all the series."""
        usual, seed = default_lags(panel), int(rng.integers(2**31))
        own_lags = self.lags or min(usual, MOST_DEFAULT_LAGS)
        table = PanelTable.of(panel, own_lags, max(usual, own_lags))
        return Pooled.of(
            panel, table, self.samples, lambda rows, columns: self.estimator(rows, columns, seed)
        )

    @abstractmethod
    def estimator(self, rows: int, columns: int, seed: int) -> Any:
        """Return a new scikit-learn regressor for a standardised table of that size."""

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the regressor fitted to pairs of an origin and a step, with values relative to their level."""
        usual = default_lags(snapshot)
        own_lags = self.lags or min(usual, MOST_DEFAULT_LAGS)
        table = Table.of(snapshot, own_lags, self.search_lags, max(usual, own_lags))
        origins, steps = _pairs(snapshot, self.samples)
        inputs, level = table.inputs(snapshot, origins, steps, training=True)
        wanted = level.relative(snapshot.target[origins + steps, None])
        complete = ~np.isnan(inputs).any(axis=1)
        if complete.sum() < LEAST_SAMPLES or len(snapshot) < own_lags + snapshot.horizon:
            needed = max(len(snapshot) + 1, own_lags + snapshot.horizon + LEAST_SAMPLES - 1)
            raise TooFewRows(needed, len(snapshot), _("fewer `lags` or a shorter horizon need fewer"))
        inputs, wanted = inputs[complete], wanted[complete]
        scalers = scaler_for(inputs), Scaler.standard(wanted)
        estimator = self.estimator(len(inputs), inputs.shape[1], int(rng.integers(2**31)))
        estimator.fit(scalers[0].scale(inputs), scalers[1].scale(wanted)[:, 0])
        return FittedLearner(table, *scalers, estimator, settings(lags=own_lags, samples=len(inputs)))


def _pairs(snapshot: Snapshot, most: int) -> tuple[Origins, Origins]:
    """Return the origins and the steps of at most `most` pairs whose outcome was observed."""
    seen, horizon = np.flatnonzero(snapshot.observed), snapshot.horizon
    places = thinned(len(seen) * horizon, most)
    steps = places % horizon + 1
    origins = seen[places // horizon] - steps
    return origins[origins >= 0], steps[origins >= 0]


@dataclass(frozen=True)
class FittedLearner(Fitted):
    table: Table
    inputs: Scaler
    targets: Scaler
    estimator: Any
    found: Details

    def _relative(self, rows: Array) -> Array:
        """Return, as a column, the regressor's forecast for each input row, relative to the level."""
        return self.targets.unscale(self.estimator.predict(self.inputs.scale(rows))[:, None])

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the regressor's forecast for each step of the horizon."""
        return self.predict_many([snapshot])[0]

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        """Return each snapshot's forecast, from one call to the regressor."""
        steps = np.arange(1, snapshots[0].horizon + 1)
        asked = [self.table.inputs(each, np.full_like(steps, each.origin), steps) for each in snapshots]
        answers = np.split(self._relative(np.vstack([rows for rows, level in asked])), len(asked))
        return [level.absolute(answer)[:, 0] for (rows, level), answer in zip(asked, answers, strict=True)]

    def in_sample(self, snapshot: Snapshot) -> Array:
        origins = thinned(snapshot.origin, MOST_IN_SAMPLE)
        rows, level = self.table.inputs(snapshot, origins, np.ones_like(origins), training=True)
        fit, complete = np.full(len(snapshot), np.nan), ~np.isnan(rows).any(axis=1)
        fit[origins[complete] + 1] = level.absolute(self._relative(np.nan_to_num(rows)))[complete, 0]
        return fit

    def details(self) -> Details:
        """Return the numbers of lags and of training samples."""
        return self.found
