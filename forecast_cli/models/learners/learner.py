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
from forecast_cli.models.lags import LEAST_SAMPLES
from forecast_cli.models.learners.pooled import PanelTable, Pooled
from forecast_cli.models.learners.table import Regression, Table, sampled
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
        table = PanelTable.of(panel, *self._lags_and_span(panel))
        series, origins, steps = sampled(~np.isnan(panel.actual), panel.starts, self.samples, panel.horizon)
        _require_rows(panel, len(series), table.lags + panel.horizon)
        inputs, level = table.inputs(panel, series, origins, steps)
        regression = self._regression(inputs, level.scale(panel.actual[origins + steps, series, None]), rng)
        return Pooled(table, regression, settings(lags=table.lags, samples=len(inputs), series=panel.series))

    def _lags_and_span(self, snapshot: Snapshot | PanelSnapshot) -> tuple[int, int]:
        """Return the number of the target's lags, and of the periods that its level is the mean of."""
        usual = default_lags(snapshot)
        lags = self.lags or min(usual, MOST_DEFAULT_LAGS)
        return lags, max(usual, lags)

    def _regression(self, inputs: Array, targets: Array, rng: np.random.Generator) -> Regression:
        """Return a new regressor, fitted to these samples."""
        return Regression(
            self.estimator(len(inputs), inputs.shape[1], int(rng.integers(2**31))), inputs, targets
        )

    @abstractmethod
    def estimator(self, rows: int, columns: int, seed: int) -> Any:
        """Return a new scikit-learn regressor for a standardised table of that size."""

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the regressor fitted to pairs of an origin and a step, with values relative to their level."""
        table = Table.of(snapshot, *self._lags_and_span(snapshot), self.search_lags)
        _series, origins, steps = sampled(
            snapshot.observed[:, None], np.zeros(1), self.samples, snapshot.horizon
        )
        inputs, level = table.inputs(snapshot, origins, steps, training=True)
        wanted, complete = (
            level.scale(snapshot.target[origins + steps, None]),
            ~np.isnan(inputs).any(axis=1),
        )
        _require_rows(snapshot, complete.sum(), table.lags + snapshot.horizon)
        regression = self._regression(inputs[complete], wanted[complete], rng)
        return FittedLearner(table, regression, settings(lags=table.lags, samples=complete.sum()))


def _require_rows(snapshot: Snapshot | PanelSnapshot, samples: int, rows_in_sample: int) -> None:
    """Raise TooFewRows unless there are enough samples, and the rows of one whole sample."""
    if samples < LEAST_SAMPLES or len(snapshot) < rows_in_sample:
        needed = max(len(snapshot) + 1, rows_in_sample + LEAST_SAMPLES - 1)
        raise TooFewRows(needed, len(snapshot), _("fewer `lags` or a shorter horizon need fewer"))


@dataclass(frozen=True)
class FittedLearner(Fitted):
    table: Table
    regression: Regression
    found: Details

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the regressor's forecast for each step of the horizon."""
        return self.predict_many([snapshot])[0]

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        """Return each snapshot's forecast, from one call to the regressor."""
        steps = np.arange(1, snapshots[0].horizon + 1)
        asked = [self.table.inputs(each, np.full_like(steps, each.origin), steps) for each in snapshots]
        answers = np.split(self.regression(np.vstack([rows for rows, level in asked])), len(asked))
        return [level.unscale(answer)[:, 0] for (rows, level), answer in zip(asked, answers, strict=True)]

    def in_sample(self, snapshot: Snapshot) -> Array:
        origins = thinned(snapshot.origin, MOST_IN_SAMPLE)
        rows, level = self.table.inputs(snapshot, origins, np.ones_like(origins), training=True)
        fit, complete = np.full(len(snapshot), np.nan), ~np.isnan(rows).any(axis=1)
        fit[origins[complete] + 1] = level.unscale(self.regression(np.nan_to_num(rows)))[complete, 0]
        return fit

    def details(self) -> Details:
        """Return the numbers of lags and of training samples."""
        return self.found
