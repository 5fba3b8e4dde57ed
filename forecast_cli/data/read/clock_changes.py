"""The hour that a file holds twice on the night when the clocks change."""

import zoneinfo
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from forecast_cli.core.text import _
from forecast_cli.data.read.table import Column, Table
from forecast_cli.data.spec import DatasetSpec


def with_each_hour_once(table: Table) -> Table:
    """Counts add up, so that the day keeps its total. Other columns, such as a temperature, are averaged."""
    options, days = table.options, table.dates.astype("datetime64[D]")
    at_night = (table.dates > days) & (table.dates < days + np.timedelta64(4, "h"))
    if options.aggregate not in (None, "sum") or not at_night.any():
        return table
    names = [*table.holding("labels"), *options.where, getattr(options, "series", None)]
    labels = [name for name in table.columns if name in names]
    groups = table.keys(labels)
    twins = np.flatnonzero(np.bincount(groups)[groups] > 1)
    # Rows that repeat on many days, or for longer than an hour, have another cause.
    if not len(twins) or 10 * len(twins) > len(groups) + 20:
        return table
    times = pd.Series(table.dates[twins]).groupby(days[twins]).agg(["min", "max"])
    nights = [
        day
        for day, first, last in times.itertuples()
        if last - first < timedelta(hours=1) and last.hour < 4 and _clocks_change(first.to_pydatetime())
    ]
    twins = twins[np.isin(days[twins], np.array(nights, "datetime64[D]"))]
    if not len(twins):
        return table

    kept = twins[~pd.Index(groups[twins]).duplicated()]
    columns = dict(table.columns)
    for name in table.holding("numbers"):
        if name not in labels:
            values = pd.Series(table.numbers(name, twins, strict=False)).groupby(groups[twins], sort=False)
            merged = values.sum(min_count=1) if _is_count(table, name) else values.mean()
            cells = columns[name].cells.copy()
            cells[kept] = ["" if np.isnan(value) else value for value in merged]
            columns[name] = Column(cells, columns[name].position)
    why = _(
        "{position}: the clocks changed, so the rows of that hour count as one",
        position=table.position(kept[0]),
    )
    return replace(table, columns=columns).keep(np.setdiff1d(table.records, np.setdiff1d(twins, kept)), why)


def _clocks_change(time: datetime) -> bool:
    """Whether they do so anywhere within two hours of this local time."""
    before, after = time - timedelta(hours=2), time + timedelta(hours=2)
    zones = map(zoneinfo.ZoneInfo, zoneinfo.available_timezones())
    return any(zone.utcoffset(before) != zone.utcoffset(after) for zone in zones)


def _is_count(table: Table, name: str) -> bool:
    spec = table.options
    if not isinstance(spec, DatasetSpec) or name in spec.known:
        return False
    return spec.target == name or spec.target not in table.columns
