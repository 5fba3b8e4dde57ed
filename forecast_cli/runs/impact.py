"""What an event was worth: what came, less what was expected, against the misses of the same test at earlier dates."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from forecast_cli.backtest.collect import collect
from forecast_cli.backtest.forecasts import Columns, ModelForecasts
from forecast_cli.backtest.job import Job
from forecast_cli.backtest.units import Outcome
from forecast_cli.core.errors import Failure, ForecastError
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.gaps import runs_text
from forecast_cli.runs.long_tables import data_table, stacked
from forecast_cli.runs.periods import ratio
from forecast_cli.runs.results import Manifest, Results
from forecast_cli.runs.tables import results_of

FEWEST_TESTS = 4
ENOUGH_TO_RANK = 19
"""With fewer separate tests, even the largest miss would not cover 95% of new ones."""
SHRINKAGE = 2.0
"""How many tests the belief that controls tell nothing is worth, for each control."""


@dataclass(frozen=True)
class Tests:
    """One series' arrays of (test, step), the span itself last. All are zero where there is no actual value."""

    dataset: Dataset
    dates: np.ndarray
    is_seen: np.ndarray
    actual: Array
    expected: Array
    spread: Array
    """How far off the model thought it might be or, if it does not say, the expected value itself."""

    @classmethod
    def of(cls, model: ModelForecasts, count: int) -> Self:
        """Return a model's tests. A series that began late has no values in the first of all `count`."""
        actual, has_ranges = model.timeline.actual[model.rows], model.fit.plan.has_ranges
        expected = model.mean if has_ranges else model.forecast
        spread = model.quantiles[:, -4] - model.quantiles[:, 3] if has_ranges else np.abs(expected)
        is_seen, late = ~np.isnan(actual), ((count - len(actual), 0), (0, 0))
        arrays = (np.pad(np.where(is_seen, each, 0), late) for each in (actual, expected, spread))
        dates = np.pad(model.timeline.dates.to_numpy()[model.rows], late, "edge")
        return cls(model.fit.dataset, dates, np.pad(is_seen, late), *arrays)

    @property
    def misses(self) -> Array:
        """Return the miss of each test's total, as a share of what was expected."""
        size = np.abs(self.expected).sum(axis=1)
        return (self.actual - self.expected).sum(axis=1) / np.maximum(size, 0.1 * size.mean() or 1)

    @property
    def earlier(self) -> np.ndarray:
        """Return the tests before the span that have at least half as many values as it has."""
        counts = self.is_seen.sum(axis=1)
        return np.flatnonzero(counts[:-1] >= max(counts[-1] / 2, 1))

    def given(self, controls: Array) -> Self:
        """Return the tests with what was expected moved as far as the controls' `misses` (test, control) tell.

        Each earlier test is moved by a fit to the others, so that its miss stays an honest one.
        """
        if len(earlier := self.earlier) < FEWEST_TESTS:
            return self
        past, own, moves = controls[earlier], self.misses[earlier], np.zeros(len(controls))
        gram = past.T @ past
        solver = np.linalg.pinv(gram + SHRINKAGE * np.trace(gram) / len(past) * np.eye(len(gram))) @ past.T
        leverage = np.einsum("tc,ct->t", past, solver)
        moves[earlier] = own - (own - past @ solver @ own) / (1 - leverage)
        moves[-1] = controls[-1] @ solver @ own
        return replace(self, expected=self.expected + np.maximum(moves, -1)[:, None] * np.abs(self.expected))

    def margin(self, steps: slice | list = slice(None)) -> float:
        """Return how far the total of these steps may miss, 19 times in 20. NaN with too few tests."""
        from scipy.special import stdtrit

        earlier, spread = self.earlier, self.spread[:, steps].sum(axis=1)
        if len(earlier) < FEWEST_TESTS:
            return math.nan
        spread = np.maximum(spread, 0.1 * spread.mean() or 1)
        sizes = (np.abs((self.actual - self.expected)[:, steps].sum(axis=1)) / spread)[earlier]
        # Tests that overlap miss together.
        separate = min(
            len(sizes), len(np.unique(self.dates[earlier][:, steps])) / self.dates[:, steps].shape[1]
        )
        if separate >= ENOUGH_TO_RANK:
            return np.quantile(sizes, 0.95, method="weibull") * spread[-1]
        return stdtrit(separate, 0.975) * np.sqrt(np.mean(sizes**2)) * spread[-1]

    @property
    def floor(self) -> float:
        """Return the least that can have been expected: zero, unless the series can be negative."""
        return 0 if self.dataset.target.min() >= 0 else -np.inf

    def totals(self, tests: np.ndarray | list[int]) -> Columns:
        """Return a row for each of these tests. A rate is averaged."""
        periods = self.is_seen.sum(axis=1)[tests] if self.dataset.is_rate else 1
        actual, expected = np.sum([self.actual, self.expected], axis=2)[:, tests] / periods
        ends = {"start": self.dates[tests, 0], "end": self.dates[tests, -1]}
        return ends | {"actual": actual, "expected": expected, "effect": actual - expected}

    def impact(self) -> dict[str, Any]:
        """Return the span's row, with the range of its effect."""
        row = self.totals([-1])
        effect, margin = (
            row["effect"],
            self.margin() / (self.is_seen[-1].sum() if self.dataset.is_rate else 1),
        )
        return row | {
            "lower_95": effect - margin,
            "upper_95": np.minimum(effect + margin, row["actual"] - self.floor),
            "change": ratio(effect, row["expected"]),
            "tests": len(self.earlier),
        }

    def by_date(self) -> dict[str, Any]:
        """Return the span's rows, as forecasts.csv has them."""
        steps, dates = np.flatnonzero(self.is_seen[-1]), self.dataset.target.index
        expected, margins = self.expected[-1, steps], [self.margin([step]) for step in steps]
        rows = {
            "repeat": 0,
            "origin": dates[dates < self.dates[-1, 0]].to_numpy()[-1],
            "date": self.dates[-1, steps],
        }
        return rows | {
            "step": steps + 1,
            "actual": self.actual[-1, steps],
            "forecast": expected,
            "lower_95": np.maximum(expected - margins, self.floor),
            "upper_95": expected + margins,
        }


def _sum(dataset: Dataset, parts: list[Tests]) -> Tests:
    """Return the tests of a network's total or subtotal."""
    is_seen, *arrays = np.sum(
        [(part.is_seen, part.actual, part.expected, part.spread) for part in parts], axis=0
    )
    return Tests(dataset, max(parts, key=lambda part: len(part.dataset)).dates, is_seen > 0, *arrays)


def impact_results(
    job: Job, outcomes: dict[str, Outcome], manifest: Manifest, controls: Collection[str]
) -> Results:
    """Return the impact. The `controls` are taken to be unaffected: they have no row, and add nothing to an effect."""
    found = collect(job.fits(), outcomes, is_prediction=True)
    manifest.failures += found.failures
    count = max((len(model.origins) for model in found.models), default=0)
    tests = {model.fit.dataset.series: Tests.of(model, count) for model in found.models}
    if lacking := [name for name in controls if name not in tests]:
        raise ForecastError(
            _("these controls could not be forecast over the span: {names}.", names=listed(lacking))
        )
    if len(tests) == len(controls):
        raise ForecastError(
            _("nothing could be forecast. {causes}", causes=listed((f.cause for f in manifest.failures), 2))
        )
    misses = np.array([tests[name].misses for name in controls]).T
    for name, own in tests.items() if controls else ():
        as_expected = replace(own, expected=own.actual, spread=0 * own.spread)
        tests[name] = as_expected if name in controls else own.given(misses)

    sums, failed = {}, {failure.series for failure in manifest.failures}
    for total in job.hierarchy.sums if job.hierarchy else ():
        parts = job.sums[str(total.series)]
        if lost := failed.intersection(parts):
            manifest.failures.append(
                Failure(series=total.series, cause=_("it would lack {part}", part=min(map(str, lost))))
            )
        elif (tests.keys() & parts) - set(controls):
            sums[total.series] = _sum(total, [tests[part] for part in parts if part in tests])
    shown = sums | {name: own for name, own in tests.items() if name not in controls}
    manifest.controls, manifest.record.series = list(controls), list(filter(None, shown))
    manifest.warnings += _gaps([own for name, own in shown.items() if name not in sums])
    tables = {
        "impact": stacked({name: own.impact() for name, own in shown.items()}),
        "placebos": stacked({name: own.totals(own.earlier) for name, own in shown.items()}),
    }
    tables["forecasts"] = stacked(
        {name: {"model": job.entries[0].name} | own.by_date() for name, own in shown.items()}
    )
    tables["data"] = data_table(own.dataset for own in shown.values())
    return results_of(job, manifest, tables)


def _gaps(series: list[Tests]) -> list[str]:
    """Return a warning on the dates of the span that any of these series lacks."""
    first = series[0]
    is_seen = np.all([own.is_seen[-1] for own in series if own.dates.shape == first.dates.shape], axis=0)
    if not (gaps := stretches(~is_seen)):
        return []
    return [
        notice(
            "gaps_in_span",
            "Values that are missing are left out of both the actual and the expected figures: {spans}.",
            spans=runs_text(pd.DatetimeIndex(first.dates[-1]), gaps, first.dataset.frequency),
        )
    ]
