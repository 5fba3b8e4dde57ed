"""One model's units on one series, joined into rows of forecasts with their intervals."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.backtest.plan import Plan
from forecast_cli.backtest.units import Outcome, Unit
from forecast_cli.core.snapshot import Array
from forecast_cli.data.dataset import Dataset
from forecast_cli.models.calendar.closures import listed_as_closed
from forecast_cli.models.calendar.scale import capacity
from forecast_cli.scoring.intervals import Record, TooFewErrors, half_widths
from forecast_cli.scoring.metrics import LEVELS, mase_scale

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Timeline:
    """What the scorer knows of each row, through the last horizon."""

    dates: pd.DatetimeIndex
    actual: Array
    holiday: np.ndarray
    scale: float

    @classmethod
    def of(cls, dataset: Dataset, plan: Plan) -> Self:
        rows = len(dataset) + plan.horizon
        actual = np.concatenate([dataset.target.to_numpy(float), np.full(plan.horizon, np.nan)])
        holiday = dataset.calendar_columns(rows).get("holiday", np.full(rows, ""))
        return cls(
            dataset.dates(rows),
            actual,
            holiday,
            mase_scale(actual[: plan.origins[0] + 1], dataset.frequency.season),
        )

    def at(self, rows: np.ndarray) -> Columns:
        return {
            "date": self.dates.to_numpy()[rows],
            "actual": self.actual[rows],
            "holiday": self.holiday[rows],
        }


@dataclass(frozen=True)
class Track:
    unit: Unit
    """Any one of its units."""
    timeline: Timeline
    record: Record
    in_sample: Array
    calibration_failure: str

    @classmethod
    def of(cls, units: list[Unit], outcomes: dict[str, Outcome], timeline: Timeline) -> Self:
        done = [(unit, outcomes[unit.key]) for unit in units]
        origins = np.concatenate(
            [unit.block.origins for unit, outcome in done if outcome.forecasts is not None]
        )
        forecast = np.vstack([outcome.forecasts for _, outcome in done if outcome.forecasts is not None])
        rows = origins[:, None] + np.arange(1, forecast.shape[1] + 1)
        record = Record(origins, forecast, timeline.actual[rows], timeline.holiday[rows] != "")
        in_sample = next(outcome.in_sample for _, outcome in done if outcome.in_sample is not None)
        return cls(units[0], timeline, record, in_sample, max(outcome.failure for _, outcome in done))

    @classmethod
    def mean(cls, repeats: list[Self]) -> Self:
        """Repeats as one forecaster."""
        first = repeats[0]
        alike = [track for track in repeats if np.array_equal(track.record.origins, first.record.origins)]
        forecast = np.mean([track.record.forecast for track in alike], axis=0)
        in_sample = np.mean([track.in_sample for track in alike], axis=0)
        return replace(first, record=replace(first.record, forecast=forecast), in_sample=in_sample)

    @cached_property
    def first_scored(self) -> int:
        return int(np.searchsorted(self.record.origins, self.unit.plan.origins[0]))

    @cached_property
    def widths(self) -> tuple[Array, str]:
        """(level, scored origin, step), NaN where intervals are refused, and the reason for that."""
        record, reason = self.record, ""
        widths = np.full((len(LEVELS), *record.forecast.shape), np.nan)
        for position in range(self.first_scored, len(record.origins)):
            try:
                widths[:, position] = half_widths(record, position, self.unit.dataset.frequency.memory)
            except TooFewErrors as error:
                reason = reason or str(error)
        if reason and self.calibration_failure:
            reason = f"its fit on earlier data failed ({self.calibration_failure})"
        return widths[:, self.first_scored :], reason

    def floor(self) -> Array:
        """For each scored origin: zero while the series has never been negative."""
        lowest = np.fmin.accumulate(self.timeline.actual)[self.record.origins[self.first_scored :]]
        return np.where(lowest >= 0, 0.0, -np.inf)

    def ceiling(self) -> Array:
        """For each step of a prediction: the capacity or, on a listed closure, the most that one has had."""
        dataset, forecast = self.unit.dataset, self.record.forecast[-1]
        rows = len(dataset)
        if self.record.origins[-1] < rows - 1:
            return np.full(len(forecast), np.inf)  # A backtest scores its intervals as they were calibrated.
        actual = self.timeline.actual
        closed = listed_as_closed(dataset.calendar_columns(len(actual)), len(actual))
        most = np.where(closed[rows:], np.nanmax(actual[closed], initial=0.0), capacity(actual))
        # A model that does not keep to the limit keeps its whole range. A mean of models may pass it by rounding.
        return np.where((forecast <= most) | np.isclose(forecast, most), np.maximum(most, forecast), np.inf)

    def scored_rows(self, intervals: bool) -> Columns:
        chosen = slice(self.first_scored, None)
        columns = self._rows(chosen)
        if intervals and not np.isnan(self.widths[0]).all():
            forecast = self.record.forecast[chosen]
            for level, width in zip(LEVELS, self.widths[0], strict=True):
                columns[f"lower_{level}"] = np.maximum(forecast - width, self.floor()[:, None]).ravel()
                columns[f"upper_{level}"] = np.minimum(forecast + width, self.ceiling()).ravel()
        return columns

    def calibration_rows(self) -> Columns:
        return self._rows(slice(self.first_scored))

    def training_rows(self) -> Columns:
        rows = np.flatnonzero(~np.isnan(self.in_sample))
        return self.timeline.at(rows) | {"forecast": self.in_sample[rows]}

    def _rows(self, chosen: slice) -> Columns:
        rows = self.record.rows[chosen]
        origins = np.repeat(self.record.origins[chosen], rows.shape[1])
        return self.timeline.at(rows.ravel()) | {
            "origin": self.timeline.dates.to_numpy()[origins],
            "step": rows.ravel() - origins,
            "forecast": self.record.forecast[chosen].ravel(),
        }
