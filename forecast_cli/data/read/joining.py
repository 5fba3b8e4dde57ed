"""Tables that continue one another, such as a file or a sheet for each year."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed, ngettext
from forecast_cli.data import limits
from forecast_cli.data.read import trends
from forecast_cli.data.read.table import Column, Table
from forecast_cli.data.spacing import frequency_of


def continue_one_another(tables: list[Table]) -> bool:
    """Whether they have a series in common, and each mostly lies after the one before."""
    if len(tables) < 2:
        return False
    tables = _with_same_headings(tables)
    shared = set.intersection(*(set(table.measures) for table in tables))
    follows = (np.mean(after.dates > before.dates.max()) >= 0.5 for before, after in pairwise(tables))
    return bool(shared) and all(follows) and len(_by_frequency(tables)) < 2


def join_tables(tables: list[Table]) -> Table:
    """Where they overlap they must agree, since a sum would count those rows twice."""
    if len(tables) == 1:
        return tables[0]
    tables = _with_same_headings(tables)
    _require_one_series(tables)
    first, last = tables[0].where, tables[-1].where
    where = first if first == last else _("{first} to {last}", first=first, last=last)
    names = list(dict.fromkeys(name for table in tables for name in table.columns))
    limits.enforce_shape(where, sum(len(table.dates) for table in tables), len(names))

    def column(name: str) -> Column:
        own = [table.columns.get(name) for table in tables]
        cells = [
            c.cells if c else np.full(len(t.dates), "", object) for c, t in zip(own, tables, strict=True)
        ]
        return Column(np.concatenate(cells), next(filter(None, own)).position)

    whole = replace(
        tables[0],
        where=where,
        dates=np.concatenate([table.dates for table in tables]),
        columns={name: column(name) for name in names},
        lines=np.concatenate([table.records for table in tables]),
        offsets=None,
        notes=tuple(note for table in tables for note in table.notes),
        layouts=tuple(layout for table in tables for layout in table.layouts),
        ignored=tuple(
            _("{where}, {position}", where=table.where, position=line)
            for table in tables
            for line in table.ignored
        ),
        parts=tuple(tables),
        part_of=np.repeat(np.arange(len(tables)), [len(table.dates) for table in tables]),
    )
    overlap = any(after.dates.min() <= before.dates.max() for before, after in pairwise(tables))
    return _without_overlaps(whole) if overlap else whole


def _with_same_headings(tables: list[Table]) -> list[Table]:
    """In the order of time, with headings spelt as in the last."""
    tables = sorted(tables, key=lambda table: table.dates.min())
    last = tables[-1].spelt_as(tables[-1].options.column_names())
    return [table.spelt_as(last.columns) for table in tables[:-1]] + [last]


def _by_frequency(tables: list[Table]) -> dict[Frequency, Table]:
    """Times of day count as hours, since a few of them show little."""
    found = {frequency_of(table.dates): table for table in tables if len(np.unique(table.dates)) > 2}
    return {max(frequency, Frequency.HOURLY): table for frequency, table in found.items() if frequency}


def _require_one_series(tables: list[Table]) -> None:
    last = tables[-1]
    # A long table names its target in the rows.
    target = {name for table in tables for name in table.columns} & {getattr(last.options, "target", None)}
    for before, after in pairwise(tables):
        shared = before.columns.keys() & after.columns.keys()
        measures = {*before.measures, *after.measures}
        if target - shared or (measures and not shared & measures):
            raise InputError(
                _(
                    "{before} has the columns {old}, and {after} has {new}. To be joined, they need the "
                    "same heading for the same series.",
                    before=before.where,
                    old=listed(before.columns),
                    after=after.where,
                    new=listed(after.columns),
                )
            )
    if len(found := _by_frequency(tables)) > 1:
        (old, before), (new, after) = list(found.items())[:2]
        raise InputError(
            _(
                "{before} is {old}, and {after} is {new}. Join only tables of one frequency.",
                before=before.where,
                old=old,
                after=after.where,
                new=new,
            )
        )
    if all(map(trends.is_export, tables)):
        raise InputError(
            _(
                "{files} are each scaled to their own peak of 100, so they cannot be joined as the main "
                "file. Export the whole span at once.",
                files=listed(table.where for table in tables),
            )
        )


def _without_overlaps(table: Table) -> Table:
    """Of the tables that have a row's date and labels, the last that has values there keeps the row."""
    assert table.part_of is not None
    shared = [name for name in table.columns if all(name in part.columns for part in table.parts)]
    measures = [name for name in table.measures if name in shared]
    key = table.keys(name for name in table.holding("labels") if name in shared)
    rows = pd.DataFrame({"key": key, "part": table.part_of})
    rows = rows[rows.groupby("key")["part"].transform("nunique") > 1]
    records = rows.index.to_numpy()
    values = pd.DataFrame(
        {at: table.numbers(n, records, strict=False) for at, n in enumerate(measures)}, records
    )
    filled = values.notna().any(axis=1) | (not measures)
    keeper = (rows["part"] + len(table.parts) * filled).groupby(rows["key"]).transform("max") % len(
        table.parts
    )

    sums = values[filled].groupby([rows["key"], rows["part"]]).sum(min_count=1).groupby("key")
    differing = ((sums.max() - sums.min()) > 1e-9 * sums.max().abs()).any(axis=1)
    if differing.any():
        own = rows[filled & (rows["key"] == differing.idxmax())].drop_duplicates().index
        raise InputError(
            _(
                "{place} and {other} are both for {date}, and differ. Keep that date in one of them.",
                place=table.place(own[0]),
                other=table.place(own[1]),
                date=table.dates[own[0]].astype("datetime64[D]"),
            )
        )
    dropped = records[rows["part"] != keeper]
    why = ngettext(
        "{count:,} row that another table has", "{count:,} rows that another table has", len(dropped)
    )
    return table.keep(np.setdiff1d(table.records, dropped), why if len(dropped) else None)
