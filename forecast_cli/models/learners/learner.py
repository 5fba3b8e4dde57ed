"""One regressor that learns every step of the horizon, with the step among its inputs."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from forecast_cli.core.forecaster import Details, Fitted, settings
from forecast_cli.core.panel import FittedPanel, PanelShape, PanelSnapshot
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.validation import thinned
from forecast_cli.models.base import FittedInBatches
from forecast_cli.models.lags import LEAST_SAMPLES, require_samples
from forecast_cli.models.learners.pooled import PanelTable, Pooled
from forecast_cli.models.learners.table import Regression, Table, sampled
from forecast_cli.models.scaling import usual_sizes
from forecast_cli.models.window import OnLags, default_lags

MOST_DEFAULT_LAGS = 24
MOST_IN_SAMPLE = 10_000


class Learner(OnLags):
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
        usual = usual_sizes(panel.actual.T)
        table = PanelTable(*self._reach(panel), usual, panel.varying_inputs())
        series, origins, steps = sampled(~np.isnan(panel.actual), panel.starts, self.samples, panel.horizon)
        inputs, level = table.inputs(panel, series, origins, steps)
        wanted = level.scale(panel.actual[origins + steps, series, None])
        return Pooled(table, *self._regression(panel, table.lags, inputs, wanted, rng, series=panel.series))

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the regressor fitted to pairs of an origin and a step, with values relative to their level."""
        table = Table(
            *self._reach(snapshot), usual_sizes([snapshot.actual, *snapshot.search.T]), self.search_lags
        )
        _series, origins, steps = sampled(
            snapshot.observed[:, None], np.zeros(1), self.samples, snapshot.horizon
        )
        inputs, level = table.inputs(snapshot, origins, steps, training=True)
        wanted = level.scale(snapshot.target[origins + steps, None])
        return FittedLearner(table, *self._regression(snapshot, table.lags, inputs, wanted, rng))

    def _reach(self, snapshot: Snapshot | PanelSnapshot) -> tuple[int, int, list[int]]:
        """Return the target's lags, the periods of its level, and the seasons that it is long enough to learn."""
        usual, frequency = default_lags(snapshot), snapshot.frequency
        lags, longest = self.lags or min(usual, MOST_DEFAULT_LAGS), len(snapshot) * 2 // 3 - snapshot.horizon
        return (
            lags,
            max(usual, lags),
            sorted(n for n in {frequency.season, frequency.cycle} if 1 < n <= longest),
        )

    def _regression(
        self,
        snapshot: Snapshot | PanelSnapshot,
        lags: int,
        inputs: Array,
        wanted: Array,
        rng: np.random.Generator,
        **more: int,
    ) -> tuple[Regression, Details]:
        """Return a new regressor that is fitted to the complete samples, and its settings."""
        complete, span = ~np.isnan(inputs).any(axis=1), lags + snapshot.horizon
        count = int(complete.sum()) if span <= len(snapshot) else 0
        require_samples(count, span + LEAST_SAMPLES - 1, len(snapshot))
        estimator = self.estimator(count, inputs.shape[1], int(rng.integers(2**31)))
        return Regression(estimator, inputs[complete], wanted[complete]), settings(
            lags=lags, samples=count, **more
        )

    @abstractmethod
    def estimator(self, rows: int, columns: int, seed: int) -> Any:
        """Return a new scikit-learn regressor for a standardised table of that size."""


@dataclass(frozen=True)
class FittedLearner(FittedInBatches):
    table: Table
    regression: Regression
    found: Details

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        """Return each snapshot's forecast, from one call to the regressor."""
        steps = np.arange(1, snapshots[0].horizon + 1)
        asked = [self.table.inputs(each, np.full_like(steps, each.origin), steps) for each in snapshots]
        answers = np.split(self.regression(np.vstack([rows for rows, level in asked])), len(asked))
        return [level.unscale(answer)[:, 0] for (rows, level), answer in zip(asked, answers, strict=True)]

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the one-step fit, which on a long series only an even sample of the rows has."""
        origins = thinned(snapshot.origin, MOST_IN_SAMPLE)
        rows, level = self.table.inputs(snapshot, origins, np.ones_like(origins), training=True)
        fit, complete = np.full(len(snapshot), np.nan), ~np.isnan(rows).any(axis=1)
        fit[origins[complete] + 1] = level.unscale(self.regression(np.nan_to_num(rows)))[complete, 0]
        return fit

    def details(self) -> Details:
        """Return the numbers of lags and of training samples."""
        return self.found
