"""Extremely randomised trees that forecast a day or an hour from the most similar ones in the past."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from forecast_cli.core import closures
from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array, Forecast, Snapshot
from forecast_cli.models import lags
from forecast_cli.models.calendar.scale import Scale
from forecast_cli.models.scaling import Scaler

WEEKS_READ = 4
HISTORY_DAYS = 1100
MOST_SAMPLES = 5000
LEAST_ORIGINS = 40
TREES = 40
SLIP = 6
"""In typical changes from one week to the next."""


@dataclass(frozen=True)
class Trees(Fitted):
    scale: Scale
    known: Scaler
    forest: Any

    @classmethod
    def of(cls, snapshot: Snapshot, rng: np.random.Generator) -> Self:
        from sklearn.ensemble import ExtraTreesRegressor

        values = closures.when_open(snapshot)
        scale = Scale.of(values, 0.5, snapshot.season, from_growth=False)
        origins = np.arange(
            max(
                WEEKS_READ * snapshot.frequency.cycle,
                len(snapshot) - HISTORY_DAYS * snapshot.frequency.cycle // 7,
            ),
            snapshot.origin,
        )
        origins = origins[snapshot.usable[origins]]
        if len(origins) > MOST_SAMPLES:
            origins = rng.choice(origins, MOST_SAMPLES, replace=False)
        rows = origins[:, None] + np.arange(1, snapshot.horizon + 1)
        values = np.where(_slips(snapshot, scale), np.nan, values)
        wanted = np.append(scale.scale(values), np.full(snapshot.horizon, np.nan))
        origin_of, step_of = np.nonzero(~np.isnan(wanted[rows]))
        if len(np.unique(origin_of)) < LEAST_ORIGINS:
            raise TooFewRows(WEEKS_READ * snapshot.frequency.cycle + LEAST_ORIGINS + 1, len(snapshot))
        known = Scaler.standard(snapshot.known[: len(snapshot)])
        drawn = rng.permutation(len(origin_of))[:MOST_SAMPLES]
        origins, steps = origins[origin_of[drawn]], step_of[drawn] + 1
        inputs, level = _inputs(snapshot, scale, known, origins, steps)
        forest = ExtraTreesRegressor(
            TREES, min_samples_leaf=3, max_features=0.4, random_state=rng.integers(2**31)
        )
        return cls(scale, known, forest.fit(inputs, wanted[origins + steps] - level))

    def predict(self, snapshot: Snapshot) -> Forecast:
        steps = np.arange(1, snapshot.horizon + 1)
        inputs, level = _inputs(snapshot, self.scale, self.known, np.full(len(steps), snapshot.origin), steps)
        votes = [tree.predict(inputs, check_input=False) for tree in self.forest.estimators_]
        return self.scale.unscale(level + np.median(votes, axis=0))

    def in_sample(self, snapshot: Snapshot) -> Array:
        return np.full(len(snapshot), np.nan)


def _special(snapshot: Snapshot) -> np.ndarray:
    """The rows, through the origin, that the calendar sets apart."""
    if not (calendar := snapshot.calendar):
        return np.zeros(len(snapshot), bool)
    special = (calendar["holiday_break"] + calendar["makeup_workday"] > 0) | (calendar["days_to_break"] == 1)
    return special[: len(snapshot)]


def _slips(snapshot: Snapshot, scale: Scale) -> np.ndarray:
    """Storms and typing slips: far from both of the last two weeks, unlike their neighbours, for no known reason."""
    values = pd.Series(scale.scale(snapshot.target))
    changes = pd.DataFrame({back: values.diff(back * snapshot.frequency.cycle) for back in (1, 2)})
    usual = changes.rolling(snapshot.season, min_periods=1).median()
    return ((changes - usual).abs() > SLIP).all(axis=1).to_numpy() & ~_special(snapshot)


def _ordinary(snapshot: Snapshot, scale: Scale) -> tuple[Array, np.ndarray]:
    """The series with each odd row replaced by the week before, and where those are."""
    values, week = scale.scale(snapshot.target), snapshot.frequency.cycle
    odd = np.isnan(closures.when_open(snapshot)) | _special(snapshot) | _slips(snapshot, scale)
    for row in np.flatnonzero(odd[week:]) + week:
        values[row] = values[row - week]
    return values, odd


def _inputs(
    snapshot: Snapshot, scale: Scale, known: Scaler, origins: lags.Origins, steps: lags.Origins
) -> tuple[np.ndarray, Array]:
    """A row for each origin and step, and the level of the last week, from which the trees forecast the change."""
    values, odd = _ordinary(snapshot, scale)
    week, dates, rows = snapshot.frequency.cycle, snapshot.dates, origins + steps
    weekly, monthly = (
        pd.Series(values).rolling(span, min_periods=1).mean().to_numpy() for span in (week, 4 * week)
    )

    def past(series: Array, wanted: lags.Origins) -> Array:
        return series[np.clip(wanted, 0, origins)]

    level, year = weekly[origins], 52 * week
    alike = [past(values, rows - week * (-(-steps // week) + back)) for back in range(WEEKS_READ)]
    angle = np.asarray(dates.day_of_year)[rows] / 365.25 * 2 * np.pi
    columns = [
        steps,
        np.asarray(dates.day_of_week)[rows],
        np.sin(angle),
        np.cos(angle),
        (origins >= year) * (past(weekly, rows - year + week // 2) - past(weekly, origins - year)),
        alike[0] - level,
        alike[1] - past(weekly, origins - week),
        np.mean(alike, axis=0) - monthly[origins],
        values[origins] - past(values, origins - week),
        level - past(weekly, origins - week),
        level - monthly[origins],
        odd[origins],
        *(column[rows] for column in _foreseen(snapshot, known)),
    ]
    if snapshot.frequency == Frequency.HOURLY:
        columns += [np.asarray(dates.hour)[rows], past(values, rows - 24 * -(-steps // 24)) - level]
    return np.column_stack(columns).astype(np.float32), level


def _foreseen(snapshot: Snapshot, known: Scaler) -> list[Array]:
    calendar = snapshot.calendar
    named = zip(snapshot.known_names, known.scale(snapshot.known).T, strict=True)
    own = [column for name, column in named if not name.startswith(CALENDAR_PREFIX)]
    if not calendar:
        return own
    columns = [
        calendar[key] for key in ("day_off", "break_day", "break_length", "public_holiday", "makeup_workday")
    ]
    columns += [values for key, values in calendar.items() if "@" in key or key == "event"]
    columns.append(calendar["break_length"] - calendar["break_day"])
    columns += [
        (calendar[key] > 0) / np.maximum(calendar[key], 1) for key in ("days_to_break", "days_since_break")
    ]
    if "lunar_offset" in calendar:
        columns.append(np.clip(calendar["lunar_offset"], -25, 30))
    return own + columns
