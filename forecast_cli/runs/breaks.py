"""Totals over holiday breaks, with their ranges."""

import itertools

import numpy as np
import pandas as pd

from forecast_cli.backtest.forecasts import ModelForecasts
from forecast_cli.scoring.intervals import coherence
from forecast_cli.scoring.metrics import LEVELS


def break_totals(model: ModelForecasts, intervals: bool) -> list[dict[str, object]]:
    """For the model's last forecast. `whole` is false when the break reaches outside it."""
    if not model.fit.dataset.frequency.by_day:
        return []
    history, last = model.history, len(model.history.origins) - 1
    rows = history.rows[last]
    names = model.fit.dataset.calendar_columns(rows[-1] + 2).get("holiday")
    if names is None:
        return []
    totals = []
    for name, group in itertools.groupby(range(len(rows)), key=lambda step: names[rows[step]]):
        steps = np.array(list(group))
        if not name:
            continue
        first, final = rows[steps[[0, -1]]]
        total = history.forecast[last, steps].sum()
        row: dict[str, object] = {
            "holiday": str(name),
            "start": pd.Timestamp(model.timeline.dates[first]),
            "end": pd.Timestamp(model.timeline.dates[final]),
            "periods": len(steps),
            "whole": name not in (names[first - 1], names[final + 1]),
            "forecast": total,
        }
        if intervals and not model.widths[1]:
            reach = model.widths[0][:, -1, steps].sum(axis=1) * coherence(history, last, len(steps))
            highest = np.minimum(history.forecast[last] + model.widths[0][:, -1], model.ceiling())
            for level, width, most in zip(LEVELS, reach, highest[:, steps].sum(axis=1), strict=True):
                row[f"lower_{level}"], row[f"upper_{level}"] = (
                    max(total - width, model.floor()[-1]),
                    min(total + width, most),
                )
        totals.append(row)
    return totals
