"""One model's fits on one series, joined into rows of forecasts with their intervals."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.backtest.plan import Plan
from forecast_cli.backtest.units import Fit, Outcome
from forecast_cli.core.snapshot import Array
from forecast_cli.data.dataset import Dataset
from forecast_cli.scoring.intervals import ErrorHistory, TooFewErrors, half_widths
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
class ModelForecasts:
    fit: Fit
    """Any one of its fits."""
    timeline: Timeline
    history: ErrorHistory
    last_ceiling: Array
    in_sample: Array
    calibration_failure: str

    @classmethod
    def of(cls, fits: list[Fit], outcomes: dict[str, Outcome], timeline: Timeline) -> Self:
        done = [(fit, outcomes[fit.key]) for fit in fits]
        origins = np.concatenate(
            [fit.block.origins for fit, outcome in done if outcome.forecasts is not None]
        )
        forecast = np.vstack([outcome.forecasts for _, outcome in done if outcome.forecasts is not None])
        rows = origins[:, None] + np.arange(1, forecast.shape[1] + 1)
        history = ErrorHistory(origins, forecast, timeline.actual[rows], timeline.holiday[rows] != "")
        in_sample = next(outcome.in_sample for _, outcome in done if outcome.in_sample is not None)
        failure = next((outcome.failure for _, outcome in done if outcome.failure), "")
        ceilings = done[-1][1].ceilings
        assert ceilings is not None
        return cls(fits[0], timeline, history, ceilings[-1], in_sample, failure)

    @classmethod
    def mean(cls, repeats: list[Self]) -> Self:
        """Repeats as one forecaster."""
        first = repeats[0]
        alike = [model for model in repeats if np.array_equal(model.history.origins, first.history.origins)]
        forecast = np.mean([model.history.forecast for model in alike], axis=0)
        in_sample = np.mean([model.in_sample for model in alike], axis=0)
        return replace(first, history=replace(first.history, forecast=forecast), in_sample=in_sample)

    @cached_property
    def first_scored(self) -> int:
        return int(np.searchsorted(self.history.origins, self.fit.plan.origins[0]))

    @cached_property
    def widths(self) -> tuple[Array, str]:
        """(level, scored origin, step), NaN where intervals are refused, and the reason for that."""
        history, reason = self.history, ""
        widths = np.full((len(LEVELS), *history.forecast.shape), np.nan)
        for position in range(self.first_scored, len(history.origins)):
            try:
                widths[:, position] = half_widths(history, position, self.fit.dataset.frequency.memory)
            except TooFewErrors as error:
                reason = reason or str(error)
        if reason and self.calibration_failure:
            reason = f"its fit on earlier data failed ({self.calibration_failure})"
        return widths[:, self.first_scored :], reason

    def floor(self) -> Array:
        """For each scored origin: zero while the series has never been negative."""
        lowest = np.fmin.accumulate(self.timeline.actual)[self.history.origins[self.first_scored :]]
        return np.where(lowest >= 0, 0.0, -np.inf)

    def ceiling(self) -> Array:
        """For each step of a prediction: the capacity or, on a listed closure, the most that one has had."""
        dataset, forecast = self.fit.dataset, self.history.forecast[-1]
        rows = len(dataset)
        if self.history.origins[-1] < rows - 1:
            return np.full(len(forecast), np.inf)  # A backtest scores its intervals as they were calibrated.
        most = self.last_ceiling
        # A model that does not keep to the limit keeps its whole range. A mean of models may pass it by rounding.
        return np.where((forecast <= most) | np.isclose(forecast, most), np.maximum(most, forecast), np.inf)

    def scored_rows(self, intervals: bool) -> Columns:
        chosen = slice(self.first_scored, None)
        columns = self._rows(chosen)
        if intervals and not np.isnan(self.widths[0]).all():
            forecast = self.history.forecast[chosen]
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
        rows = self.history.rows[chosen]
        origins = np.repeat(self.history.origins[chosen], rows.shape[1])
        return self.timeline.at(rows.ravel()) | {
            "origin": self.timeline.dates.to_numpy()[origins],
            "step": rows.ravel() - origins,
            "forecast": self.history.forecast[chosen].ravel(),
        }
