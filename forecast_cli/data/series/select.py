"""Which rows of a table count: those that `where` keeps, each once, under the names that the config gives them."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.notices import coded
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import ngettext
from forecast_cli.data.arrays import day_of
from forecast_cli.data.findings import detail
from forecast_cli.data.read.cells import nearest_names
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.parts import code_columns
from forecast_cli.data.spec import COUNT, DatasetSpec
from forecast_cli.data.totals import JOINER


def as_named(table: Table) -> Table:
    """Return the table with its headings spelt as in the config, renamed, and ready to be counted if that is asked."""
    options = table.options
    table = table.spelt_as(options.column_names())
    if isinstance(options, DatasetSpec):
        table = _renamed(table, options)
    for name in options.subtotals or ():
        _require_label(table, "subtotals", name)
    return _counted(table) if options.aggregate == "count" else table


def wanted_rows(table: Table) -> Table:
    """Return the rows that `where` keeps. Of identical rows only the first stays, unless rows are counted."""
    table = table.matching(table.options.where)
    return table if table.options.aggregate == "count" else _without_repeats(table)


def selected(table: Table) -> Table:
    """Return the rows of a table that the config wants, under the names that it gives them."""
    return wanted_rows(as_named(table))


def _without_repeats(table: Table) -> Table:
    """Return the table less each row that is identical to an earlier one."""
    is_repeat = pd.Index(table.keys(table.columns)).duplicated()
    if table.options.aggregate and is_repeat.any():
        # Once nothing tells the rows apart, as with single sales, two equal ones are still two.
        keys = table.keys([*table.labels, *code_columns(table)])
        is_alike = pd.Index(keys).duplicated() & ~is_repeat
        if is_alike.any():
            is_repeat &= table.dates < day_of(table.dates[is_alike].min())
    if not len(repeats := np.flatnonzero(is_repeat)):
        return table
    message = ngettext(
        "Ignored in {where}: {count:,} repeated row, from {position}.",
        "Ignored in {where}: {count:,} repeated rows, from {position}.",
        len(repeats),
        where=table.where,
        position=table.position(repeats[0]),
    )
    return table.without(repeats, coded("repeated_rows", message))


def _require_label(table: Table, key: str, name: str) -> None:
    """Raise an error unless the name that the config's `key` gives is a heading or a label of the table."""
    columns = [*table.labels, *code_columns(table), *table.options.label_names()]
    labels = [pd.unique(table[column].texts) for column in columns if column in table.columns]
    known = [*table.columns, *chain(*labels)]
    if name not in known and not set(name.split(JOINER)) <= set(known):
        raise refusal(
            "no_such_label",
            "{key}: {where} has no label or column {name!r}. Nearest: {near}.",
            key=key,
            where=table.where,
            name=name,
            near=nearest_names(name, known[:5000]),
        )


def _renamed(table: Table, spec: DatasetSpec) -> Table:
    """Return the table with each old name under `rename` made the new one, whether it is a label or a heading."""
    for old in spec.rename:
        _require_label(table, "rename", old)
    for name, column in table.columns.items() if spec.rename else ():
        if column.holds == "labels" or name in spec.label_names():
            table = table.with_column(name, pd.Series(column.texts).replace(spec.rename).to_numpy(object))
    for old in [name for name in spec.rename if name in table.columns]:
        table = _merged(table, old, spec.rename[old])
    return table


def _merged(table: Table, old: str, new: str) -> Table:
    """Return the table with the column `old` filling the blanks and zeros of the column `new`."""
    columns = dict(table.columns)
    before = columns.pop(old)
    after = columns.setdefault(new, before)
    if after is before:
        return replace(table, columns=columns)
    has_old, has_new = (table.parsed(name) for name in (old, new))
    takes_old = ~np.isnan(has_old) & (np.nan_to_num(has_new) == 0)
    overruled = table.cells(old, (has_old > 0) & ~takes_old).assign(heading=new)
    finding = detail(
        "renamed_column", "{old} is read as {new}, where that has no value.", overruled, old=old, new=new
    )
    merged = replace(table, columns=columns, findings=(*table.findings, finding))
    return merged.with_column(new, np.where(takes_old, before.cells, after.cells))


def _counted(table: Table) -> Table:
    """Return the table with a column of ones to add up. If the target names a column, the rows that fill it count."""
    name = getattr(table.options, "target", None) or COUNT
    counts = table[name].cells != "" if name in table.columns else np.ones(len(table))
    # Taps to the minute are no timetable, and a few a day need not be days apart.
    step = min(getattr(table.options, "frequency", None) or Frequency.HOURLY, Frequency.HOURLY)
    dates = step.first_instants(step.numbers(table.dates))
    return replace(table, dates=dates).with_column(name, counts.astype(float).astype(object))
