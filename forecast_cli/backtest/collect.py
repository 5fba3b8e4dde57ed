"""From the outcomes of fits to long tables."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd

from forecast_cli.backtest.forecasts import Columns, ModelForecasts, Timeline
from forecast_cli.backtest.inside import importance_table
from forecast_cli.backtest.units import Fit, Outcome
from forecast_cli.core.errors import Failure
from forecast_cli.core.forecaster import merged
from forecast_cli.core.names import own_table


@dataclass
class Collected:
    models: list[ModelForecasts] = field(default_factory=list)
    """For each model, series and repeat that finished."""
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def collect(fits: list[Fit], outcomes: dict[str, Outcome], is_prediction: bool = False) -> Collected:
    """Return the fits' outcomes gathered by model and series, as forecasts, tables of details and failures.

    A model that fails at any scored fit has failed on that series, and gives no rows for it. A prediction joins its
    repeats, and keeps its earlier origins as its track record.
    """
    grouped: dict[str, dict[str | None, list[Fit]]] = defaultdict(lambda: defaultdict(list))
    for fit in fits:
        grouped[fit.entry.name][fit.dataset.series].append(fit)

    found, details, timeline_of = Collected(), defaultdict(list), cache(Timeline.of)
    for model, by_series in grouped.items():
        for series, own in by_series.items():
            causes = [outcomes[fit.key].failure for fit in own if not fit.block.calibrates]
            if cause := next(filter(None, causes), None):
                found.failures.append(Failure(model=model, series=series, cause=cause))
                continue
            timeline = timeline_of(own[0].dataset, own[0].plan)
            repeats = [[fit for fit in own if fit.repeat == repeat] for repeat in range(own[0].entry.repeats)]
            for chosen in [repeats] if is_prediction else [[repeat] for repeat in repeats]:
                found.models.append(ModelForecasts.of(chosen, outcomes, timeline, is_prediction))
            for name, table in outcomes[repeats[0][-1].key].details.items():
                name, table = own_table(name, table, own[0].entry.type)
                details[name].append((model, series, table))
            for name, table in merged(*(outcomes[fit.key].rows for fit in own)).items():
                details[name].append(
                    (model, series, importance_table(table) if name == "importance" else table)
                )
    found.details = {name: _labelled(tables) for name, tables in details.items()}
    return found


def _labelled(tables: list[tuple[str, str | None, pd.DataFrame]]) -> pd.DataFrame:
    """Return the tables as one, with leading columns for the model and any series."""
    models, series, frames = zip(*tables, strict=True)
    joined, sizes = pd.concat(frames, ignore_index=True), [len(frame) for frame in frames]
    if series[0] is not None:
        joined.insert(0, "series", np.repeat(series, sizes))
    joined.insert(0, "model", np.repeat(models, sizes))
    return joined


def long_table(models: list[ModelForecasts], rows_of: Callable[[ModelForecasts], Columns]) -> pd.DataFrame:
    """Return one table of the rows that `rows_of` gives for each model, with its name, repeat, scale and series."""
    parts = [rows_of(model) for model in models]
    sizes = [len(part["date"]) for part in parts]
    labels: dict[str, list] = {
        "model": [model.fit.entry.name for model in models],
        "repeat": [model.fit.repeat for model in models],
        "scale": [model.timeline.scale for model in models],
    }
    if models[0].fit.dataset.series is not None:
        labels["series"] = [model.fit.dataset.series for model in models]
    # Repeating a Series shares each label's text among its rows.
    columns = {name: pd.Series(values).repeat(sizes).array for name, values in labels.items()}
    for name in dict.fromkeys(name for part in parts for name in part):
        filled = [
            part[name] if name in part else np.full(size, np.nan)
            for part, size in zip(parts, sizes, strict=True)
        ]
        columns[name] = np.concatenate(filled)
    return pd.DataFrame(columns, copy=False)
