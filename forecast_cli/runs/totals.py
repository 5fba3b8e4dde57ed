"""A prediction's totals: what has been counted, plus what is to come. Their ranges are those of its paths."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forecast_cli.backtest import spans
from forecast_cli.backtest.forecasts import ModelForecasts
from forecast_cli.core.distribution import RANGES, around, range_of
from forecast_cli.core.snapshot import Array
from forecast_cli.core.spans import DAY, Span
from forecast_cli.data.dataset import Dataset
from forecast_cli.runs.counted import Counted
from forecast_cli.runs.last_year import break_a_year_before, year_in_periods
from forecast_cli.scoring.paths import passes, quantiles_of

Row = dict[str, object]
MOST_ESTIMATED = 0.1
"""The share of last year's period that may be gaps, for it to be compared with."""


@dataclass(frozen=True)
class Totals:
    """One series' totals. `weights` say how much of each row counts, from its first through the horizon."""

    model: ModelForecasts
    counted: Counted

    @property
    def dataset(self) -> Dataset:
        return self.model.fit.dataset

    @property
    def dates(self) -> pd.DatetimeIndex:
        return self.model.timeline.dates

    @cached_property
    def _paths(self) -> Array | None:
        return self.model.paths()

    @cached_property
    def _breaks(self) -> list[Span]:
        return spans.breaks(self.dataset, len(self.dates) - len(self.dataset))

    @cached_property
    def _expected(self) -> Array:
        return self._with_past(self.model.forecast if self._paths is None else self.model.mean)

    def _with_past(self, coming: Array) -> Array:
        return np.append(self.counted.values, coming[-1])

    def _shown(self, weights: Array) -> Array:
        """Totals are made of means, but a lone period has one figure throughout a report: its forecast."""
        return self._with_past(self.model.forecast) if np.count_nonzero(weights) == 1 else self._expected

    def weights(self, span: Span) -> Array:
        return span.shares(self.dates, self.dataset.frequency)

    def of_horizon(self, limit: float | None) -> Row:
        """With a limit, `chance_above` is that of any one period passing it."""
        model, rows = self.model, self.model.rows[-1]
        back = year_in_periods(self.dataset.frequency, self.dates[rows[0]], len(rows))
        row = self._of_rows(rows, rows - back)
        if limit is not None and self._paths is not None:
            in_paths = passes(self._paths, limit, model.ceilings[-1]).any(axis=1).mean()
            row |= {"above": limit, "chance_above": max(in_paths, model.chance_above(limit)[-1].max())}
        return row

    def of_breaks(self) -> list[Row]:
        """One that is under way counts from its first day. `whole` is false if it goes on past the forecast."""
        found, frequency, now = [], self.dataset.frequency, len(self.dataset)
        points, stop = self._with_past(self.model.forecast), frequency.ends(self.dates[-1:])[0]
        for span in (span for span in self._breaks if span.stop > self.dates[now]):
            rows, before = np.flatnonzero(self.weights(span)), break_a_year_before(span, self._breaks)
            earlier = (
                np.flatnonzero(self.weights(before)) if before and before.start >= self.dates[0] else rows[:0]
            )
            is_whole = span.start >= self.dates[0] and span.stop <= stop
            by_day = pd.Series(points[rows]).groupby(self.dates[rows].normalize())
            days = by_day.mean() if self.dataset.is_rate else by_day.sum()
            # A part of a break meets the same days of last year's.
            row = self._of_rows(rows, earlier if is_whole else earlier[: len(rows)])
            row |= {"whole": is_whole, "peak": days.idxmax(), "at_peak": days.max()}
            so_far = self._over_time(self.weights(span)[:now], self.counted.values)
            found.append({"holiday": span.name} | row | {"so_far": so_far if rows[0] < now else np.nan})
        return found

    def of_period(self, span: Span, goal: float | None) -> Row:
        weights, now = self.weights(span), len(self.dataset)
        so_far = self._over_time(weights[:now], self.counted.values)
        row: Row = {"period": span.name, "so_far": so_far}
        row["to_come"] = self._over_time(weights[now:], self._shown(weights)[now:])
        row["forecast"] = self._over_time(weights, self._shown(weights))
        row |= self._ranges(weights) | {"last_year": self._last_year(span)}
        left = span.stop - max(span.start, self.dataset.frequency.starts(self.dates)[now])
        days = max(left / DAY, 0)
        if goal is not None and (samples := self._samples(weights)) is not None:
            row |= {"goal": goal, "chance_goal": (samples >= goal).mean()}
            if days and self.dataset.is_rate:
                row["pace"] = (goal * weights.sum() - so_far * weights[:now].sum()) / weights[now:].sum()
            elif days:
                row["pace"] = max(goal - so_far, 0) / days
        elif goal is not None:
            row["goal"] = goal
        estimated = self._over_time(weights[:now], self.counted.estimated)
        return row | {
            "start": span.start,
            "end": span.stop - DAY,
            "days_to_come": days,
            "estimated": estimated,
        }

    def _over_time(self, weights: Array, values: Array) -> float:
        """The sum or, for a rate, the mean."""
        if not self.dataset.is_rate:
            return float(weights @ values)
        return weights @ values / weights.sum() if weights.any() else np.nan

    def _samples(self, weights: Array) -> Array | None:
        """The total on each path."""
        if self._paths is None:
            return None
        past, coming = np.split(weights, [len(self.dataset)])
        samples = past @ self.counted.values + self._paths @ coming
        if gaps := (past * self.counted.is_gap).astype(bool).sum():
            # An estimate is as unsure as a forecast of as many periods, and errs apart from it.
            like = np.roll(self._paths[:, :gaps].sum(axis=1), 1)
            samples += past @ self.counted.estimated * (like - like.mean()) / (np.abs(like).mean() or 1)
        return samples / weights.sum() if self.dataset.is_rate else samples

    def _ranges(self, weights: Array) -> Row:
        if (samples := self._samples(weights)) is None:
            return {}
        expected, coming = np.array([self._over_time(weights, self._expected)]), weights[len(self.dataset) :]
        quantiles = around(quantiles_of(samples[:, None]), expected)
        if np.count_nonzero(weights) == coming.max() == 1:  # The paths would only blur a lone period's own.
            quantiles = self.model.quantiles[-1][:, coming > 0]
        return {
            f"{end}_{percent}": bound.item()
            for percent in RANGES
            for end, bound in zip(("lower", "upper"), range_of(quantiles, percent), strict=True)
        }

    def _of_rows(self, rows: np.ndarray, earlier: np.ndarray) -> Row:
        """`change` is per period, since a break's length differs between years."""
        weights, points = (
            np.bincount(rows, minlength=len(self.dates)).astype(float),
            self._with_past(self.model.forecast),
        )
        row: Row = {"start": self.dates[rows[0]], "end": self.dates[rows[-1]], "periods": len(rows)}
        row |= {"forecast": self._over_time(weights, points)} | self._ranges(weights)
        if self._paths is not None:
            row["mean"] = self._over_time(weights, self._expected)
        if (
            not (len(earlier) and earlier[0] >= 0 and earlier[-1] < len(self.dataset))
            or self.counted.is_gap[earlier].any()
        ):
            return row | dict.fromkeys(["last_year", "last_year_periods", "change"], np.nan)
        average, before = self._shown(weights)[rows].mean(), self.counted.values[earlier]
        return row | {
            "last_year": self._over_time(np.ones(len(before)), before),
            "last_year_periods": len(earlier),
            "change": average / before.mean() - 1 if before.sum() > 0 else np.nan,
        }

    def _last_year(self, span: Span) -> float:
        before = break_a_year_before(span, self._breaks) if span.kind == "holiday" else span.a_year_before()
        starts = self.dataset.frequency.starts(self.dates)
        if before is None or before.start < starts[0] or before.stop > starts[len(self.dataset)]:
            return np.nan
        weights = self.weights(before)[: len(self.dataset)]
        is_known = weights @ np.abs(self.counted.estimated) <= MOST_ESTIMATED * (
            weights @ np.abs(self.counted.values)
        )
        return self._over_time(weights, self.counted.values) if is_known else np.nan
