"""Which rows of a table count, and the one value that they give for each date."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed, ngettext
from forecast_cli.data import limits
from forecast_cli.data.errors import NeedsKeys
from forecast_cli.data.read.cells import each, folded, nearest_names, shown
from forecast_cli.data.read.table import Table
from forecast_cli.data.spacing import period_labels

_TOTAL = re.compile(r"[合总總小] *[计計]|汇总|全部|(grand |sub)?total|all")


@dataclass(frozen=True, eq=False)
class Pick:
    """Where in a table one series is."""

    column: str
    records: np.ndarray


def whole(table: Table, column: str) -> Pick:
    return Pick(column, table.records)


def groups(labels: np.ndarray, records: np.ndarray) -> dict[str, np.ndarray]:
    """The records under each label, in the order of the file."""
    codes, names = pd.factorize(labels[records])
    ordered = records[np.argsort(codes, kind="stable")]
    return dict(zip(names, np.split(ordered, np.cumsum(np.bincount(codes))[:-1]), strict=True))


def selected(table: Table) -> Table:
    """The rows that `where` keeps, each once, under headings as the config spells them."""
    table = table.spelt_as(table.options.column_names())
    for name, wanted in table.options.where.items():
        texts = table.column(name, "where").texts
        present = list(pd.unique(texts))
        for value in wanted or [""]:
            if value not in present:
                near = nearest_names(value, present[:5000])
                raise InputError(
                    _(
                        "where: no row of {where} has {value!r} under {name}. Nearest: {near}.",
                        where=table.where,
                        value=value,
                        name=name,
                        near=near,
                    )
                )
        table = table.keep(np.flatnonzero(pd.Index(texts, dtype=object).isin(wanted or [""])))

    if not pd.Index(table.dates).has_duplicates:
        return table
    identical = _repeated(table, table.columns)
    if table.options.aggregate and (_repeated(table, table.holding("labels")) & ~identical).any():
        # Nothing tells these rows apart, as with single sales, so two equal ones are still two.
        return table
    if not identical.any():
        return table
    why = ngettext(
        "{count:,} repeated row, from {position}",
        "{count:,} repeated rows, from {position}",
        identical.sum(),
        position=table.position(int(identical.argmax())),
    )
    return table.keep(np.flatnonzero(~identical), why)


def _repeated(table: Table, names: Collection[str]) -> np.ndarray:
    key = pd.factorize(table.dates)[0]
    for name in names:
        codes, distinct = pd.factorize(table.columns[name].cells)
        key = pd.factorize(key * len(distinct) + codes)[0]
    return pd.Index(key).duplicated()


def without_totals(table: Table, apart_from: Collection[str | None]) -> Table:
    """A dated total among its own parts would be counted twice."""
    for name in table.holding("labels"):
        if name not in apart_from:
            total = each(table.columns[name].cells, lambda cell: bool(_TOTAL.fullmatch(folded(cell))))
            if total.any():
                total &= np.isin(table.dates, table.dates[~total])
            if total.any():
                why = ngettext(
                    "{count:,} total row under {name}",
                    "{count:,} total rows under {name}",
                    total.sum(),
                    name=name,
                )
                table = table.keep(np.flatnonzero(~total), why)
    return table


def frame_of(table: Table, picks: dict[str, Pick], lone_dates: bool) -> tuple[pd.DataFrame, Frequency]:
    """A column for each pick, on the dates that have a value. `lone_dates` allows one far from the rest."""
    values = {name: table.numbers(pick.column, pick.records) for name, pick in picks.items()}
    valued = np.unique(
        np.concatenate([pick.records[~np.isnan(values[name])] for name, pick in picks.items()])
    )
    if not len(valued):
        raise InputError(_("{where}: {names} has no values.", where=table.where, names=listed(picks)))
    all_rows = table.dates[next(iter(picks.values())).records]
    frequency, labels = period_labels(
        table.dates[valued], lambda at: table.place(valued[at]), lone_dates, all_rows, table.options
    )
    dates, first = np.unique(table.dates[valued], return_index=True)
    index, row_of_date = np.unique(labels[first], return_inverse=True)
    limits.enforce_shape(table.where, len(index), len(picks))

    columns = np.full((len(index), len(picks)), np.nan)
    for at, (name, pick) in enumerate(picks.items()):
        position = np.searchsorted(dates, table.dates[pick.records]).clip(max=len(dates) - 1)
        used = dates[position] == table.dates[pick.records]
        rows, column = row_of_date[position[used]], values[name][used]
        counts = np.bincount(rows, minlength=len(index))
        if counts.max() <= 1:
            columns[rows, at] = column
        elif table.options.aggregate is None:
            raise _repeated_date(table, pick.records[used][rows == np.argmax(counts > 1)], frequency)
        else:
            # A sum that lacks a part is not the total.
            how = {"skipna": False} if table.options.aggregate == "sum" else {}
            combined = pd.Series(column).groupby(rows).agg(table.options.aggregate, **how)
            columns[combined.index, at] = combined
    if frequency == Frequency.WEEKLY and table.options.week_dated_by == "last_day":
        index = index - np.timedelta64(6, "D")
    return pd.DataFrame(columns, pd.DatetimeIndex(index).as_unit("us"), list(picks)), frequency


def _repeated_date(table: Table, records: np.ndarray, frequency: Frequency) -> InputError:
    date = pd.Timestamp(table.dates[records[0]]).strftime(frequency.iso_format)
    other = table.position(records[1])
    labels = {name: pd.unique(table.columns[name].texts[records]) for name in table.holding("labels")}
    differing = [
        f"{name} ({listed(map(shown, found), 3)})" for name, found in labels.items() if len(found) > 1
    ]
    if differing:
        return NeedsKeys(
            _(
                "{place} and {other}: the {period} {date} has {count:,} rows. They differ in {labels}. "
                "Set `where` to keep some rows, `aggregate` (sum, mean, ...) to combine them, or `series` "
                "to forecast each apart.",
                place=table.place(records[0]),
                other=other,
                period=frequency.noun,
                date=date,
                count=len(records),
                labels=_(" and ").join(differing[:3]),
            ),
            keys=["where", "aggregate", "series"],
        )
    return NeedsKeys(
        _(
            "{place} and {other}: the {period} {date} has {count:,} rows. Correct the date, or set "
            "`aggregate` (sum, mean, ...) to combine the rows.",
            place=table.place(records[0]),
            other=other,
            period=frequency.noun,
            date=date,
            count=len(records),
        ),
        keys=["aggregate"],
    )
