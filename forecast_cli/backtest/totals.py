"""The total of a network, and forecasts of its parts that add up to it."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.backtest.forecasts import ModelForecasts
from forecast_cli.core.distribution import around, at_scores, mean_of
from forecast_cli.core.errors import InputError
from forecast_cli.core.names import TOTAL
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _
from forecast_cli.data.dataset import Dataset
from forecast_cli.scoring import paths

DIRECT_RANGE = 0.5
"""The weight of the total's own quantiles, against those of the parts' joint paths."""


def total_of(parts: list[Dataset]) -> Dataset:
    """Of series that end together. It has a gap where an open part has one."""
    if any(part.series == TOTAL for part in parts):
        raise InputError(
            _("total: a series is already called `total`. Leave it out of `series`, or rename it.")
        )
    longest = max(parts, key=len)
    table = pd.concat([part.first_seen.where(is_open(part), 0.0) for part in parts], axis=1, sort=True)
    for column, part in enumerate(parts):
        table.iloc[: len(longest) - len(part), column] = 0.0
    target = table.sum(axis=1, skipna=False).set_axis(longest.target.index).rename(longest.target.name)
    calendars = [part.calendar for part in parts]
    shared = longest.calendar and replace(
        longest.calendar,
        own=tuple(day for day in longest.calendar.own if all(c and day in c.own for c in calendars)),
        series=(TOTAL,),
    )
    known = longest.known if _share_inputs(parts) else longest.known.iloc[:, :0]
    return replace(longest, target=target, series=TOTAL, calendar=shared, known=known, doubts=None)


def is_open(part: Dataset) -> np.ndarray:
    """At each row, judged from the past: a part that has been silent for longer than a short gap has closed."""
    rows = np.arange(len(part))
    last_seen = np.maximum.accumulate(np.where(part.first_seen.notna(), rows, 0))
    return rows - last_seen <= part.frequency.short_gap


def _share_inputs(parts: list[Dataset]) -> bool:
    longest = max(parts, key=len).known
    return all(part.known.equals(longest.reindex(part.known.index)) for part in parts)


def reconciled(models: list[ModelForecasts]) -> list[ModelForecasts]:
    """A model that failed on the total has nothing to add up to, and stays as it is."""
    networks: dict[tuple[str, int], list[int]] = defaultdict(list)
    for place, model in enumerate(models):
        networks[model.fit.entry.name, model.fit.repeat].append(place)
    found = list(models)
    for places in networks.values():
        places.sort(key=lambda place: models[place].fit.dataset.series != TOTAL)
        total, *parts = (models[place] for place in places)
        if parts and total.fit.dataset.series == TOTAL:
            for place, model in zip(places, _adding_up(total, parts), strict=True):
                found[place] = model
    return found


def _adding_up(total: ModelForecasts, parts: list[ModelForecasts]) -> list[ModelForecasts]:
    total, *parts = (
        replace(each, forecast=each.forecast.copy(), quantiles=each.quantiles.copy(), mean=each.mean.copy())
        for each in (total, *parts)
    )
    datasets = [part.fit.dataset for part in parts]
    # The total alone cannot know of one part's closure, event or price.
    is_informed = _share_inputs(datasets) and all(
        each.calendar == total.fit.dataset.calendar for each in datasets
    )
    scores = paths.scores(paths.together(_errors(total, parts)), total.fit.seed)
    opened = list(map(is_open, datasets))
    for position in range(total.first_scored, len(total.origins)):
        present = []
        for column, part in enumerate(parts):
            origin = total.origins[position] - len(total.fit.dataset) + len(part.fit.dataset)
            for at in np.flatnonzero(part.origins == origin).tolist():
                if not opened[column][origin]:
                    part.forecast[at] = part.quantiles[at] = part.mean[at] = 0.0
                present.append((part, at, scores[:, column]))
        if present:
            _settle(total, position, present, is_informed)
    return [total, *parts]


def _settle(
    total: ModelForecasts, position: int, parts: list[tuple[ModelForecasts, int, Array]], is_informed: bool
) -> None:
    """Moves the forecasts from one origin until they agree."""
    points = np.array([part.forecast[at] for part, at, _scores in parts])
    summed, direct = points.sum(axis=0), total.forecast[position].copy()
    # Parts that are closed or full cannot move.
    shares = np.abs(points) * (points < np.array([part.ceilings[at] for part, at, _scores in parts]))
    gap = is_informed * (direct - summed)
    moves = shares / np.maximum(shares.sum(axis=0), 1e-300) * np.maximum(gap, -shares.sum(axis=0))
    for (part, at, _scores), move in zip(parts, moves, strict=True):
        _shift(part, at, np.minimum(move, np.maximum(part.ceilings[at] - part.forecast[at], 0)))
    _shift(total, position, np.sum([part.forecast[at] for part, at, _scores in parts], axis=0) - direct)
    if any(np.isnan(part.mean[at]).any() for part, at, _scores in parts):
        return
    steps = np.ones(len(direct))
    drawn = [at_scores(part.quantiles[at], np.outer(own, steps)) for part, at, own in parts]
    joint = paths.quantiles_of(np.sum(drawn, axis=0))
    own = total.quantiles[position]
    blend = joint if np.isnan(own).any() else joint + DIRECT_RANGE * (summed != 0) * (own - joint)
    total.quantiles[position] = around(blend, total.forecast[position])
    total.mean[position] = np.sum([part.mean[at] for part, at, _scores in parts], axis=0)


def _shift(model: ModelForecasts, at: int, move: Array) -> None:
    floor = model.timeline.floor(model.origins[[at]])
    top = np.maximum(model.ceilings[at], model.quantiles[at, -1])
    model.forecast[at] += move
    model.quantiles[at] = around(np.clip(model.quantiles[at] + move, floor, top), model.forecast[at])
    model.mean[at] = mean_of(model.quantiles[at])


def _errors(total: ModelForecasts, parts: list[ModelForecasts]) -> Array:
    """(row, part) before the first origin: the fit's errors or, where it has none, the changes over a cycle."""
    frequency, rows = total.fit.dataset.frequency, total.fit.plan.origins[0] + 1
    errors = np.full((rows, len(parts)), np.nan)
    for column, part in enumerate(parts):
        if (own := rows - len(total.fit.dataset) + len(part.fit.dataset)) > 0:
            actual, fitted = pd.Series(part.timeline.first_seen[:own]), part.in_sample[:own]
            errors[-own:, column] = (
                actual.diff(frequency.cycle) if np.isnan(fitted).all() else actual - fitted
            )
    return errors[-2 * frequency.memory :]
