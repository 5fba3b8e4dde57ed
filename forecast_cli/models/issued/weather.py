"""Others' forecasts, such as the weather, as known columns for a model of history.

Each column becomes its departure from the normal for the season. The past has the last value issued. The horizon
has what forecasts at that lead have come to, which is nothing past their reach, and the range allows for the rest.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forecast_cli.core.distribution import SCORES, Prediction
from forecast_cli.core.forecaster import Details, Fitted, merged, notes
from forecast_cli.core.limits import Limits
from forecast_cli.core.notices import notice
from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.issued.cases import stride

FORECASTS = "forecasts"
LEAST_ROWS = 14
FADING = 0.9
"""Before any evidence, this share of a departure survives each day of lead, or each longer period..."""
PRIOR_ROWS = 30
"""...and that belief is worth so many rows."""
FARTHEST = 5
"""In standard deviations."""


@dataclass(frozen=True)
class Normals:
    """What each column is usually like, as learnt from the training rows. Arrays end with the column."""

    columns: np.ndarray
    """Those that have enough values, and vary."""
    is_skewed: np.ndarray
    """As rain is, whose first millimetre matters most. Its root is taken."""
    mean: Array
    seasons: Array
    deviation: Array

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        """Return each usable column's mean, seasonal cycles and standard deviation about them, over the past rows."""
        rows = np.arange(len(snapshot))
        values = _as_of(snapshot, rows, _now(snapshot))
        seen = [own[np.isfinite(own)] for own in values.T]
        columns = np.flatnonzero([len(own) >= LEAST_ROWS and np.ptp(own) > 0 for own in seen])
        is_skewed = np.array(
            [seen[at].min() >= 0 and np.median(seen[at]) < seen[at].mean() / 2 for at in columns]
        )
        values = np.where(is_skewed, np.sqrt(np.abs(values[:, columns])), values[:, columns])
        waves, mean = _waves(snapshot, rows), np.nanmean(values, axis=0)
        seasons = np.zeros((waves.shape[1], len(columns)))
        for at, own in enumerate((values - mean).T):
            own_waves = waves[np.isfinite(own)]
            penalty = 2 * stride(snapshot) * np.eye(len(seasons))
            seasons[:, at] = np.linalg.solve(
                own_waves.T @ own_waves + penalty, own_waves.T @ own[np.isfinite(own)]
            )
        return cls(columns, is_skewed, mean, seasons, np.nanstd(values - mean - waves @ seasons, axis=0))

    def departures(self, snapshot: Snapshot, rows: np.ndarray, as_of: np.ndarray | int) -> Array:
        """Return (row, column) in standard deviations, with 0 where nothing was issued."""
        values = _as_of(snapshot, rows, as_of)[:, self.columns]
        values = np.where(self.is_skewed, np.sqrt(np.abs(values)), values)
        departures = (values - self.mean - _waves(snapshot, rows) @ self.seasons) / self.deviation
        return np.nan_to_num(departures).clip(-FARTHEST, FARTHEST)

    def settling(self, snapshot: Snapshot, lead: int) -> tuple[Array, Array]:
        """Return the matrix from forecasts at that lead to what they come to, and the covariance of the rest."""
        assert snapshot.forecasts is not None
        day = stride(snapshot)
        rows, identity = np.arange(len(snapshot)), np.eye(len(self.columns))
        leads = snapshot.forecasts.leads(rows, rows - lead)
        # A forecast that was never revised says nothing of how forecasts settle.
        rows = rows[(leads > snapshot.forecasts.leads(rows, _now(snapshot))) & (leads <= lead + day)]
        early, late = (self.departures(snapshot, rows, as_of) for as_of in (rows - lead, _now(snapshot)))
        kept, prior = FADING ** (lead / day), PRIOR_ROWS * day * identity
        matrix = np.linalg.solve(early.T @ early + prior, early.T @ late + kept * prior)
        rest = late - early @ matrix
        return matrix, (rest.T @ rest + (1 - kept**2) * prior) / (len(rows) + PRIOR_ROWS * day)

    def expected(self, snapshot: Snapshot) -> tuple[Array, Array]:
        """Return the departures through the horizon, and each step's covariance."""
        assert snapshot.forecasts is not None
        rows, now, count = np.arange(len(snapshot.dates)), _now(snapshot), len(self.columns)
        day = stride(snapshot)
        departures, coming = self.departures(snapshot, rows, now), rows[len(snapshot) :]
        leads = snapshot.forecasts.leads(coming, now)
        # Values with no date of issue are what came true.
        leads = np.where(leads > 2**20, 0, np.ceil(leads.clip(0) / day) * day)
        doubts = np.tile(np.eye(count), (len(coming), 1, 1))
        for lead in np.unique(leads[np.isfinite(leads)]):
            matrix, doubts[leads == lead] = self.settling(snapshot, int(lead))
            departures[coming[leads == lead]] @= matrix
        return departures, doubts

    def as_known(self, snapshot: Snapshot, departures: Array) -> Snapshot:
        """Return the snapshot with these departures as its first known columns."""
        assert snapshot.forecasts is not None
        names = (*(snapshot.forecasts.names[at] for at in self.columns), *snapshot.known_names)
        return replace(snapshot, known_names=names, known=np.column_stack([departures, snapshot.known]))


def _now(snapshot: Snapshot) -> int:
    """Return the last period whose forecasts are already issued: the origin, or later if the target is delayed."""
    assert snapshot.forecasts is not None
    return snapshot.origin + snapshot.forecasts.ahead


def _as_of(snapshot: Snapshot, rows: np.ndarray, as_of: np.ndarray | int) -> Array:
    """Return the forecasts for these rows as (row, column), as they stood at `as_of`."""
    assert snapshot.forecasts is not None
    return snapshot.forecasts.at(rows, as_of)


def _waves(snapshot: Snapshot, rows: np.ndarray) -> Array:
    """Return a constant, and the cycles of the year and, within the day, of the day."""
    days = rows[:, None] * snapshot.frequency.days
    angles = 2 * np.pi * days / ([YEAR, 1] if snapshot.frequency.within_day else [YEAR])
    return np.column_stack([np.ones(len(rows)), np.cos(angles), np.sin(angles)])


@dataclass(frozen=True)
class WithForecasts(Fitted):
    history: Fitted
    normals: Normals
    effects: Array
    """The share by which one standard deviation of each column moves the forecast."""

    @classmethod
    def of(cls, learn: Callable[[Snapshot], Fitted], snapshot: Snapshot) -> Self:
        """Return the fit that `learn` makes with the forecasts as known columns, and each column's effect on it."""
        normals = Normals.of(snapshot)
        departures, count = normals.expected(snapshot)[0], len(normals.columns)
        history, is_coming = learn(normals.as_known(snapshot, departures)), _is_coming(snapshot)
        usual, *moved = (
            np.abs(history.predict(normals.as_known(snapshot, np.where(is_coming, trial, departures)))).sum()
            for trial in np.vstack([np.zeros(count), np.eye(count)])
        )
        return cls(history, normals, (np.array(moved) - usual) / (usual or np.inf))

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        """Return the history's forecasts given the issued ones, with ranges widened for the error in those."""
        departures, doubts = zip(*map(self.normals.expected, snapshots), strict=True)
        found = self.history.distributions(list(map(self.normals.as_known, snapshots, departures)))
        return list(map(self._widened, found, doubts, snapshots))

    def _widened(self, prediction: Prediction, doubts: Array, snapshot: Snapshot) -> Prediction:
        """Return the prediction with its quantiles widened by the uncertainty of the issued forecasts.

        The history's own errors were made knowing the weather.
        """
        assert prediction.quantiles is not None
        point, offsets = prediction.point, prediction.quantiles - prediction.point
        added = SCORES[:, None] * np.abs(point) * np.sqrt((doubts @ self.effects @ self.effects).clip(0))
        quantiles = np.sort(point + np.sign(offsets) * np.hypot(offsets, added), axis=0)
        limits = Limits.at_end(snapshot)
        return replace(prediction, quantiles=quantiles.clip(limits.floor, limits.ceilings))

    def _given(self, snapshot: Snapshot) -> Snapshot:
        """Return the snapshot with the forecasts' expected departures as known columns."""
        return self.normals.as_known(snapshot, self.normals.expected(snapshot)[0])

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the history's forecast, given the issued forecasts as known columns."""
        return self.history.predict(self._given(snapshot))

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the history's one-step fit to each row, given the last forecasts that were issued for it."""
        return self.history.in_sample(self._given(snapshot))

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return the history's pieces with normal values ahead, and one more for what the forecasts change."""
        normal = self.normals.as_known(snapshot, self.normals.expected(snapshot)[0] * ~_is_coming(snapshot))
        if not (pieces := self.history.explanation(normal)):
            return {}
        return pieces | {FORECASTS: self.predict(snapshot) - np.sum(list(pieces.values()), axis=0)}

    def details(self) -> Details:
        """Return the history's details, with a note if no column of the forecasts could be used."""
        unused = notice(
            "unused_forecasts",
            "The forecasts are not used: no column of theirs varies over {count} past periods or more.",
            count=LEAST_ROWS,
        )
        return merged(self.history.details(), {} if len(self.effects) else notes(unused))


def _is_coming(snapshot: Snapshot) -> np.ndarray:
    """Return, as a column, whether each row is after the origin."""
    return np.arange(len(snapshot.dates))[:, None] > snapshot.origin
