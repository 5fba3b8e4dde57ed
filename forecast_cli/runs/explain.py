"""A prediction as pieces that add up to it."""

import numpy as np
import pandas as pd

from forecast_cli.backtest.forecasts import ModelForecasts
from forecast_cli.core.names import LEVEL, TOTAL
from forecast_cli.core.snapshot import Array


def explanation(models: list[ModelForecasts], has_total: bool) -> pd.DataFrame | None:
    """`change` is in the target's own unit. The total's pieces are the sums of its parts'."""
    explained = {model.fit.dataset.series: model for model in models if model.pieces}
    pieces = {series: _settled(model) for series, model in explained.items()}
    if has_total and TOTAL in pieces and len(pieces) == len(models) > 1:
        parts = [pd.DataFrame(own) for series, own in pieces.items() if series != TOTAL]
        pieces[TOTAL] = {
            str(name): values.to_numpy() for name, values in pd.concat(parts).groupby(level=0).sum().items()
        }
    tables = []
    for series, model in explained.items():
        dates = pd.Index(model.timeline.dates[model.rows[-1]], name="date")
        table = (
            pd.DataFrame(pieces[series], dates)
            .rename_axis(columns="effect")
            .stack()
            .rename("change")
            .reset_index()
        )
        tables.append(table if series is None else table.assign(series=series))
    return pd.concat(tables, ignore_index=True) if tables else None


def _settled(model: ModelForecasts) -> dict[str, Array]:
    """Repeats and a network's total move a forecast a little after the model has explained it."""
    forecast, told = model.forecast[-1], np.sum(list(model.pieces.values()), axis=0)
    factor = np.divide(forecast, told, out=np.ones(len(told)), where=(told > 0) & (forecast >= 0))
    pieces = {name: values * factor for name, values in model.pieces.items()}
    return pieces | {LEVEL: pieces.get(LEVEL, 0) + forecast - told * factor}
