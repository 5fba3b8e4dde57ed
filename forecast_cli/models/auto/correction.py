"""Boosted trees that learn where the calendar model errs: rain at the rush hour, or heat on a day off."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array, Snapshot
from forecast_cli.core.validation import spacing
from forecast_cli.models.calendar.projection import Projecting, Projection, outcomes, record_origins

MOST_HOURS, MOST_DAYS = 12_000, 5000
"""Training samples. Days repeat themselves, since each is forecast from many origins."""
LEAST_DAYS, LEAST_DAYS_OF_HOURS = 365, 30
"""With fewer, the trees learn the model's first mistakes, which it no longer makes."""
TREES, SIZE_TREES = 20, 10
FOLDS = 3
SHRINKAGE = 0.9
_SETTINGS = {
    "objective": "huber",
    "alpha": 0.5,
    "learning_rate": 0.25,
    "num_leaves": 12,
    "feature_fraction": 0.6,
    "max_bin": 31,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


def _most_samples(snapshot: Snapshot) -> int:
    return MOST_HOURS if snapshot.frequency.within_day else MOST_DAYS


def training_origins(snapshot: Snapshot) -> np.ndarray:
    """Three years of days, or one of hours."""
    frequency = snapshot.frequency
    span = min(
        frequency.periods(380 if frequency.within_day else 1100), snapshot.origin - 4 * frequency.cycle
    )
    most = int(np.clip(_most_samples(snapshot) * 3 // 2 // snapshot.horizon, 150, 1000))
    return np.arange(snapshot.origin, snapshot.origin - max(span, 1), -spacing(span, most, frequency.cycle))[
        ::-1
    ]


def _folds(snapshot: Snapshot, origins: np.ndarray) -> np.ndarray:
    """Of each origin and step: the fortnights take turns."""
    rows = origins[:, None] + np.arange(1, snapshot.horizon + 1)
    return (rows // snapshot.frequency.periods(14) % FOLDS).ravel()


def _corrections(boosters: list[Any], inputs: Array, folds: np.ndarray) -> Array:
    """From the trees that never saw the row, so that past errors are as large as new ones. Fold -1 is new to all."""
    found = np.zeros(len(inputs))
    for fold, booster in enumerate(boosters):
        if (own := (folds == fold) | (folds < 0)).any():
            found[own] += booster.predict(inputs[own], num_threads=1)
    return SHRINKAGE * found / np.where(folds < 0, FOLDS, 1)


@dataclass(frozen=True)
class Corrected(Projecting):
    base: Projecting
    rows: int
    """That the trees were trained on."""
    boosters: list[Any]
    sizer: Any
    """Trees for the size of the error that is left."""

    @classmethod
    def of(cls, base: Projecting, snapshot: Snapshot) -> Self | None:
        origins, frequency = training_origins(snapshot), snapshot.frequency
        if np.ptp(origins) * frequency.days < (LEAST_DAYS_OF_HOURS if frequency.within_day else LEAST_DAYS):
            return None
        projection = base.projection(snapshot, origins)
        errors = ((outcomes(snapshot, origins) - projection.demand) / projection.spread).ravel()
        chosen = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(errors)))[
            : _most_samples(snapshot)
        ]
        # A leaf must hold several days, each of which is forecast from several origins.
        least = 40 if frequency.within_day else 25 * max(round(len(chosen) / np.ptp(origins)), 1)
        if len(chosen) < 3 * least or len(set(_folds(snapshot, origins)[chosen])) < FOLDS:
            return None
        import lightgbm

        weights, errors = projection.spread.ravel()[chosen], errors[chosen]
        inputs, folds = _features(snapshot, origins, projection)[chosen], _folds(snapshot, origins)[chosen]
        boosters = [
            lightgbm.train(
                _SETTINGS | {"min_data_in_leaf": least * (FOLDS - 1) // FOLDS, "seed": fold},
                lightgbm.Dataset(
                    inputs[folds != fold],
                    errors[folds != fold],
                    weight=weights[folds != fold] / weights.mean(),
                ),
                TREES,
            )
            for fold in range(FOLDS)
        ]
        sizes = np.abs(errors - _corrections(boosters, inputs, folds))
        sizes = np.clip(sizes / (sizes.mean() or 1), 0.05, 5)
        sizer = lightgbm.train(
            _SETTINGS | {"min_data_in_leaf": 2 * least, "objective": "gamma", "learning_rate": 0.2},
            lightgbm.Dataset(inputs, sizes),
            SIZE_TREES,
        )
        return cls(base, len(snapshot), boosters, sizer)

    def projection(self, snapshot: Snapshot, origins: np.ndarray | None = None) -> Projection:
        base = self.base.projection(snapshot, origins)
        origins = record_origins(snapshot) if origins is None else origins
        inputs = _features(snapshot, origins, base)
        is_new = (origins[:, None] + np.arange(1, snapshot.horizon + 1)).ravel() >= self.rows
        told = _corrections(self.boosters, inputs, np.where(is_new, -1, _folds(snapshot, origins)))
        size = self.sizer.predict(inputs, num_threads=1).reshape(base.demand.shape)
        # What is always empty, as a night is, stays so.
        demand = base.demand + told.reshape(size.shape) * base.spread * (base.demand != 0)
        return replace(
            base, demand=np.maximum(demand, np.minimum(base.demand, 0)), spread=base.spread * size**0.75
        )


def _features(snapshot: Snapshot, origins: np.ndarray, projection: Projection) -> Array:
    """(origin and step, feature), none of which has a unit."""
    frequency, dates, calendar = snapshot.frequency, snapshot.dates, snapshot.calendar
    steps, season, cycle = np.arange(1, snapshot.horizon + 1), snapshot.season, frequency.cycle
    rows, actual = origins[:, None] + steps, snapshot.actual

    def earlier(period: int, times: int = 0) -> Array:
        """How the newest known value at the same point of a period stands to the forecast."""
        at = rows - period * (-(-steps // period) + times)
        return (np.where(at >= 0, actual[np.maximum(at, 0)], np.nan) - projection.demand) / projection.spread

    level = pd.Series(np.abs(snapshot.target)).rolling(cycle, min_periods=1).mean().to_numpy()[origins, None]
    weeks = np.array([earlier(cycle, back) for back in range(4)])
    columns = [
        projection.demand / np.where(level > 0, level, np.nan),
        weeks[0],
        np.median(np.nan_to_num(weeks), axis=0),
        np.asarray(dates.day_of_week)[rows],
        np.broadcast_to(steps * frequency.days // 1, rows.shape),
        *(calendar[key][rows] for key in ("day_off", "break_length") if key in calendar),
    ]
    if frequency.within_day:
        columns += [np.asarray(dates.hour * 60 + dates.minute)[rows], earlier(season)]
    else:
        columns.append(earlier(364))
    for name, values in zip(snapshot.known_names, snapshot.known.T, strict=True):
        if not name.startswith(CALENDAR_PREFIX):
            own = pd.Series(values / (np.abs(values[:cycle]).max() or 1.0))
            usual = [
                0,
                *(own.rolling(span, min_periods=1).mean() for span in (season, 2 * cycle)),
                own.shift(season),
            ]
            columns += [(own - each).to_numpy()[rows] for each in usual]
    return np.stack(columns, axis=-1).reshape(rows.size, -1).astype(np.float32)
