"""Lag matrices. Models build them from these parts, which respect what is published.

Each function gives a row per origin, with NaN wherever a value may not be used.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forecast_cli.core.errors import ForecastError, TooFewRows
from forecast_cli.core.snapshot import Array, Keyword, Snapshot
from forecast_cli.core.text import N_, _
from forecast_cli.core.validation import following, thinned
from forecast_cli.models.scaling import Scaler

Origins = NDArray[np.int_]
LEAST_SAMPLES = 3
MOST_VALUES = 4_000_000
"""In the inputs of one fit. Years of hours, or weeks of minutes, would take gigabytes."""


def take(values: np.ndarray, origins: Origins, offsets: Origins) -> Array:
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
        newest = snapshot.vintages[origins, -lags:]
        window[:, -newest.shape[1] :] = newest
    if training:
        window[take(snapshot.usable, origins, offsets) != 1] = np.nan
    return window


def search_offsets(keyword: Keyword, lags: int, steps: int) -> Origins:
    """Return the periods, counted from the origin, at which a keyword is read."""
    if not keyword.leads:
        return np.arange(keyword.ahead + 1 - lags, keyword.ahead + 1)
    wanted = {step - lead for lead in keyword.leads for step in range(1, steps + 1)}
    return np.array(sorted(offset for offset in wanted if offset <= keyword.ahead), dtype=int)


def known(snapshot: Snapshot, origins: Origins, steps: int) -> Array:
    """Return the known columns at the `steps` periods after each origin, as one flat row per origin."""
    taken = take(snapshot.known, origins, np.arange(1, steps + 1))
    return taken.reshape(len(origins), steps * snapshot.known.shape[1])


def require_samples(
    found: int, needed: int, given: int, advice: str = N_("fewer `lags` or a shorter horizon need fewer")
) -> None:
    """Raise TooFewRows unless enough samples were `found`. Without gaps, that takes the `needed` rows."""
    if found < LEAST_SAMPLES:
        raise TooFewRows(max(needed, given + LEAST_SAMPLES - found), given, _(advice))


@dataclass(frozen=True)
class Levels:
    """The recent means that values are taken relative to, so that a growing series stays in the trained range."""

    span: int = 0
    """The periods that a level is the mean of. With none, every value stays as it is."""
    usual: Sequence[float] | Array = ()
    """The mean size of the target, then of each keyword."""
    signed: bool = False
    """A target that swings about zero, as a mode does, is not divided: a lull would blow up what follows it."""

    def of_values(self, windows: Array, column: int = 0) -> Scaler:
        """Return the level of each window. `column` is 0 for the target, and counts the keywords from 1."""
        if not self.span:
            return Scaler()
        level = Scaler.level(windows[:, -self.span :], self.usual[column])
        return Scaler(level.centre) if self.signed and not column else level

    def of_target(self, snapshot: Snapshot, origins: Origins) -> Scaler:
        """Return the target's level at each origin."""
        return self.of_values(history(snapshot, origins, self.span))

    def searches(self, snapshot: Snapshot, origins: Origins, column: int, offsets: Origins) -> Array:
        """Return one keyword at these offsets from each origin, relative to its newest published values."""
        values, newest = snapshot.search[:, column], snapshot.keywords[column].ahead
        level = self.of_values(take(values, origins, np.arange(1 - self.span, 1) + newest), column + 1)
        return level.scale(take(values, origins, offsets))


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
        return self.levels.of_target(snapshot, origins).scale(
            history(snapshot, origins, self.history, training)
        )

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

    def at(self, snapshot: Snapshot, origins: Origins) -> "Samples":
        """Return a training sample for each origin. Its targets are relative to the level at that origin."""
        targets = self.levels.of_target(snapshot, origins).scale(
            following(snapshot.actual, origins, self.steps)
        )
        return Samples(self, snapshot, origins, self.inputs(snapshot, origins, training=True), targets)

    def samples(self, snapshot: Snapshot) -> "Samples":
        """Return the training samples that have no missing value, or raise TooFewRows if they are too few."""
        samples = self.at(snapshot, thinned(len(snapshot), self.most_samples(snapshot))).complete()
        require_samples(len(samples.origins), self.history + self.steps + LEAST_SAMPLES - 1, len(snapshot))
        return samples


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


@dataclass(frozen=True)
class Samples:
    """Rows of inputs and of targets, one for each origin, in order of time."""

    lags: Lags
    snapshot: Snapshot
    origins: Origins
    inputs: Array
    targets: Array
    scalers: tuple[Scaler, Scaler] = (Scaler(), Scaler())
    """Those that the inputs and the targets have been through."""
    last_taught: float = np.inf
    """The last origin that is trained on. Those after it have a held-out row as a target."""
    first_held: float = np.inf
    """The first origin that is held out for validation."""

    def __getitem__(self, rows: Any) -> "Samples":
        return replace(self, origins=self.origins[rows], inputs=self.inputs[rows], targets=self.targets[rows])

    @cached_property
    def is_complete(self) -> np.ndarray:
        """Return which samples have no missing value."""
        return ~np.logical_or(np.isnan(self.inputs).any(axis=1), np.isnan(self.targets).any(axis=1))

    @property
    def is_taught(self) -> np.ndarray:
        """Return which samples are for training."""
        return self.is_complete & (self.origins <= self.last_taught)

    @property
    def is_held(self) -> np.ndarray:
        """Return which samples are for validation."""
        return self.is_complete & (self.origins >= self.first_held)

    def complete(self) -> "Samples":
        """Return the samples that have no missing value."""
        return self[self.is_complete]

    def scaled(self, inputs: Scaler, targets: Scaler) -> "Samples":
        """Return the samples with their inputs and their targets put through these scalers."""
        return replace(
            self,
            inputs=inputs.scale(self.inputs),
            targets=targets.scale(self.targets),
            scalers=(inputs, targets),
        )

    def min_max(self) -> "Samples":
        """Return the samples, scaled so that each column of the complete ones spans [-1, 1]."""
        complete = self.complete()
        return self.scaled(Scaler.min_max(complete.inputs), Scaler.min_max(complete.targets))
