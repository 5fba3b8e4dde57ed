"""A row for each origin and step, with every value relative to its recent level.

Trees and kernels cannot reach past the values that they were trained on. Relative values stay in that range
when the series grows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from forecast_cli.core.panel import at_rows
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.validation import thinned
from forecast_cli.models import lags
from forecast_cli.models.lags import Origins
from forecast_cli.models.scaling import Scaler


def sampled(
    is_seen: np.ndarray, starts: np.ndarray, most: int, horizon: int
) -> tuple[Origins, Origins, Origins]:
    """Return the series, origins and steps of at most `most` samples whose (row, series) was seen, thinned evenly."""
    rows, series = np.nonzero(is_seen)
    cells, steps = np.divmod(thinned(len(rows) * horizon, most), horizon)
    series, origins = series[cells], rows[cells] - steps - 1
    has_begun = origins >= starts[series]
    return series[has_begun], origins[has_begun], steps[has_begun] + 1


class Regression:
    """A scikit-learn regressor, fitted to standardised inputs and a standardised column of targets."""

    def __init__(self, estimator: Any, inputs: Array, targets: Array) -> None:
        # In standard deviations, a rare holiday would be so far from every sample that no kernel reached it.
        ranges = np.ptp(inputs, axis=0)
        self.inputs = Scaler(inputs.mean(axis=0), np.maximum(inputs.std(axis=0), ranges / 4) * (ranges > 0))
        self.targets = Scaler.standard(targets)
        self.estimator = estimator.fit(self.inputs.scale(inputs), self.targets.scale(targets)[:, 0])

    def __call__(self, inputs: Array) -> Array:
        """Return, as a column, the forecast for each row of inputs."""
        return self.targets.unscale(self.estimator.predict(self.inputs.scale(inputs))[:, None])


@dataclass(frozen=True)
class Reach:
    """How far back a table reads."""

    lags: int
    span: int
    """The periods that a level is the mean of. They are at least the lags."""
    seasons: Sequence[int]
    usual: Array
    """The mean size of the target and then of each keyword or, in a panel, of each series."""

    def by_season(self, origins: Origins, steps: Origins) -> Iterator[tuple[int, Origins, list[Array]]]:
        """Yield each season, the newest rows that are at the same point of it as the steps, and that point's waves."""
        for season in self.seasons:
            angle = 2 * np.pi * ((origins + steps) % season) / season
            yield season, origins - (-steps % season), [np.sin(angle), np.cos(angle)]


@dataclass(frozen=True)
class Table(Reach):
    search_lags: int

    def inputs(
        self, snapshot: Snapshot, origins: Origins, steps: Origins, training: bool = False
    ) -> tuple[Array, Scaler]:
        """Return a row of inputs, and the target's level, for each pair of an origin and a step."""
        window = lags.history(snapshot, origins, self.span, training)
        level = Scaler.level(window, self.usual[0])
        columns = [level.scale(window[:, -self.lags :]), steps, snapshot.known[origins + steps]]
        for _season, alike, waves in self.by_season(origins, steps):
            known = at_rows(snapshot.known, alike)
            columns += [level.scale(lags.history(snapshot, alike, 1, training)), *waves, known]
        for keyword, values, usual in zip(snapshot.keywords, snapshot.search.T, self.usual[1:], strict=True):
            read = lags.take(
                values, origins, lags.search_offsets(keyword, self.search_lags, snapshot.horizon)
            )
            own = Scaler.level(lags.take(values, origins, np.arange(-self.span, 0) + keyword.ahead), usual)
            columns.append(own.scale(read))
        return np.column_stack(columns), level
