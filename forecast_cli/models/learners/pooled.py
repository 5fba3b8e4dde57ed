"""One regressor for all the series of a panel. Each is relative to its own level, so they share a table."""

from dataclasses import dataclass

import numpy as np

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.forecaster import Details
from forecast_cli.core.panel import FittedPanel, PanelSnapshot
from forecast_cli.core.snapshot import Array
from forecast_cli.models.learners.table import Reach, Regression, sampled
from forecast_cli.models.scaling import Scaler

MOST_IN_SAMPLE = 50_000


@dataclass(frozen=True)
class PanelTable(Reach):
    """As `Table`, with the series' size and the panel's latest change beside."""

    known: tuple[str, ...]

    def inputs(
        self, panel: PanelSnapshot, series: np.ndarray, origins: np.ndarray, steps: np.ndarray
    ) -> tuple[Array, Scaler]:
        """Return a row of inputs, and the series' level, for each triple of a series, an origin and a step.

        A young series repeats its first value.
        """
        column, usual = series[:, None], self.usual[series, None]

        def past(rows: np.ndarray) -> Array:
            """Return each sample's own series at these rows, with its first value for any row before its start."""
            return np.nan_to_num(panel.target[np.maximum(rows, panel.starts[column]), column])

        def known(rows: np.ndarray) -> list[Array]:
            """Return a column for each known input, at each sample's row and series."""
            return [panel.known[name][rows.clip(0), series] for name in self.known]

        window = past(origins[:, None] + np.arange(1 - self.span, 1))
        level = Scaler.level(window, usual)
        columns = [level.scale(window[:, -self.lags :]), steps, np.log(usual), *known(origins + steps)]
        distinct, places = np.unique(origins, return_inverse=True)
        for season, alike, waves in self.by_season(origins, steps):
            changes = (panel.target[distinct] - panel.target[(distinct - season).clip(0)]) / self.usual
            change = np.nan_to_num(np.nanmean(changes, axis=1))[places]
            columns += [level.scale(past(alike[:, None])), *waves, *known(alike), change]
        return np.column_stack(columns), level


@dataclass(frozen=True)
class Pooled(FittedPanel):
    table: PanelTable
    regression: Regression
    found: Details

    def _forecast(self, panel: PanelSnapshot, *cells: np.ndarray) -> Array:
        """Return the forecast for each triple of a series, an origin and a step, in the series' own units."""
        inputs, level = self.table.inputs(panel, *cells)
        return level.unscale(self.regression(inputs))[:, 0]

    def predict(self, panel: PanelSnapshot) -> Prediction:
        """Return the point forecasts of every series, as (series, step)."""
        series, steps = np.indices((panel.series, panel.horizon)).reshape(2, -1)
        point = self._forecast(panel, series, np.full_like(steps, panel.origin), steps + 1)
        return Prediction(point.reshape(panel.series, panel.horizon))

    def in_sample(self, panel: PanelSnapshot) -> Array:
        """Return the one-step fit as (row, series). On a large panel, an even sample has it and the rest are NaN."""
        series, origins, steps = sampled(~np.isnan(panel.actual), panel.starts, MOST_IN_SAMPLE, 1)
        fit = np.full(panel.actual.shape, np.nan)
        fit[origins + 1, series] = self._forecast(panel, series, origins, steps)
        return fit

    def details(self) -> Details:
        """Return the numbers of lags, of training samples and of series."""
        return self.found
