"""Tables with rows for many series. Each has the column `series` until it is written, empty for a lone series."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.backtest.forecasts import Columns
from forecast_cli.core.names import MARKED_TABLES
from forecast_cli.core.notices import about
from forecast_cli.data.dataset import Dataset
from forecast_cli.runs.results import Manifest

Tables = dict[str, pd.DataFrame]
"""By the stem of each one's file. One that does not apply may be there, with no columns."""


def stacked(by_series: Mapping[str | None, Mapping[str, Any]]) -> pd.DataFrame:
    """Return the columns of all the series as one table. A DataFrame for each would be many times as slow."""
    parts, tables = [{**columns, "series": series or ""} for series, columns in by_series.items()], []
    for names, alike in groupby(parts, tuple):
        pieces = zip(*(np.broadcast_arrays(*part.values()) for part in alike), strict=True)
        tables.append(pd.DataFrame(dict(zip(names, map(np.concatenate, pieces), strict=True))))
    return pd.concat(tables or [pd.DataFrame()], ignore_index=True)


def labelled(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with an empty `series`, if it has none."""
    return table if "series" in table else table.assign(series="")


def of_series(series: str | None, sentence: str) -> str:
    """Return a notice with the name of its series in front, unless that is a lone one."""
    return about(series, sentence, [series]) if series else sentence


def as_written(tables: Tables, manifest: Manifest) -> Tables:
    """Return the tables that apply, as their files have them: marked if they rest on a leak or on simulated data."""
    leaky, found = [model.name for model in manifest.models if model.look_ahead], {}
    for name, table in tables.items():
        if len(table.columns):
            found[name] = table = table.drop(
                columns=[] if manifest.record.series else "series", errors="ignore"
            )
            if name in MARKED_TABLES and manifest.look_ahead and "model" in table:
                table["look_ahead"] = table["model"].isin(leaky)
            if name in MARKED_TABLES and manifest.simulated:
                table["simulated"] = True
    return found


def data_table(datasets: Iterable[Dataset]) -> pd.DataFrame:
    """Return the series as they were read, as data.csv has them."""
    return stacked({dataset.series: data_columns(dataset) for dataset in datasets})


def data_columns(dataset: Dataset, horizon: int = 0) -> Columns:
    """Return a series' dates and values, and the names of its holidays, closures and events, through a horizon."""
    dates = dataset.dates(len(dataset) + horizon)
    columns = {"date": dates, "actual": dataset.target.reindex(dates).to_numpy()}
    if dataset.calendar:
        columns["holiday"] = dataset.calendar.labels(dates, dataset.frequency)
        named = dataset.calendar_columns(len(dates))
        columns |= {kind: named[f"{kind}_name"] for kind in ("closed", "event") if f"{kind}_name" in named}
        if "workday_for" in named and named["makeup_workday"].any():
            columns["workday_for"] = named["workday_for"]
    return columns
