"""Tables that continue one another, such as a file or a sheet for each year."""

from itertools import pairwise

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.notices import coded
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed, ngettext
from forecast_cli.data import limits
from forecast_cli.data.arrays import day_of
from forecast_cli.data.read import trends
from forecast_cli.data.read.table import Column, Source, Table
from forecast_cli.data.spacing import frequency_of


def continue_one_another(tables: list[Table]) -> bool:
    """Return whether the tables have a series in common, and each mostly lies after the one before."""
    if len(tables) < 2:
        return False
    tables = _in_order_of_time(tables)
    shared = set.intersection(*(set(table.measures) for table in tables))
    follows = (np.mean(after.dates > before.dates.max()) >= 0.5 for before, after in pairwise(tables))
    return bool(shared) and all(follows) and len(_by_frequency(tables)) < 2


def join_tables(tables: list[Table]) -> Table:
    """Return dated tables as one. Where they overlap they must agree, and a record counts once."""
    if len(tables) == 1:
        return tables[0]
    tables = _in_order_of_time(tables)
    _require_one_series(tables)
    whole = stacked(tables)
    overlap = any(after.dates.min() <= before.dates.max() for before, after in pairwise(tables))
    return _without_overlaps(whole, tables) if overlap else whole


def stacked(tables: list[Table]) -> Table:
    """Return one table with all the records of several. A column that one of them lacks is blank there."""
    first, last = tables[0].where, tables[-1].where
    where = first if first == last else _("{first} to {last}", first=first, last=last)
    names = dict.fromkeys(name for table in tables for name in table.columns)
    limits.enforce_shape(where, sum(len(table) for table in tables), len(names))
    blanks = [Column(np.full(len(table), "", object), 0 * table.lines) for table in tables]
    columns = {}
    for name in names:
        own = [table.columns.get(name, blank) for table, blank in zip(tables, blanks, strict=True)]
        columns[name] = Column(
            np.concatenate([c.cells for c in own]), np.concatenate([c.positions for c in own])
        )
    sources, rows = list[Source](), []
    for table in tables:
        rows.append((table.dates, table.lines, table.source_of + len(sources)))
        sources += table.sources
    dates, lines, source_of = map(np.concatenate, zip(*rows, strict=True))
    findings = sum((table.findings for table in tables), ())
    return Table(
        where, tables[0].options, tables[0].date_column, dates, columns, lines, sources, source_of, findings
    )


def spelt_alike(tables: list[Table]) -> list[Table]:
    """Return the tables with their headings spelt as in the config, or else as in the last of them."""
    last = tables[-1].spelt_as(tables[-1].options.column_names())
    return [table.spelt_as(last.columns) for table in tables]


def _in_order_of_time(tables: list[Table]) -> list[Table]:
    """Return the tables sorted by their first dates, and spelt alike."""
    return spelt_alike(sorted(tables, key=lambda table: table.dates.min()))


def _by_frequency(tables: list[Table]) -> dict[Frequency, Table]:
    """Return one table for each frequency among them. Times of day count as hours, since a few show little."""
    found = {frequency_of(table.dates): table for table in tables if len(np.unique(table.dates)) > 2}
    return {max(frequency, Frequency.HOURLY): table for frequency, table in found.items() if frequency}


def _require_one_series(tables: list[Table]) -> None:
    """Raise an error unless the tables have the same series, at one frequency and on one scale."""
    wanted = set(tables[0].options.value_names())
    for before, after in pairwise(tables):
        shared = before.columns.keys() & after.columns.keys()
        measures = {*before.measures, *after.measures}
        if wanted & (before.columns.keys() ^ after.columns.keys()) or (measures and not shared & measures):
            raise refusal(
                "headings_differ",
                "{before} has the columns {old}, and {after} has {new}. To be joined, they need the "
                "same heading for the same series.",
                before=before.where,
                old=listed(before.columns),
                after=after.where,
                new=listed(after.columns),
            )
    for (old, before), (new, after) in pairwise(_by_frequency(tables).items()):
        raise refusal(
            "frequencies_differ",
            "{before} is {old}, and {after} is {new}. Join only tables of one frequency.",
            before=before.where,
            old=old,
            after=after.where,
            new=new,
        )
    if all(map(trends.is_export, tables)):
        raise refusal(
            "scales_differ",
            "{files} are each scaled to their own peak of 100, so they cannot be joined as the main "
            "file. Export the whole span at once.",
            files=listed(table.where for table in tables),
        )


def _without_overlaps(whole: Table, tables: list[Table]) -> Table:
    """Return the stacked tables with each date and label kept only in the last table that has values for it."""
    shared = set(whole.columns).intersection(*(table.columns for table in tables))
    key, source = whole.keys(shared.intersection(whole.labels)), whole.source_of
    numbers = {name: whole.parsed(name) for name in shared.intersection(whole.measures)}
    sums = pd.DataFrame(numbers, whole.records).groupby([key, source]).transform("sum", min_count=1)
    # A table that has values for them outranks one that has none.
    rank = source + len(whole.sources) * sums.notna().any(axis=1)
    keeper = rank.groupby(key).transform("idxmax")
    differences = (sums - sums.groupby(key).transform("last")).abs()
    for record in np.flatnonzero((differences > 1e-9 * sums.abs()).any(axis=1)):
        raise refusal(
            "overlap_differs",
            "{place} and {other} are both for {date}, and differ. Keep that date in one of them.",
            place=whole.place(record),
            other=whole.place(keeper[record]),
            date=day_of(whole.dates[record]),
        )
    dropped = np.flatnonzero(source != source[keeper])
    message = ngettext(
        "{where}: {count:,} row is also in a later table, and counts once.",
        "{where}: {count:,} rows are also in a later table, and count once.",
        len(dropped),
        where=whole.where,
    )
    return whole.without(dropped, coded("overlap", message)) if len(dropped) else whole
