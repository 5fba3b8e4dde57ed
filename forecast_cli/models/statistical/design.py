"""The regressors of a model that is a regression on time."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from forecast_cli.core.forecaster import Details, notes
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.base import Model
from forecast_cli.models.lags import take
from forecast_cli.models.scaling import Scaler

ROWS_PER_REGRESSOR = 4


def first_row(snapshot: Snapshot, window: int) -> int:
    """Return the first of the last `window` observed rows."""
    return int(np.flatnonzero(snapshot.observed)[-window:][0])


class OnRegressors(Model):
    search_lags: int = Field(0, ge=0, le=100)
    """Lagged values of each keyword to regress on. With 0, keywords are not used."""

    @property
    def uses_keywords(self) -> bool:
        """Return whether `search_lags` asks for keywords as regressors."""
        return self.search_lags > 0


@dataclass(frozen=True)
class Design:
    """The regressors, standardised: a constant, time, then the known columns and keywords in `kept`."""

    target: Scaler
    search_lags: int
    kept: np.ndarray
    scaler: Scaler
    remarks: Details

    @classmethod
    def of(cls, snapshot: Snapshot, rows: slice, search_lags: int) -> "Design":
        """Return the design for these training rows.

        It keeps as many of the varying columns as the rows can support.
        """
        columns = _columns(snapshot, search_lags)[rows]
        seen = columns[snapshot.observed[rows]]
        varying = np.flatnonzero(np.fmax.reduce(seen) > np.fmin.reduce(seen))
        kept = varying[: len(seen) // ROWS_PER_REGRESSOR]
        crowded = notice(
            "too_many_regressors",
            "There are rows for only the first {kept} of {count} regressors.",
            kept=len(kept),
            count=len(varying),
        )
        remarks = notes(crowded) if len(kept) < len(varying) else {}
        target = Scaler.standard(snapshot.actual)
        return cls(target, search_lags, kept, Scaler.standard(columns[:, kept]), remarks)

    def regressors(self, snapshot: Snapshot) -> Array:
        """Return the design matrix, with a row per period through the horizon."""
        columns = self.scaler.scale(_columns(snapshot, self.search_lags)[:, self.kept])
        return np.column_stack([np.ones(len(columns)), np.arange(len(columns)), columns])


def _columns(snapshot: Snapshot, lags: int) -> Array:
    """Return the known columns and the lagged keywords, unscaled, with a row per period through the horizon.

    A keyword is read at leads that are published for every step: its chosen ones or else the `lags` shortest.
    """
    columns, periods = [snapshot.known], np.arange(len(snapshot.known))
    for column, keyword in enumerate(snapshot.keywords if lags else ()):
        shortest = max(snapshot.horizon - keyword.ahead, 0)
        leads = [lead for lead in keyword.leads if lead >= shortest] or range(shortest, shortest + lags)
        columns.append(take(snapshot.search[:, column], periods, -np.array(leads)))
    return np.hstack(columns)
