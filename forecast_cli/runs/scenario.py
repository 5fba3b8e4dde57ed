"""What if: a prediction under the rows of one more calendar file."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from forecast_cli.backtest.collect import collect
from forecast_cli.backtest.execute import execute
from forecast_cli.backtest.forecasts import ModelForecasts
from forecast_cli.backtest.job import Job
from forecast_cli.backtest.workers import Workers
from forecast_cli.core.distribution import around
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.limits import Limits
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import N_, _, listed
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.calendar.days import OwnDay
from forecast_cli.data.calendar.own_days import read_own_days, require_whole_periods
from forecast_cli.data.calendars import names_of, series_names
from forecast_cli.data.dataset import Dataset
from forecast_cli.runs.own_rows import covered_shares, days_within, edges_from, has_history, row_text
from forecast_cli.runs.periods import ratio
from forecast_cli.runs.prediction import BySeries


class _Part:
    """One series that is no sum, under those of the scenario's rows that fall inside its horizon."""

    baseline: Array
    """Its point and its mean as (2, step). This and the next three are set by `change`."""
    values: Array
    """The same under the scenario."""
    most: Array
    """The most that each of those can count."""
    is_free: np.ndarray
    """The steps that may be moved to meet a value: those that are open, and have no narrower value."""
    refit: Array
    """The model's forecast under the learnt rows."""

    def __init__(self, dataset: Dataset, horizon: int, rows: list[OwnDay]) -> None:
        self.dataset, self.horizon = dataset, horizon
        self.edges = edges_from(len(dataset), dataset, horizon)
        self.shares = {row: covered_shares(row, self.edges) for row in rows}
        self.rows = rows = [row for row in rows if self.shares[row].any()]
        self.learnt = [row for row in rows if _basis(row) == "learnt" and has_history(row, dataset)]
        """The rows that the model answers."""

    def under(self, rows: Iterable[OwnDay]) -> Dataset:
        """Return the dataset with the days of these rows that are forecast. The past stays as it was."""
        days = days_within(self.edges)
        coming = [
            OwnDay(days[first], row.name, row.kind, days[stop - 1])
            for row in sorted(rows, key=lambda row: row.precedence)
            for first, stop in stretches(row.covers(days))
        ]
        return replace(self.dataset, calendar=(self.dataset.calendar or Calendar(())).with_days(coming))

    def holds_all_of(self, row: OwnDay) -> bool:
        """Return whether a row that falls in the horizon takes neither the period before it nor the one after."""
        before, *_inside, after = covered_shares(
            row, edges_from(-self.horizon - 2, self.dataset, self.horizon + 1)
        )
        return not (before or after)

    def change(self, model: ModelForecasts, sums: Container[str]) -> None:
        """Set `values` to the model's forecast under the series' learnt rows, own changes and closures."""
        values = self.baseline = _point_and_mean(model)
        point = values[0]
        if self.learnt:
            # The mean moves in the proportion in which the model's own forecast moved.
            moved = np.where(point > 0, values * ratio(self.refit, point), values + self.refit - point)
            values = np.where(self._reach(), moved, values)
        most = np.maximum(model.ceilings[-1], values)
        for row in self.rows:
            if row.change is not None and row.series not in sums:
                values = values * (1 + row.change * self.shares[row])
        values = np.minimum(values, most)
        closures = [row for row in self.rows if row.kind == "closed"]
        shut = sum(map(self.shares.__getitem__, closures), np.zeros(self.horizon))
        self.is_free = shut < 1
        if closures:
            snapshot = self.under(closures).as_of(len(self.dataset) - 1, self.horizon)
            values = np.where(self.is_free, values * (1 - shut), Limits.at_end(snapshot).counted(values[:1]))
        self.values, self.most = values, np.where(self.is_free, most, values)

    def _reach(self) -> np.ndarray:
        """Return the steps that the learnt rows can affect: their own, a break that they join, and the days beside."""
        before, after = (_inputs(each, self.horizon) for each in (self.dataset, self.under(self.learnt)))
        differs = [after[key] != before.get(key, 0) for key in after]
        return np.any([*differs, *map(self.shares.__getitem__, self.learnt)], axis=0)


class Scenario:
    """The rows of a scenario's file, and what each does to the series of a job."""

    def __init__(self, path: Path, job: Job, workers: Workers) -> None:
        """Read the file. A row that cannot be applied is refused here, before any fit."""
        spec = job.config.dataset
        self.rows = read_own_days(
            path, scenario=True, series=[*series_names(job.data, spec), *job.sums], dataset=spec
        )
        require_whole_periods(self.rows, job.data.datasets[0].frequency)
        self.path, self.content, self.job, self.workers = path, path.read_bytes(), job, workers
        self.parts: dict[str | None, _Part] = {}
        for dataset, plan in job.plans:
            if (series := dataset.series) not in job.sums:
                own = [
                    None,
                    *names_of(dataset, spec),
                    *(name for name in job.sums if series in job.sums[name]),
                ]
                self.parts[series] = _Part(
                    dataset, plan.horizon, [row for row in self.rows if row.series in own]
                )
        for row in self.rows:
            self._check(row, self._under(row))

    def _check(self, row: OwnDay, parts: list[_Part]) -> None:
        """Raise an error if a row has nothing to learn from, or a value that is not the total of what is forecast."""
        if row.value is not None and len(parts) > 1 and not self.job.sums:
            template = N_("{file}: {row} has a `value`, so it needs the `series` that it is for.")
        elif row.value is not None and not all(part.holds_all_of(row) for part in parts):
            template = N_(
                "{file}: the `value` of {row} is a total, and some of its dates are outside the forecast. "
                "Forecast further, or give only the dates that are forecast."
            )
        elif parts and self._without_history(row) == parts:
            template = N_(
                "{path}: {row} has no history to learn its effect from. Give it a `change`, such as "
                "+30%, or list its past dates under `holidays:`, with the same name."
            )
        else:
            return
        raise InputError(_(template, file=self.path.name, path=self.path, row=row_text(row)))

    def _under(self, row: OwnDay) -> list[_Part]:
        """Return the series in whose horizon a row falls."""
        return [part for part in self.parts.values() if row in part.rows]

    def _without_history(self, row: OwnDay) -> list[_Part]:
        """Return those series in whose horizon a row falls that would have to learn its effect, and cannot."""
        return [part for part in self._under(row) if _basis(row) == "learnt" and row not in part.learnt]

    def _refit(self, parts: dict[str | None, _Part]) -> None:
        """Make the last fit again, under the changed calendar, for each of these series that has a learnt row."""
        changed = {series: part.under(part.learnt) for series, part in parts.items() if part.learnt}
        plans = [
            (changed[dataset.series], replace(plan, blocks=plan.blocks[-1:]))
            for dataset, plan in self.job.plans
            if dataset.series in changed
        ]
        job = replace(
            self.job, plans=plans, panel=[changed.get(each.series, each) for each in self.job.panel]
        )
        found = collect(
            job.fits(), execute(job.units(), self.workers, label=job.config.name), is_prediction=True
        )
        for failure in found.failures:
            raise ForecastError(_("the model failed under the scenario: {cause}", cause=failure.cause))
        for model in found.models:
            parts[model.fit.dataset.series].refit = model.forecast[-1]

    def applied(self, models: BySeries) -> BySeries:
        """Return the same models' last forecasts, under the scenario."""
        sums, parts = self.job.sums, {name: part for name, part in self.parts.items() if name in models}
        self._refit(parts)
        for series, part in parts.items():
            part.change(models[series], sums)
        # The changes of sums come first, and then the values, from those of the fewest parts to those of the most.
        shared = [
            row for row in self.rows if row.value is not None or (row.is_assumed and row.series in sums)
        ]
        shared.sort(
            key=lambda row: (row.value is not None, len(self._under(row)), (row.end or row.date) - row.date)
        )
        for row in shared:
            if own := [part for part in parts.values() if row in part.rows]:
                self._share_out(row, own)

        found = {}
        for series, model in models.items():
            if series in parts:
                values, most = parts[series].values, parts[series].most
            else:
                own = [parts[name] for name in sums[str(series)] if name in parts]
                values = _point_and_mean(model) + sum(part.values - part.baseline for part in own)
                most = np.where(np.isinf(sum(part.most for part in own)), np.inf, model.ceilings[-1])
            found[series] = _rescaled(model, values, most.max(axis=0))
        return found

    def _share_out(self, row: OwnDay, parts: list[_Part]) -> None:
        """Move the parts in proportion until their sum has the row's change or value."""
        shares = parts[0].shares[row]
        values, most, is_free = map(
            np.array, zip(*((part.values, part.most, [part.is_free]) for part in parts), strict=True)
        )
        if row.value is None:
            totals = values.sum(axis=0) * (1 + (row.change or 0) * shares)
            values = np.minimum(_made_to_total(values, most, 1, values > 0, totals, 0), most)
        else:
            total = row.value * (shares.sum() if parts[0].dataset.is_rate else 1)
            values = _made_to_total(values, most, shares, is_free, total, (0, 2))
            if (values < 0).any() or not np.allclose((values * shares).sum(axis=(0, 2)), total):
                raise InputError(
                    _(
                        "{file}: the `value` of {row} cannot be met beside the other rows for its dates.",
                        file=self.path.name,
                        row=row_text(row),
                    )
                )
            for part in parts:
                part.is_free &= shares == 0
        for part, own in zip(parts, values, strict=True):
            part.values, part.most = own, np.where(own > part.most, np.inf, part.most)

    def warnings(self, models: BySeries) -> Iterator[str]:
        """Yield a warning for each kind of row that changes nothing."""
        if outside := [row_text(row) for row in self.rows if not self._under(row)]:
            yield notice(
                "scenario_outside",
                "{file}: these rows are outside the forecast, and change nothing: {rows}.",
                file=self.path.name,
                rows=listed(outside),
            )
        ignored = []
        for row in self.rows:
            if lacking := self._without_history(row):
                yield notice(
                    "scenario_without_history",
                    "{row} has no history in {series}, and changes nothing there.",
                    row=row_text(row),
                    series=listed(part.dataset.name for part in lacking),
                )
            refitted = [
                part for series, part in self.parts.items() if row in part.learnt and series in models
            ]
            if refitted and not any(
                part.shares[row] @ ~np.isclose(part.refit, part.baseline[0]) for part in refitted
            ):
                ignored.append(row_text(row))
        if ignored:
            yield notice(
                "scenario_ignored",
                "{model} forecasts the same with and without {rows}. To assume an effect, give a `change`.",
                model=self.job.entries[0].name,
                rows=listed(ignored),
            )

    def table(self) -> pd.DataFrame:
        """Return the rows of scenario.csv."""
        rows = pd.DataFrame(self.rows, columns=["date", "end", "name", "kind", "series", "change", "value"])
        rows["basis"] = [_basis(row) if self._under(row) else "outside" for row in self.rows]
        rows["end"] = [row.end or row.date for row in self.rows]
        return rows.fillna({"series": ""}).astype({"change": float, "value": float})


def _basis(row: OwnDay) -> str:
    """Return where a row's effect comes from: the user's figure, a closure, or the model."""
    return "assumed" if row.is_assumed else "closed" if row.kind == "closed" else "learnt"


def _inputs(dataset: Dataset, horizon: int) -> dict[str, np.ndarray]:
    """Return what the calendar tells a model of the horizon."""
    columns = Calendar.inputs(dataset.calendar_columns(len(dataset) + horizon))
    return {key: values[-horizon:] for key, values in columns.items()}


def _point_and_mean(model: ModelForecasts) -> Array:
    """Return the last forecast and its mean as (2, step). Without a range, the forecast stands for both."""
    point = model.forecast[-1]
    return np.array([point, np.nan_to_num(model.mean[-1], nan=point)])


def _made_to_total(
    values: Array,
    most: Array,
    shares: Array | int,
    is_free: np.ndarray,
    total: Array | float,
    axes: tuple | int,
) -> Array:
    """Return (part, 2, step) values, with the free ones scaled until their `shares` add up over these axes.

    What a full part cannot take goes to the rest, so `most` is passed only when none has room.
    """
    free = np.broadcast_to(shares * is_free, values.shape)
    while True:
        # Where nothing was forecast, as on a day that is usually shut, the periods share alike.
        pool = np.where((values * free).sum(axes, keepdims=True) > 0, values * free, free)
        short = total - (values * shares).sum(axes, keepdims=True)
        values = values + short * pool / np.maximum((pool * shares).sum(axes, keepdims=True), 1e-300)
        is_over = (values > most) & (free > 0)
        is_over &= (free * ~is_over).any(axes, keepdims=True)
        if not is_over.any():
            return np.where(np.isclose(values, 0), 0, values)
        values, free = np.where(is_over, most, values), free * ~is_over


def _rescaled(model: ModelForecasts, values: Array, ceiling: Array) -> ModelForecasts:
    """Return the model's last forecast alone, with these `values` as its point and mean. The range moves in step."""
    point, mean = values
    before, quantiles = _point_and_mean(model), model.quantiles[-1]
    is_open, is_same = before[1] > 0, (values == before).all(axis=0)
    shapes = ratio(quantiles, before[1])
    # A period that was forecast at zero takes the usual shape of the others.
    shapes[:, ~is_open] = np.median(shapes[:, is_open], axis=1, keepdims=True) if is_open.any() else 1
    scaled = around(np.minimum(shapes * mean, np.maximum(ceiling, quantiles[-1])), point)
    mean = np.where(np.isnan(model.mean[-1:]), np.nan, mean)
    return replace(
        model,
        origins=model.origins[-1:],
        forecast=point[None],
        mean=mean,
        quantiles=np.where(is_same, quantiles, scaled)[None],
        ceilings=np.where(is_same, model.ceilings[-1:], ceiling),
    )
