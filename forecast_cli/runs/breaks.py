"""Totals of a prediction, over its holiday breaks and over its whole horizon. Their ranges are those of its paths."""

import itertools

import numpy as np
import pandas as pd

from forecast_cli.backtest.forecasts import ModelForecasts
from forecast_cli.core.distribution import RANGES, around, range_of
from forecast_cli.core.snapshot import Array
from forecast_cli.scoring.paths import passes, quantiles_of

Row = dict[str, object]


def break_totals(model: ModelForecasts, paths: Array | None) -> list[Row]:
    """`whole` is false when the break reaches outside the forecast."""
    dataset, rows = model.fit.dataset, model.rows[-1]
    names = dataset.calendar_columns(rows[-1] + 2).get("holiday")
    if names is None or not dataset.frequency.by_day:
        return []
    totals: list[Row] = []
    for name, group in itertools.groupby(range(len(rows)), key=lambda step: names[rows[step]]):
        steps = np.array(list(group))
        if name:
            first, final = rows[steps[[0, -1]]]
            whole = name not in (names[first - 1], names[final + 1])
            totals.append(
                {"holiday": str(name)} | _span(model, steps) | {"whole": whole} | _sum(model, paths, steps)
            )
    return totals


def horizon_total(model: ModelForecasts, paths: Array | None, limit: float | None) -> Row:
    """With a limit, `chance_above` is that of any one period passing it."""
    steps = np.arange(model.fit.plan.horizon)
    row = _span(model, steps) | _sum(model, paths, steps)
    if limit is not None and paths is not None:
        likeliest = model.chance_above(limit)[-1].max()
        row |= {
            "above": limit,
            "chance_above": max(passes(paths, limit, model.ceilings[-1]).any(axis=1).mean(), likeliest),
        }
    return row


def _span(model: ModelForecasts, steps: np.ndarray) -> Row:
    start, end = model.timeline.dates[model.rows[-1, steps[[0, -1]]]]
    return {"start": pd.Timestamp(start), "end": pd.Timestamp(end), "periods": len(steps)}


def _sum(model: ModelForecasts, paths: Array | None, steps: np.ndarray) -> Row:
    forecast = model.forecast[-1, steps].sum()
    row: Row = {"forecast": forecast}
    if paths is not None:
        mean = model.mean[-1, steps].sum()
        quantiles = around(quantiles_of(paths[:, steps].sum(axis=1, keepdims=True)), np.array([mean]))
        for percent in RANGES:
            row[f"lower_{percent}"], row[f"upper_{percent}"] = (
                end.item() for end in range_of(quantiles, percent)
            )
        row["mean"] = mean
    return row
