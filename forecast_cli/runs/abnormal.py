"""The days that fell far outside their forecast's range."""

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.runs.long_tables import labelled

FAR = 1.5
"""Times the distance from the forecast to the end of its 95% range. Chance alone seldom goes so far."""
LEAST_MISS = 0.05
"""Of the series' mean, so that a few visitors on a closed day are no news."""
_KEYS = ["date", "series"]
_AMOUNTS = ["actual", "forecast", "lower_95", "upper_95"]


def abnormal(forecasts: pd.DataFrame, model: str, frequency: Frequency) -> pd.DataFrame:
    """Return the table `abnormal`, if the model has ranges. Its newest forecast of a date counts; hours make days."""
    rows = forecasts[(forecasts["model"] == model) & (forecasts["repeat"] == 0)]
    rows = labelled(rows).reindex(columns=["origin", *_KEYS, *_AMOUNTS]).dropna()
    if rows.empty:
        return pd.DataFrame()
    rows = rows.sort_values("origin", kind="stable").drop_duplicates(_KEYS, keep="last")
    days = rows.assign(date=rows["date"].dt.normalize()).groupby(_KEYS)[_AMOUNTS].sum()
    miss = days["actual"] - days["forecast"]
    reach = np.where(miss > 0, days["upper_95"], days["lower_95"]) - days["forecast"]
    size = days["actual"].abs().groupby("series").transform("mean")
    # The ends of a day's hours, added up, are already far wider than the range of its total.
    is_far = miss.abs() > (1 if frequency.within_day else FAR) * reach.abs()
    return days[is_far & (miss.abs() > LEAST_MISS * size)].reset_index()
