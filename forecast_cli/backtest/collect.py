"""From the outcomes of units to long tables."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from forecast_cli.backtest.forecasts import Columns, Timeline, Track
from forecast_cli.backtest.units import Outcome, Unit
from forecast_cli.core.errors import Failure


@dataclass
class Collected:
    tracks: list[list[Track]] = field(default_factory=list)
    """For each model and series that finished, its repeats."""
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)


def collect(units: list[Unit], outcomes: dict[str, Outcome]) -> Collected:
    """A model that fails at any scored fit has failed on that series, and gives no rows for it."""
    grouped: dict[str, dict[str | None, list[Unit]]] = defaultdict(lambda: defaultdict(list))
    for unit in units:
        grouped[unit.entry.name][unit.dataset.series].append(unit)

    found, details, timelines = Collected(), defaultdict(list), {}
    for model, by_series in grouped.items():
        for series, own in by_series.items():
            if cause := max(outcomes[unit.key].failure for unit in own if not unit.block.calibrates):
                found.failures.append(Failure(model=model, series=series, cause=cause))
                continue
            if series not in timelines:
                timelines[series] = Timeline.of(own[0].dataset, own[0].plan)
            repeats = [
                [unit for unit in own if unit.repeat == repeat] for repeat in range(own[0].entry.repeats)
            ]
            found.tracks.append([Track.of(repeat, outcomes, timelines[series]) for repeat in repeats])
            for name, table in outcomes[repeats[0][-1].key].details.items():
                details[name].append((model, series, table))
    found.details = {name: _labelled(tables) for name, tables in details.items()}
    return found


def _labelled(tables: list[tuple[str, str | None, pd.DataFrame]]) -> pd.DataFrame:
    models, series, frames = zip(*tables, strict=True)
    joined, sizes = pd.concat(frames, ignore_index=True), [len(frame) for frame in frames]
    if series[0] is not None:
        joined.insert(0, "series", np.repeat(series, sizes))
    joined.insert(0, "model", np.repeat(models, sizes))
    return joined


def long_table(tracks: list[Track], rows_of: Callable[[Track], Columns]) -> pd.DataFrame:
    parts = [rows_of(track) for track in tracks]
    sizes = [len(part["date"]) for part in parts]
    labels: dict[str, list] = {
        "model": [track.unit.entry.name for track in tracks],
        "repeat": [track.unit.repeat for track in tracks],
        "scale": [track.timeline.scale for track in tracks],
    }
    if tracks[0].unit.dataset.series is not None:
        labels["series"] = [track.unit.dataset.series for track in tracks]
    # Repeating a Series shares each label's text among its rows.
    columns = {name: pd.Series(values).repeat(sizes).array for name, values in labels.items()}
    for name in dict.fromkeys(name for part in parts for name in part):
        filled = [
            part[name] if name in part else np.full(size, np.nan)
            for part, size in zip(parts, sizes, strict=True)
        ]
        columns[name] = np.concatenate(filled)
    return pd.DataFrame(columns, copy=False)
