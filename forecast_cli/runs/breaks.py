"""Totals of a prediction, over its holiday breaks and over its whole horizon. Their ranges are those of its paths."""

import itertools
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forecast_cli.backtest.forecasts import ModelForecasts
from forecast_cli.core.distribution import RANGES, around, range_of
from forecast_cli.core.snapshot import Array
from forecast_cli.core.stretches import stretches
from forecast_cli.runs.last_year import as_counted, break_a_year_before, year_in_periods
from forecast_cli.scoring.paths import passes, quantiles_of

Row = dict[str, object]


def _joined(names: np.ndarray) -> np.ndarray:
    """Where two places' breaks overlap they are one, under the name that has more days over the years."""
    days, joined = Counter(names), names.copy()
    for first, stop in stretches(names != ""):
        joined[first:stop] = max(names[first:stop], key=days.__getitem__)
    return joined


@dataclass(frozen=True)
class Totals:
    model: ModelForecasts
    scenario: Array | None = None
    """Its forecast and its mean, by step."""

    @cached_property
    def _paths(self) -> Array | None:
        return self.model.paths()

    def of_breaks(self) -> list[Row]:
        """`whole` is false when the break reaches outside the forecast."""
        dataset, rows = self.model.fit.dataset, self.model.rows[-1]
        names = dataset.calendar_columns(rows[-1] + 2).get("holiday")
        if names is None or not dataset.frequency.by_day:
            return []
        names = _joined(names)
        totals: list[Row] = []
        for name, group in itertools.groupby(range(len(rows)), key=lambda step: names[rows[step]]):
            if not name:
                continue
            steps = np.array(list(group))
            first, final = rows[steps[[0, -1]]]
            whole = name not in (names[first - 1], names[final + 1])
            start = int(np.flatnonzero(names[:first] != name).max(initial=-1)) + 1
            earlier = break_a_year_before(names == name, start, dataset.frequency)
            if not whole:  # A part of a break meets the same days of last year's.
                earlier = earlier[first - start :][: len(steps)]
            totals.append(
                {"holiday": str(name)} | self._span(steps) | {"whole": whole} | self._sums(steps, earlier)
            )
        return totals

    def of_horizon(self, limit: float | None) -> Row:
        """With a limit, `chance_above` is that of any one period passing it."""
        model, rows = self.model, self.model.rows[-1]
        steps = np.arange(len(rows))
        back = year_in_periods(model.fit.dataset.frequency, model.timeline.dates[rows[0]], len(rows))
        row = self._span(steps) | self._sums(steps, rows - back)
        if limit is not None and self._paths is not None:
            in_paths = passes(self._paths, limit, model.ceilings[-1]).any(axis=1).mean()
            row |= {"above": limit, "chance_above": max(in_paths, model.chance_above(limit)[-1].max())}
        return row

    def _span(self, steps: np.ndarray) -> Row:
        start, end = self.model.timeline.dates[self.model.rows[-1, steps[[0, -1]]]]
        return {"start": pd.Timestamp(start), "end": pd.Timestamp(end), "periods": len(steps)}

    def _over_time(self, values: Array) -> Array:
        """The sum along the last axis or, for a rate, the mean."""
        return values.mean(axis=-1) if self.model.fit.dataset.is_rate else values.sum(axis=-1)

    def _sums(self, steps: np.ndarray, earlier: np.ndarray) -> Row:
        expected = self.model.forecast[-1, steps]
        row: Row = {"forecast": self._over_time(expected)}
        if self._paths is not None:
            expected = self.model.mean[-1, steps]
            sums = self._over_time(self._paths[:, None, steps])
            quantiles = around(quantiles_of(sums), self._over_time(expected[None]))
            for percent in RANGES:
                lower, upper = range_of(quantiles, percent)
                row |= {f"lower_{percent}": lower.item(), f"upper_{percent}": upper.item()}
            row["mean"] = self._over_time(expected)
        if self.scenario is not None:
            row["scenario"], row["scenario_mean"] = self._over_time(self.scenario[:, steps])
        return row | self._against(expected.mean(), earlier)

    def _against(self, average: float, earlier: np.ndarray) -> Row:
        """`change` is per period, since a break's length differs between years."""
        dataset, before = self.model.fit.dataset, np.array([np.nan])
        if len(earlier) and earlier[0] >= 0 and earlier[-1] < len(dataset):
            counted = as_counted(dataset.target.to_numpy(float), dataset.frequency)
            before = np.where(dataset.target.index.isin(dataset.withheld), np.nan, counted)[earlier]
        return {
            "last_year": self._over_time(before),
            "last_year_periods": np.nan if np.isnan(before).any() else len(earlier),
            "change": average / before.mean() - 1 if before.sum() > 0 else np.nan,
        }
