"""A network's forecasts: each model's parts, with their total and subtotals at every origin."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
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

Fitted = dict[int, ModelForecasts]
"""One model's forecasts, by the place of the part."""


@dataclass(frozen=True)
class _Grid:
    """Arrays of (origin, series, ...), with the parts and then the sums. Origins are rows of the oldest part."""

    origins: np.ndarray
    is_scored: np.ndarray
    """By origin. The rest are a prediction's track record."""
    is_fitted: np.ndarray
    forecast: Array
    quantiles: Array
    ceilings: Array


def reconciled(job: Job, found: Collected) -> Collected:
    """Return the collected forecasts with those of the job's sums, if it has any, before those of their parts."""
    if (hierarchy := job.hierarchy) is None:
        return found
    places = {part.series: place for place, part in enumerate(hierarchy.parts)}
    runs: dict[tuple[str, int], Fitted] = defaultdict(dict)
    for model in found.models:
        runs[model.fit.entry.name, model.fit.repeat][places[model.fit.dataset.series]] = model
    models, failures, stood_in = [], list(found.failures), set()
    for (name, _repeat), fitted in runs.items():
        failed = {*job.rejected, *(each.series for each in found.failures if each.model == name)}
        for total, lacking in _lacking(hierarchy, failed).items():
            failures.append(Failure(model=name, series=total, cause=_("it would lack {part}", part=lacking)))
            failed.add(total)
        grid = _grid_of(job, hierarchy, fitted)
        models += [
            each for each in _models(job, hierarchy, fitted, grid) if each.fit.dataset.series not in failed
        ]
        stood_in |= {*np.nonzero((hierarchy.is_open[grid.origins] & ~grid.is_fitted)[grid.is_scored])[1]}
    note = notice(
        "part_without_model",
        "A part that is too new for a model counts as its last season, or else its last value: {names}.",
        names=listed(str(hierarchy.parts[place].series) for place in sorted(stood_in)),
    )
    notes = [note] if stood_in and len(failures) == len(found.failures) else []
    return replace(found, models=models, failures=list(dict.fromkeys(failures)), notes=notes)


def _lacking(hierarchy: Hierarchy, failed: set[str | None]) -> dict[str, str | None]:
    """Return each sum that fails with one of its parts, and the name of that part.

    A part that is younger than the sum has a stand-in instead.
    """
    return {
        str(total.series): part.series
        for total, places in zip(hierarchy.sums, hierarchy.members.values(), strict=True)
        for part in (hierarchy.parts[place] for place in reversed(places))
        if part.series in failed and len(part) == len(total)
    }


def _grid_of(job: Job, hierarchy: Hierarchy, fitted: Fitted) -> _Grid:
    """Return one model's forecasts of the parts on their shared origins, with the sums added up at each.

    A prediction's track record is made at the earlier origins that at least half of the parts share.
    """
    plan, parts = next(iter(fitted.values())).fit.plan, len(hierarchy.parts)
    own = {place: model.origins + hierarchy.late_by(model.fit.dataset) for place, model in fitted.items()}
    counts = Counter(origin for place in fitted for origin in own[place].tolist())
    scored = job.plans[0][1].origins  # Those of the total.
    origins = np.union1d([at for at, count in counts.items() if 2 * count >= len(own)], scored).astype(int)

    shape = (len(origins), parts + len(hierarchy.sums), plan.horizon)
    quantiles = np.full((*shape[:2], len(LEVELS), plan.horizon), 0.0 if plan.has_ranges else np.nan)
    is_fitted = np.zeros((len(origins), parts), bool)
    grid = _Grid(origins, origins >= scored[0], is_fitted, np.zeros(shape), quantiles, np.zeros(shape))
    for place, model in fitted.items():
        is_used = np.isin(own[place], origins) & hierarchy.is_open[own[place], place]
        cells = np.searchsorted(origins, own[place][is_used]), place
        grid.is_fitted[cells] = True
        grid.forecast[cells], grid.quantiles[cells] = model.forecast[is_used], model.quantiles[is_used]
        grid.ceilings[cells] = model.ceilings[is_used]
    for at in np.flatnonzero(hierarchy.is_open[origins].any(axis=1)):
        _add_up(grid, at, hierarchy)
    return grid


def _add_up(grid: _Grid, at: np.integer, hierarchy: Hierarchy) -> None:
    """Fill in one origin's sums, and its open parts that have no forecast. The rest stay at zero."""
    points, quantiles, ceilings = grid.forecast[at], grid.quantiles[at], grid.ceilings[at]
    origin, parts = grid.origins[at], hierarchy.parts
    # Nothing from after the origin passes these lines: no later row, and no part that had not opened.
    opened, frequency = np.flatnonzero(hierarchy.is_open[origin]), parts[0].frequency
    history, matrix = hierarchy.values[: origin + 1, opened], hierarchy.matrix[:, opened]

    ranges = quantiles[opened]
    has_range = grid.is_fitted[at, opened] & ~np.isnan(ranges[:, 0, 0])
    for column in np.flatnonzero(~has_range):
        place, past = opened[column], history[:, column]
        capacity = parts[place].capacity
        if not grid.is_fitted[at, place]:
            points[place] = last_season(past, frequency, points.shape[1]).clip(max=capacity)
            quantiles[place], ceilings[place] = np.nan, capacity
        ranges[column] = usual_range(past, frequency, points[place]).clip(max=capacity)
    is_open = matrix.any(axis=1)
    sums, matrix = len(parts) + np.flatnonzero(is_open), matrix[is_open]
    points[sums], found = reconcile(matrix, points[opened], ranges, correlation_of(history, frequency))
    found[~(matrix @ has_range)] = np.nan
    ceilings[sums] = [ceilings[opened[members]].sum(axis=0) for members in matrix]
    quantiles[sums] = found.clip(max=np.maximum(ceilings, points)[sums, None])


def _models(job: Job, hierarchy: Hierarchy, fitted: Fitted, grid: _Grid) -> list[ModelForecasts]:
    """Return one model's forecasts for each sum and then each part, with stand-ins where a part had no fit."""
    template, planned = next(iter(fitted.values())), {dataset.series for dataset, _plan in job.plans}
    scored = grid.is_scored

    def of_grid(
        dataset: Dataset, column: int, own: list[ModelForecasts], is_kept: Any = scored
    ) -> ModelForecasts:
        """Return one column of the grid as a series' forecasts, at the scored origins and those that `is_kept`.

        `own` are the fitted parts that make it up.
        """
        origins = grid.origins - (late_by := hierarchy.late_by(dataset))
        is_kept = (scored | is_kept) & (origins >= 0)
        plan = replace(template.fit.plan, blocks=(Block(tuple(origins[is_kept & scored].tolist())),))
        quantiles = grid.quantiles[is_kept, column]
        pieces = _pieces(own, grid.forecast[-1, column]) if template.pieces else {}
        return ModelForecasts(
            replace(template.fit, dataset=dataset, plan=plan),
            Timeline.of(dataset, plan),
            origins[is_kept],
            grid.forecast[is_kept, column],
            grid.ceilings[is_kept, column],
            quantiles,
            mean_of(quantiles),
            in_sample[late_by:, column],
            pieces,
            None,
        )

    in_sample = np.full((grid.origins[scored][0] + 1, len(hierarchy.parts)), np.nan)
    for place, each in fitted.items():
        rows = in_sample[hierarchy.late_by(each.fit.dataset) :, place]
        rows[:] = each.in_sample[: len(rows)]
    in_sample = np.hstack([in_sample, hierarchy.summed(in_sample)])

    models = []
    for column, (total, places) in enumerate(
        zip(hierarchy.sums, hierarchy.members.values(), strict=True), len(hierarchy.parts)
    ):
        if total.series in planned:
            own = [fitted[at] for at in places if at in fitted]
            models.append(of_grid(total, column, own, grid.is_fitted[:, places].any(axis=1)))
    for place, part in enumerate(hierarchy.parts):
        begun, model = scored & (grid.origins >= hierarchy.late_by(part)), fitted.get(place)
        if model and grid.is_fitted[begun, place].all():
            models.append(model)
        elif model:
            whole = of_grid(part, place, [model])
            models.append(
                replace(whole, timeline=model.timeline, in_sample=model.in_sample, refusal=model.refusal)
            )
        elif part.series in planned:
            models.append(of_grid(part, place, []))
    return models


def _pieces(parts: list[ModelForecasts], forecast: Array) -> dict[str, Array]:
    """Return the sums of the parts' pieces. What none of them explains is put down to the level."""
    pieces: dict[str, Array] = {}
    for part in parts:
        pieces |= {name: pieces.get(name, 0) + values for name, values in part.explained().items()}
    return pieces | {LEVEL: pieces.get(LEVEL, 0) + forecast - sum(pieces.values())}
