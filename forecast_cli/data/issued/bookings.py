"""Reading `dataset.bookings`: snapshots of what was on hand, or a list of reservations."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.data import limits
from forecast_cli.data.findings import Finding
from forecast_cli.data.issued.entries import (
    PLACE,
    Entries,
    one_for_each_place,
    places_of_columns,
    places_of_rows,
    values_under,
    without_repeats,
)
from forecast_cli.data.issued.reservations import lists_reservations, nightly_changes
from forecast_cli.data.issued.roles import Roles, among, counts_among, roles_in
from forecast_cli.data.issued.rows import no_column_for, read_rows, require_dates, series_of
from forecast_cli.data.issued_spec import BookingsSpec
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.reading import Reading
from forecast_cli.data.totals import counted_twice, subtotal_notes

_ROOMS = re.compile(r"(?i)room|occup|zimmer|[房间間室]|入住率")


def read_bookings(
    spec: BookingsSpec,
    reading: Reading,
    target: str | None,
    names: list[str],
    has_hours: bool = False,
    backtest_end: pd.Timestamp | None = None,
) -> Entries:
    """Return the bookings of the series that have these `names`. Only a target that `has_hours` keeps their times."""
    table = read_rows(spec, reading)
    roles, series = roles_in(table), series_of(table, reading.spec, names)
    is_by_room = _ROOMS.search(target) if target else roles.keys() & {"rooms", "nights", "departure"}
    count = spec.count or ("rooms" if is_by_room else "guests")
    if lists_reservations(table, roles):
        return nightly_changes(table, roles, series, count, has_hours, backtest_end, reading.findings)
    return _snapshots(table, roles, series, names, count, reading.findings)


def _snapshots(
    table: Table[BookingsSpec],
    roles: Roles,
    series: np.ndarray,
    names: list[str],
    count: str,
    findings: list[Finding],
) -> Entries:
    """Return an entry for each figure of what was on hand, and the columns that were used. Adds to `findings`."""
    places, given = places_of_rows(table, roles, series), table.options.booked
    used = among(roles, "as_of", "date", "lead")
    if not (columns := places_of_columns(table, roles, places)):
        require_dates(table, places[["date"]])
        own = [name for name in names if name in table.columns and not given and not series[0]]
        columns = {name: places.assign(series=name) for name in own}
        columns = columns or {given or _only_count(table, roles, count, used): places}
        used["booked"] = list(columns)
    entries = pd.concat(
        {name: own.assign(booked=values_under(table, name, findings)) for name, own in columns.items()}
    )
    require_dates(table, entries[["date", "as_of"]])
    for _name, record in entries.index[entries["booked"] < 0]:
        raise refusal(
            "negative_bookings",
            "{place}: bookings on hand cannot be below zero. Correct it, or leave it empty.",
            place=table.place(record),
        )
    entries = without_repeats(table, entries, findings)
    if table.options.aggregate:
        entries = _without_totals(table, entries, findings)
    return Entries(one_for_each_place(table, entries.droplevel(0)), table.where, used)


def _only_count(table: Table[BookingsSpec], roles: Roles, count: str, dated: Roles) -> str:
    """Return the one column that holds what was on hand, or raise an error that asks for `booked`."""
    numbers = [name for name in table.holding("numbers") if name not in chain(*dated.values())]
    found = roles.get(count) or roles.get("booked") or (counts_among(numbers) if numbers[1:] else numbers)
    if len(found) != 1:
        raise no_column_for(table, "booked")
    return found[0]


def _without_totals(
    table: Table[BookingsSpec], entries: pd.DataFrame, findings: list[Finding]
) -> pd.DataFrame:
    """Return the entries less those under a label that is the sum of others, such as of all channels.

    Their index gives each one's heading and record. Adds to `findings`.
    """
    for name in table.labels:
        records = entries.index.get_level_values(1)
        others = table.keys(other for other in table.labels if other != name)[records]
        rows = entries.groupby([*PLACE[::-1], others]).ngroup().to_numpy()
        codes, names = pd.factorize(table[name].texts[records])
        shape = rows.max() + 1, len(names)
        limits.enforce_shape(table.where, np.prod(shape))
        values = np.full(shape, np.nan)
        values[rows, codes] = entries["booked"]
        is_out = counted_twice(values, list(names), table.options.subtotals)
        if (is_total := is_out[rows, codes]).any():
            totals = entries.index[is_total].to_frame().groupby(0)[1]
            cells = pd.concat(table.cells(heading, own.to_numpy()) for heading, own in totals)
            findings += subtotal_notes(names, is_out, cells)
            entries = entries[~is_total]
    return entries
