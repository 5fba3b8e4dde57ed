"""One model's fits on one series, joined into rows of forecasts with their distributions."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.backtest.plan import Plan
from forecast_cli.backtest.units import Fit, Outcome
from forecast_cli.core.distribution import LEVELS, RANGES, SCORES, around, mean_of, range_of
from forecast_cli.core.names import BOOKINGS, LEVEL
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _
from forecast_cli.data.dataset import Dataset
from forecast_cli.scoring import paths
from forecast_cli.scoring.metrics import mase_scale, quantile_loss
from forecast_cli.scoring.ranges import ErrorHistory, TooFewErrors, quantiles_at

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Timeline:
    """What the scorer knows of each row, through the last horizon."""

    dates: pd.DatetimeIndex
    actual: Array
    first_seen: Array
    """`actual` without hindsight, for what goes into a forecast's range."""
    holiday: np.ndarray
    """As it turned out, so it is only for scoring."""
    scale: float

    @classmethod
    def of(cls, dataset: Dataset, plan: Plan) -> Self:
        """Return the dataset's timeline, with the MASE scale of the rows through the first scored origin."""
        rows = len(dataset) + plan.horizon
        actual = np.concatenate([dataset.target.to_numpy(float), np.full(plan.horizon, np.nan)])
        holiday = dataset.calendar_columns(rows).get("holiday", np.full(rows, ""))
        return cls(
            dataset.dates(rows),
            actual,
            np.append(dataset.first_seen, np.full(plan.horizon, np.nan)),
            holiday,
            mase_scale(actual[: plan.origins[0] + 1], dataset.frequency.season),
        )

    def floor(self, origins: np.ndarray) -> Array:
        """Return the least forecast at each origin: zero while the series has never been negative, and else -inf."""
        return np.where(np.fmin.accumulate(self.actual)[origins] >= 0, 0.0, -np.inf)

    def at(self, rows: np.ndarray) -> Columns:
        """Return the date, the actual value and the holiday's name for each of these rows."""
        return {
            "date": self.dates.to_numpy()[rows],
            "actual": self.actual[rows],
            "holiday": self.holiday[rows],
        }


@dataclass(frozen=True)
class ModelForecasts:
    """Its arrays have a row for each origin: first those of a prediction's track record, then those that are scored."""

    fit: Fit
    """Any one of its fits."""
    timeline: Timeline
    origins: np.ndarray
    forecast: Array
    ceilings: Array
    quantiles: Array
    """(origin, level, step); NaN where there are none."""
    mean: Array
    in_sample: Array
    pieces: dict[str, Array]
    refusal: str | None
    """Why some scored forecasts have no quantiles."""
    carry_over: Array | None = None
    """How its errors are correlated, where a plug-in says so."""

    @classmethod
    def of(
        cls, repeats: list[list[Fit]], outcomes: dict[str, Outcome], timeline: Timeline, is_prediction: bool
    ) -> Self:
        """Return the forecasts of all the blocks in order, with the model's own quantiles or those of past errors.

        Several repeats become one forecaster, their mean.
        """
        fit = repeats[0][0]
        blocks = [[outcomes[each.key] for each in same] for same in zip(*repeats, strict=True)]
        failure = next((outcome.failure for block in blocks for outcome in block if outcome.failure), None)
        is_whole = [not any(outcome.failure for outcome in block) for block in blocks]
        origins = np.concatenate([each.block.origins for each in compress(repeats[0], is_whole)])
        blocks = list(compress(blocks, is_whole))

        def joined(name: str) -> Array:
            """Return the outcomes' array of this name, averaged over the repeats and joined over the blocks."""
            return np.concatenate(
                [np.mean([getattr(each, name) for each in block], axis=0) for block in blocks]
            )

        forecast, ceilings = joined("forecasts"), joined("ceilings")
        rows = origins[:, None] + np.arange(1, forecast.shape[1] + 1)
        holidays = fit.dataset.holidays_after(origins, forecast.shape[1])
        history = ErrorHistory(origins, forecast, timeline.first_seen[rows], holidays)
        refusal, last = None, blocks[-1][0]
        if all(outcome.quantiles is not None for block in blocks for outcome in block):
            quantiles = np.sort(joined("quantiles"), axis=1)
        else:
            quantiles, refusal = _from_errors(history, fit)
        if refusal and failure:
            refusal = _("its fit on earlier data failed ({cause})", cause=failure)
        kept = is_prediction | (origins >= fit.plan.origins[0])
        origins, forecast, ceilings, quantiles = (
            each[kept] for each in (origins, forecast, ceilings, quantiles)
        )
        quantiles = _bounded(around(quantiles, forecast), forecast, ceilings, timeline.floor(origins))
        quantiles = quantiles.clip(max=fit.dataset.capacity)
        first_scored = next(block for block in blocks if block[0].in_sample is not None)
        in_sample = np.mean([outcome.in_sample for outcome in first_scored], axis=0)  # type: ignore[arg-type]
        return cls(
            fit,
            timeline,
            origins,
            forecast,
            ceilings,
            quantiles,
            mean_of(quantiles),
            in_sample,
            last.pieces,
            refusal,
            last.carry_over,
        )

    @cached_property
    def first_scored(self) -> int:
        """Return the position in `origins` of the first that is scored."""
        return int(np.searchsorted(self.origins, self.fit.plan.origins[0]))

    @property
    def rows(self) -> np.ndarray:
        """Return the row of the timeline that each (origin, step) forecasts."""
        return self.origins[:, None] + np.arange(1, self.forecast.shape[1] + 1)

    def explained(self) -> dict[str, Array]:
        """Return the pieces of the last forecast, scaled to add up to it. They are those of its first repeat alone."""
        forecast, told = (
            self.forecast[-1],
            np.sum([np.zeros_like(self.forecast[-1]), *self.pieces.values()], 0),
        )
        factor = np.divide(forecast, told, out=np.ones(len(told)), where=(told > 0) & (forecast >= 0))
        pieces = {name: values * factor for name, values in self.pieces.items()}
        return pieces | {LEVEL: pieces.get(LEVEL, 0) + forecast - told * factor}

    def paths(self) -> Array | None:
        """Return sample paths from the last origin as (path, step), or None if it has no quantiles."""
        if np.isnan(self.quantiles[-1]).any():
            return None
        if self.carry_over is not None:
            return paths.paths(self.quantiles[-1], paths.correlated_errors(self.carry_over, self.fit.seed))
        past, frequency = self.timeline.actual[: self.origins[-1] + 1], self.fit.dataset.frequency
        horizon = self.fit.plan.horizon
        lasting = paths.persistence(past, frequency) * (paths.WITH_BOOKINGS if BOOKINGS in self.pieces else 1)
        # To be wrong about a season is an error that lasts, though no surprise so far could show it.
        by_step = lasting + (1 - lasting) * frequency.unseen_season(len(past), horizon)[:, None]
        return paths.paths(self.quantiles[-1], paths.wandering_errors(by_step, horizon, self.fit.seed))

    def chance_above(self, limit: float) -> Array:
        """Return the probability that each (origin, step) exceeds the limit, or NaN where it has no quantiles.

        It is the share of paths, worked out without drawing them.
        """
        from scipy.special import ndtr

        passed = paths.passes(self.quantiles, limit, self.ceilings[:, None])
        first = np.clip((~passed).sum(axis=1, keepdims=True), 1, len(LEVELS) - 1)
        low, high = (np.take_along_axis(self.quantiles, at, axis=1) for at in (first - 1, first))
        share = np.clip((limit - low) / np.where(high > low, high - low, np.inf), 0, 1)
        chance = ndtr(-SCORES[first - 1] - share * np.diff(SCORES)[first - 1])[:, 0]
        chance = np.where(passed.all(axis=1), 1.0, np.where(passed.any(axis=1), chance, 0.0))
        return np.where(np.isnan(self.mean), np.nan, chance)

    def scored_rows(self, limit: float | None = None) -> Columns:
        """Return the columns of the scored forecasts, with the chances of passing `limit` and of being full."""
        chosen = slice(self.first_scored, None)
        limits = {"chance_above": limit, "chance_full": self.fit.dataset.capacity}
        chances = {
            name: self.chance_above(each)[chosen].ravel()
            for name, each in limits.items()
            if each not in (None, np.inf)
        }
        return self._rows(chosen) | chances

    def calibration_rows(self) -> Columns:
        """Return the columns of the forecasts before the first scored origin, which are a prediction's track record."""
        return self._rows(slice(self.first_scored))

    def training_rows(self) -> Columns:
        """Return the columns of the in-sample fit, for the rows that have one."""
        rows = np.flatnonzero(~np.isnan(self.in_sample))
        return self.timeline.at(rows) | {"forecast": self.in_sample[rows]}

    def _rows(self, chosen: slice) -> Columns:
        """Return columns with a row per chosen origin and step: the forecast, the actual value and any intervals."""
        rows, quantiles = self.rows[chosen], self.quantiles[chosen]
        origins = np.repeat(self.origins[chosen], rows.shape[1])
        columns = self.timeline.at(rows.ravel()) | {
            "origin": self.timeline.dates.to_numpy()[origins],
            "step": rows.ravel() - origins,
            "forecast": self.forecast[chosen].ravel(),
        }
        if not np.isnan(quantiles).all():
            for percent in RANGES:
                columns[f"lower_{percent}"], columns[f"upper_{percent}"] = map(
                    np.ravel, range_of(quantiles, percent)
                )
            columns["mean"] = self.mean[chosen].ravel()
            columns["quantile_loss"] = quantile_loss(quantiles, self.timeline.actual[rows]).ravel()
        return columns


def _from_errors(history: ErrorHistory, fit: Fit) -> tuple[Array, str | None]:
    """Return quantiles as (origin, level, step) from the model's earlier errors, and why any are missing."""
    quantiles, refusal = np.full((len(history.origins), len(LEVELS), fit.plan.horizon), np.nan), None
    frequency, first = fit.dataset.frequency, fit.plan.origins[0]
    positions = np.flatnonzero((history.origins >= first) & fit.plan.has_ranges)
    # Within the day, the errors are modelled afresh once in 24 hours.
    days = (history.origins[positions] - first) // (frequency.season if frequency.within_day else 1)
    for own in np.split(positions, np.unique(days, return_index=True)[1])[1:]:
        try:
            quantiles[own] = quantiles_at(history, own, frequency.memory)
        except TooFewErrors as error:
            refusal = refusal or str(error)
    return quantiles, refusal


def _bounded(quantiles: Array, forecast: Array, ceilings: Array, floors: Array) -> Array:
    """Return the quantiles clipped to the floors and, where the forecast keeps to them, to the ceilings."""
    # A model that does not keep to the limit keeps its whole range. A mean of models may pass it by rounding.
    keeps_to_it = (forecast <= ceilings) | np.isclose(forecast, ceilings)
    most = np.where(keeps_to_it, np.maximum(ceilings, forecast), np.inf)
    return np.clip(quantiles, floors[:, None, None], most[:, None])
