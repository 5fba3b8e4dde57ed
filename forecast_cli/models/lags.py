"""Lag matrices. Every model builds them here, so that publication is respected in one place.

Each function gives a row per origin, with NaN wherever a value may not be used.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from forecast_cli.core.errors import ForecastError, TooFewRows
from forecast_cli.core.snapshot import Array, Keyword, Snapshot
from forecast_cli.core.text import _
from forecast_cli.core.validation import following, thinned
from forecast_cli.models.scaling import Level

Origins = NDArray[np.int_]
LEAST_SAMPLES = 3
MOST_VALUES = 4_000_000
"""In the inputs of one fit. Years of hours, or weeks of minutes, would take gigabytes."""


def take(values: Array, origins: Origins, offsets: Origins) -> Array:
    """Return the values at these offsets from each origin as (origin, offset), with NaN outside the array."""
    rows = origins[:, None] + offsets
    taken = values[np.clip(rows, 0, len(values) - 1)].astype(float)
    taken[(rows < 0) | (rows >= len(values))] = np.nan
    return taken


def history(snapshot: Snapshot, origins: Origins, lags: int, training: bool = False) -> Array:
    """Return the target's last `lags` values at each origin, oldest first. In `training`, a long gap is NaN."""
    offsets = np.arange(1 - lags, 1)
    window = take(snapshot.target, origins, offsets)
    if snapshot.vintages is not None and lags:
        revised = min(lags, snapshot.vintages.shape[1])
        window[:, -revised:] = snapshot.vintages[origins, -revised:]
    if training:
        window[take(snapshot.usable.astype(float), origins, offsets) != 1] = np.nan
    return window


def search_offsets(keyword: Keyword, lags: int, steps: int) -> Origins:
    """Return the periods, counted from the origin, at which a keyword is read."""
    if not keyword.leads:
        return np.arange(keyword.ahead + 1 - lags, keyword.ahead + 1)
    wanted = {step - lead for lead in keyword.leads for step in range(1, steps + 1)}
    return np.array(sorted(offset for offset in wanted if offset <= keyword.ahead), dtype=int)


def search_regressors(snapshot: Snapshot, lags: int) -> Array:
    """Return a row per period through the horizon, with each keyword at leads that are published for every step.

    Those are its chosen leads or, if none is long enough, the `lags` shortest leads that are.
    """
    periods = np.arange(len(snapshot) + snapshot.horizon)
    columns = [np.empty((len(periods), 0))]
    for column, keyword in enumerate(snapshot.keywords if lags else ()):
        shortest = max(snapshot.horizon - keyword.ahead, 0)
        leads = [lead for lead in keyword.leads if lead >= shortest] or range(shortest, shortest + lags)
        columns.append(take(snapshot.search[:, column], periods, -np.array(leads)))
    return np.hstack(columns)


def known(snapshot: Snapshot, origins: Origins, steps: int) -> Array:
    """Return the known columns at the `steps` periods after each origin, as one flat row per origin."""
    taken = take(snapshot.known, origins, np.arange(1, steps + 1))
    return taken.reshape(len(origins), steps * snapshot.known.shape[1])


def targets(snapshot: Snapshot, origins: Origins, steps: int) -> Array:
    """Return the `steps` observed values that follow each origin."""
    return following(snapshot.actual, origins, steps)


@dataclass(frozen=True)
class Levels:
    """The recent means that values are taken relative to, so that a growing series stays in the trained range."""

    span: int = 0
    """The periods that a level is the mean of. With none, every value stays as it is."""
    usual: tuple[float, ...] = ()
    """The mean size of the target, then of each keyword."""
    signed: bool = False
    """A target that swings about zero, as a mode does, is not divided: a lull would blow up what follows it."""

    def of_values(self, windows: Array, column: int = 0) -> Level:
        """Return the level of each window. `column` is 0 for the target, and counts the keywords from 1."""
        if not self.span:
            return Level(np.zeros((len(windows), 1)), np.ones((len(windows), 1)))
        level = Level.of(windows[:, -self.span :], self.usual[column])
        return Level(level.mean, np.ones_like(level.size)) if self.signed and not column else level

    def of_target(self, snapshot: Snapshot, origins: Origins) -> Level:
        """Return the target's level at each origin."""
        return self.of_values(history(snapshot, origins, self.span))

    def searches(self, snapshot: Snapshot, origins: Origins, column: int, offsets: Origins) -> Array:
        """Return one keyword at these offsets from each origin, relative to its newest published values."""
        values, newest = snapshot.search[:, column], snapshot.keywords[column].ahead
        level = self.of_values(take(values, origins, np.arange(1 - self.span, 1) + newest), column + 1)
        return level.relative(take(values, origins, offsets))


@dataclass(frozen=True)
class Samples:
    """Complete training rows, in order of time."""

    origins: Origins
    inputs: Array
    targets: Array


@dataclass(frozen=True)
class Lags:
    """A flat row of inputs (history, then searches, then known columns) for `steps` outputs."""

    history: int
    search: int
    steps: int
    levels: Levels = Levels()

    def inputs(self, snapshot: Snapshot, origins: Origins, training: bool = False) -> Array:
        """Return a row of inputs for each origin: the target's lags, the keywords and the known columns.

        Each keyword is read at its published leads or, if it has no leads, at its newest values.
        """
        searches = [
            self.levels.searches(snapshot, origins, column, search_offsets(keyword, self.search, self.steps))
            for column, keyword in enumerate(snapshot.keywords)
        ]
        return np.hstack(
            [self._own(snapshot, origins, training), *searches, known(snapshot, origins, self.steps)]
        )

    def _own(self, snapshot: Snapshot, origins: Origins, training: bool) -> Array:
        """Return the target's lags at each origin, relative to its level."""
        return self.levels.of_target(snapshot, origins).relative(
            history(snapshot, origins, self.history, training)
        )

    def targets(self, snapshot: Snapshot, origins: Origins) -> Array:
        """Return the values that follow each origin, relative to the target's level at that origin."""
        return self.levels.of_target(snapshot, origins).relative(targets(snapshot, origins, self.steps))

    def most_samples(self, snapshot: Snapshot) -> int:
        """Return how many samples a fit has room for, or raise an error if a single sample is too wide."""
        width = self.inputs(snapshot, np.array([snapshot.origin])).shape[1] + self.steps
        if width > MOST_VALUES // 100:
            raise ForecastError(
                _(
                    "a sample would hold {width:,} values, and the limit is {limit:,}. "
                    "Use fewer `lags`, keywords or known columns, or a shorter horizon.",
                    width=width,
                    limit=MOST_VALUES // 100,
                )
            )
        return MOST_VALUES // max(width, self.levels.span)

    def samples(self, snapshot: Snapshot, least: int = LEAST_SAMPLES) -> Samples:
        """Return the training samples that have no missing value, or raise TooFewRows if there are under `least`."""
        origins = thinned(len(snapshot), self.most_samples(snapshot))
        inputs = self.inputs(snapshot, origins, training=True)
        wanted = self.targets(snapshot, origins)
        complete = ~np.isnan(inputs).any(axis=1) & ~np.isnan(wanted).any(axis=1)
        if (found := int(complete.sum())) < least:
            needed = max(len(snapshot) + least - found, self.history + self.steps + least - 1)
            raise TooFewRows(needed, len(snapshot), _("fewer `lags` or a shorter horizon need fewer"))
        return Samples(origins[complete], inputs[complete], wanted[complete])


@dataclass(frozen=True)
class Sequences(Lags):
    """For a model that reads its window in order. `search` is the window's length, whatever the leads."""

    def inputs(self, snapshot: Snapshot, origins: Origins, training: bool = False) -> Array:
        """Return a flat row for each origin: its window as (lag, feature), then each step's known columns."""
        offsets = np.arange(1 - self.search, 1)
        features = [
            self.levels.searches(snapshot, origins, column, offsets + keyword.ahead)
            for column, keyword in enumerate(snapshot.keywords)
        ]
        # A period comes with the known columns of the next, which is the one it has to explain.
        features.append(take(snapshot.known, origins, offsets + 1))
        if self.history:
            features.append(self._own(snapshot, origins, training))
        windows = np.dstack(features).reshape(len(origins), -1)
        return np.hstack([windows, known(snapshot, origins, self.steps)])

    def split(self, rows: Array, columns: int) -> tuple[Array, Array]:
        """Return flat rows as windows (origin, lag, feature) and their known `columns` (origin, step, column)."""
        windows, ahead = np.hsplit(rows, [rows.shape[1] - self.steps * columns])
        return windows.reshape(len(rows), self.search, -1), ahead.reshape(len(rows), self.steps, columns)
