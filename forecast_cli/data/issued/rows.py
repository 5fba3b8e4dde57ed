"""The rows of the files under `bookings` or `forecasts`, with their dates, numbers and series."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.options import as_list
from forecast_cli.core.text import _, listed
from forecast_cli.data.issued_spec import IssuedSpec
from forecast_cli.data.read.cells import map_distinct
from forecast_cli.data.read.dates import required_dates
from forecast_cli.data.read.records import read_list
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.reading import Reading
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.data.totals import JOINER

ANY_SERIES = ""
_TIME = re.compile(r"[ T]\d\d?:[\d:.]+(?: ?[AP]M)?$")


def read_rows(spec: IssuedSpec, reading: Reading) -> Table[Any]:
    """Return the rows that `where` keeps, and record their findings. The main file's `where` holds for its columns."""
    table = read_list(reading.paths(spec), spec, reading.opened)
    if not table:
        raise refusal("no_table", "{file} has no rows under its headings.", file=table.where)
    reading.findings += table.findings
    shared = {name: labels for name, labels in reading.spec.where.items() if name in table.columns}
    return table.matching(shared | spec.where)


def dates_under(
    table: Table[IssuedSpec], name: str, may_be_empty: bool = False, needs_hours: bool = True
) -> np.ndarray:
    """Return the dates in a column, with NaT for a blank if it `may_be_empty`. Any other cell is an error."""
    cells, options = table[name].cells, table.options
    if not (needs_hours or options.date_format or options.timezone):
        # A million times of day would each be read on their own, and a thousand days are read at once.
        cells = np.array([_TIME.sub("", cell) if ":" in str(cell) else cell for cell in cells], object)
    return required_dates(cells, lambda at: table.place(at, name), options, may_be_empty)


def series_of(table: Table[IssuedSpec], main: DatasetSpec, names: list[str]) -> np.ndarray:
    """Return each row's series, from the columns that the config names or the one that holds most of `names`."""
    shared = as_list(main.series) if set(as_list(main.series)) <= table.columns.keys() else []
    known = {*names, *main.rename}
    columns = table.options.series or [name for name in shared if name not in names]
    if not columns:
        found = Counter({name: len(known.intersection(table[name].cells)) for name in table.labels})
        columns = [name for name, count in found.most_common(1) if count]
    if not columns:
        return np.full(len(table), ANY_SERIES, object)
    first, *others = (table.column(name, table.options.key).texts for name in columns)
    joined = sum((JOINER + texts for texts in others), first)
    return map_distinct(joined, lambda name: main.rename.get(name, name), object)


def require_dates(table: Table[IssuedSpec], dates: pd.DataFrame) -> None:
    """Raise an error that asks for the column of `date` or `as_of`, if that is missing in any of these rows."""
    for role in dates.columns[dates.isna().any()]:
        raise no_column_for(table, role)


def no_column_for(table: Table[IssuedSpec], role: str) -> InputError:
    """Return the error that asks for the key of a column which could not be told."""
    what = {
        "date": _("the dates that its rows are for"),
        "as_of": _("the date on which each row was issued, and none is in its name"),
        "cancelled_on": _("the dates of cancellation, which is empty for the reservations that stand"),
        "nights": _("the lengths of stay"),
    }
    return refusal(
        "column_in_doubt",
        "{key}: {where} has no clear column of {what}. Name it with `{role}` under `{key}`. It has: {names}.",
        key=table.options.key,
        where=table.where,
        what=what.get(role) or _("values"),
        role=role,
        names=listed(table.columns, 12),
    )
