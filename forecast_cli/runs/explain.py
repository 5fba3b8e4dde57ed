"""A prediction as pieces that add up to it."""

import pandas as pd

from forecast_cli.backtest.forecasts import ModelForecasts


def explanation(models: list[ModelForecasts]) -> pd.DataFrame | None:
    """`change` is in the target's own unit."""
    tables = []
    for model in (model for model in models if model.pieces):
        dates, series = pd.Index(model.timeline.dates[model.rows[-1]], name="date"), model.fit.dataset.series
        pieces = pd.DataFrame(model.explained(), dates).rename_axis(columns="effect")
        table = pieces.stack().rename("change").reset_index()
        tables.append(table if series is None else table.assign(series=series))
    return pd.concat(tables, ignore_index=True) if tables else None
