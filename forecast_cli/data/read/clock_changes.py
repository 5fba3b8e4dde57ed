"""The hour that a file holds twice on the night when the clocks change."""

import zoneinfo
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from forecast_cli.data.arrays import day_of
from forecast_cli.data.findings import detail
from forecast_cli.data.read.table import Table


def with_each_hour_once(table: Table) -> Table:
    """Return the table with the two rows of such an hour as one: counts added up, and other columns averaged."""
    options, days = table.options, day_of(table.dates)
    if options.aggregate not in (None, "sum") or (table.dates == days).all():
        return table
    labels = table.columns.keys() & {*table.labels, *options.label_names()}
    groups = table.keys(labels)
    twins = np.flatnonzero(np.bincount(groups)[groups] > 1)
    # Rows that repeat on many days, or for longer than an hour, have another cause.
    if 10 * len(twins) > len(groups) + 20:
        return table
    times = pd.Series(table.dates[twins], twins).groupby(days[twins])
    twins = times.filter(
        lambda own: np.ptp(own) < timedelta(hours=1) and _clocks_change(own.min())
    ).index.to_numpy()
    if not len(twins):
        return table

    is_second = pd.Index(groups[twins]).duplicated()
    for name in set(table.holding("numbers")) - labels:
        values = pd.Series(table.parsed(name)[twins]).groupby(groups[twins], sort=False)
        merged = values.sum(min_count=1) if name in options.counts_among([*table.columns]) else values.mean()
        cells = table[name].cells.copy()
        cells[twins[~is_second]] = merged.astype(object).fillna("")
        table = table.with_column(name, cells)
    finding = detail(
        "clocks_changed",
        "{place}: the clocks changed, so the rows of that hour count as one.",
        place=table.place(twins[0]),
    )
    return table.keep(np.delete(table.records, twins[is_second]), finding)


def _clocks_change(time: datetime) -> bool:
    """Return whether some time zone changes its clocks within two hours of this time of night."""
    before, after = time - timedelta(hours=2), time + timedelta(hours=2)
    zones = map(zoneinfo.ZoneInfo, zoneinfo.available_timezones())
    return time.hour < 4 and any(zone.utcoffset(before) != zone.utcoffset(after) for zone in zones)
