"""A network's forecasts: each model's parts, with their total and subtotals at every origin."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from forecast_cli.backtest.collect import Collected
from forecast_cli.backtest.forecasts import ModelForecasts, Timeline
from forecast_cli.backtest.job import Job
from forecast_cli.backtest.plan import Block
from forecast_cli.core.distribution import LEVELS, mean_of
from forecast_cli.core.errors import Failure
from forecast_cli.core.names import LEVEL
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _, listed
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.hierarchy import Hierarchy
from forecast_cli.scoring.reconcile import correlation_of, last_season, reconcile, usual_range

Fitted = dict[str | None, ModelForecasts]
"""One model's forecasts, by the name of the part."""


def reconciled(job: Job, found: Collected) -> Collected:
    """Return the collected forecasts with those of the job's sums, if it has any, before those of their parts."""
    if (hierarchy := job.hierarchy) is None:
        return found
    runs: dict[tuple[str, int], Fitted] = defaultdict(dict)
    for model in found.models:
        runs[model.fit.entry.name, model.fit.repeat][model.fit.dataset.series] = model
    models, failures, plans = [], list(found.failures), dict(job.plans)
    stood_in: set[str | None] = set()
    datasets = {each.name: each for each in hierarchy.sums + hierarchy.parts}
    for (name, _repeat), fitted in runs.items():
        failed = {*job.rejected, *(each.series for each in found.failures if each.model == name)}
        grid = _Grid(hierarchy, fitted, job.plans[0][1].origins)
        for series, dataset in datasets.items():
            parts = job.sums.get(series, [series])
            # A part that is younger than the sum has a stand-in instead.
            lacking = [part for part in parts if part in failed and len(datasets[part]) == len(dataset)]
            if dataset in plans and not lacking:
                models.append(grid.forecasts_of(dataset, parts))
            elif lacking and series in job.sums:
                failures.append(
                    Failure(model=name, series=series, cause=_("it would lack {part}", part=lacking[0]))
                )
        stood_in |= grid.stood_in
    note = notice(
        "part_without_model",
        "A part that is too new for a model counts as its last season, or else its last value: {names}.",
        names=listed(series for series in datasets if series in stood_in),
    )
    notes = [note] if stood_in and failures == found.failures else []
    return replace(found, models=models, failures=list(dict.fromkeys(failures)), notes=notes)


class _Grid:
    """One model's forecasts as arrays of (origin, series, ...), with the parts and then the sums.

    Origins are rows of the oldest part: those that are `scored` and, as a prediction's track record, the earlier
    ones that at least half of the parts share.
    """

    def __init__(self, hierarchy: Hierarchy, fitted: Fitted, scored: list[int]) -> None:
        self.hierarchy, self.fitted, self.template = hierarchy, fitted, next(iter(fitted.values()))
        self.columns = {each.series: at for at, each in enumerate(hierarchy.parts + hierarchy.sums)}
        own = [model.origins + hierarchy.late_by(model.fit.dataset) for model in fitted.values()]
        shared = np.flatnonzero(2 * np.bincount(np.concatenate(own)) >= len(own))
        self.origins = origins = np.union1d(shared, scored)
        self.is_scored = origins >= scored[0]
        self.stood_in: set[str | None] = set()
        """The parts that are open at a scored origin, and have no forecast there."""

        plan, cells = self.template.fit.plan, (len(origins), len(self.columns))
        self.is_fitted = np.zeros(cells, bool)
        self.forecast, self.ceilings = np.zeros((2, *cells, plan.horizon))
        self.quantiles = np.full((*cells, len(LEVELS), plan.horizon), 0.0 if plan.has_ranges else np.nan)
        in_sample = np.full((scored[0] + 1, len(hierarchy.parts)), np.nan)
        for (series, model), rows in zip(fitted.items(), own, strict=True):
            place = self.columns[series]
            is_used = np.isin(rows, origins) & hierarchy.is_open[rows, place]
            used = np.searchsorted(origins, rows[is_used]), place
            self.is_fitted[used], self.forecast[used] = True, model.forecast[is_used]
            self.quantiles[used], self.ceilings[used] = model.quantiles[is_used], model.ceilings[is_used]
            begun = in_sample[hierarchy.late_by(model.fit.dataset) :, place]
            begun[:] = model.in_sample[: len(begun)]
        self.in_sample = np.hstack([in_sample, hierarchy.summed(in_sample)])
        for at, origin in enumerate(origins):
            if hierarchy.is_open[origin].any():
                self._add_up(at, origin)

    def _add_up(self, at: int, origin: int) -> None:
        """Fill in one origin's sums, and its open parts that have no forecast. The rest stay at zero."""
        points, quantiles, ceilings = self.forecast[at], self.quantiles[at], self.ceilings[at]
        hierarchy, frequency = self.hierarchy, self.template.fit.dataset.frequency
        # Nothing from after the origin passes these lines: no later row, and no part that had not opened.
        opened = np.flatnonzero(hierarchy.is_open[origin])
        history, matrix = hierarchy.values[: origin + 1, opened], hierarchy.matrix[:, opened]

        ranges = quantiles[opened]
        has_range = self.is_fitted[at, opened] & ~np.isnan(ranges[:, 0, 0])
        for column in np.flatnonzero(~has_range):
            place, past = opened[column], history[:, column]
            part = hierarchy.parts[place]
            if not self.is_fitted[at, place]:
                points[place] = last_season(past, frequency, points.shape[1]).clip(max=part.capacity)
                quantiles[place], ceilings[place] = np.nan, part.capacity
                if self.is_scored[at]:
                    self.stood_in.add(part.series)
            ranges[column] = usual_range(past, frequency, points[place]).clip(max=part.capacity)
        is_open = matrix.any(axis=1)
        sums, matrix = len(hierarchy.parts) + np.flatnonzero(is_open), matrix[is_open]
        points[sums], found = reconcile(matrix, points[opened], ranges, correlation_of(history, frequency))
        found[~(matrix @ has_range)] = np.nan
        ceilings[sums] = [ceilings[opened[members]].sum(axis=0) for members in matrix]
        quantiles[sums] = found.clip(max=np.maximum(ceilings, points)[sums, None])

    def forecasts_of(self, dataset: Dataset, parts: list[str]) -> ModelForecasts:
        """Return the forecasts of a sum of these parts or of a lone one, with stand-ins where it had no fit."""
        column, late_by = self.columns[dataset.series], self.hierarchy.late_by(dataset)
        origins, model = self.origins - late_by, self.fitted.get(dataset.series)
        is_fitted: Any = self.is_fitted[:, [self.columns[part] for part in parts]].any(axis=1)
        is_scored = self.is_scored & (origins >= 0)
        if model and is_fitted[is_scored].all():
            return model
        plan = replace(self.template.fit.plan, blocks=(Block(tuple(origins[is_scored].tolist())),))
        is_kept = is_scored | is_fitted
        forecast, ceilings, quantiles = (
            each[is_kept, column] for each in (self.forecast, self.ceilings, self.quantiles)
        )
        if model:
            timeline, in_sample, refusal = model.timeline, model.in_sample, model.refusal
        else:
            timeline, in_sample, refusal = Timeline.of(dataset, plan), self.in_sample[late_by:, column], None
        fit = replace(self.template.fit, dataset=dataset, plan=plan)
        pieces = self._pieces(parts, forecast[-1]) if self.template.pieces else {}
        return ModelForecasts(
            fit,
            timeline,
            origins[is_kept],
            forecast,
            ceilings,
            quantiles,
            mean_of(quantiles),
            in_sample,
            pieces,
            refusal,
        )

    def _pieces(self, parts: list[str], forecast: Array) -> dict[str, Any]:
        """Return the sums of the parts' pieces. What none of them explains is put down to the level."""
        pieces: Counter = Counter()
        for model in filter(None, map(self.fitted.get, parts)):
            pieces.update(model.explained())
        pieces.update({LEVEL: forecast - sum(pieces.values())})
        return dict(pieces)
