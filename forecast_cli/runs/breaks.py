"""Totals over holiday breaks, with their ranges."""

import itertools

import numpy as np
import pandas as pd

from forecast_cli.backtest.forecasts import Track
from forecast_cli.scoring.intervals import coherence
from forecast_cli.scoring.metrics import LEVELS


def break_totals(track: Track, intervals: bool) -> list[dict[str, object]]:
    """For the track's last forecast. `whole` is false when the break reaches outside it."""
    if not track.unit.dataset.frequency.by_day:
        return []
    record, last = track.record, len(track.record.origins) - 1
    rows = record.rows[last]
    names = track.unit.dataset.calendar_columns(rows[-1] + 2).get("holiday")
    if names is None:
        return []
    totals = []
    for name, group in itertools.groupby(range(len(rows)), key=lambda step: names[rows[step]]):
        steps = np.array(list(group))
        if not name:
            continue
        first, final = rows[steps[[0, -1]]]
        total = record.forecast[last, steps].sum()
        row: dict[str, object] = {
            "holiday": str(name),
            "start": pd.Timestamp(track.timeline.dates[first]),
            "end": pd.Timestamp(track.timeline.dates[final]),
            "periods": len(steps),
            "whole": name not in (names[first - 1], names[final + 1]),
            "forecast": total,
        }
        if intervals and not track.widths[1]:
            reach = track.widths[0][:, -1, steps].sum(axis=1) * coherence(record, last, len(steps))
            highest = np.minimum(record.forecast[last] + track.widths[0][:, -1], track.ceiling())
            for level, width, most in zip(LEVELS, reach, highest[:, steps].sum(axis=1), strict=True):
                row[f"lower_{level}"], row[f"upper_{level}"] = (
                    max(total - width, track.floor()[-1]),
                    min(total + width, most),
                )
        totals.append(row)
    return totals
