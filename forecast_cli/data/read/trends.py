"""Google Trends, which scales each export to its own peak of 100 and flags the period that has not ended."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.notices import notice
from forecast_cli.data.read.cells import folded, map_distinct, shown
from forecast_cli.data.read.numbers import number
from forecast_cli.data.read.table import Table

_ENOUGH = 10
"""The figures are whole numbers, so a ratio of smaller sums is mostly rounding."""


def without_partial(table: Table) -> Table:
    """Return the table without its `isPartial` column, and without the periods which that flags as unfinished."""
    for name, column in table.columns.items():
        if re.fullmatch(r"is_?partial", folded(name)):
            table = replace(table, columns={n: c for n, c in table.columns.items() if n != name})
            if len(partial := np.flatnonzero(map_distinct(column.cells, number, float) == 1)):
                place = table.place(partial[0])
                return table.without(partial, notice("partial", "{place} is marked as partial.", place=place))
    return table


def peaks_at_100(table: Table) -> bool:
    """Return whether the table has at most five series, as an export does, and their highest value is 100."""
    if not 0 < len(table.measures) <= 5 or len(table) > 5000:
        return False
    peak = np.nanmax(list(map(table.parsed, table.measures)))
    return bool(peak == 100)


def is_export(table: Table) -> bool:
    """Return whether the table is a Google Trends export: it peaks at 100, under headings such as `hotel: (Japan)`."""
    return all(re.search(r": \(.+\)$", folded(name)) for name in table.measures) and peaks_at_100(table)


def on_one_scale(name: str, pieces: list[pd.Series]) -> pd.Series:
    """Return one keyword's exports as one series, each scaled to those before it on the dates that they share.

    Each piece has the name of its file. A later export changes no earlier value.
    """
    filled = list(filter(len, pieces)) or pieces[:1]
    whole, *later = sorted(filled, key=pd.Series.first_valid_index)
    for values in later:
        shared = whole.index.intersection(values.index)
        old, new = whole[shared].sum(), values[shared].sum()
        if min(old, new) < _ENOUGH and not (len(shared) and whole[shared].equals(values[shared])):
            raise refusal(
                "scales_differ",
                "keyword {name} is in {before} and {after}, which are each scaled to their own peak of "
                "100 and overlap too little to be put on one scale. Export the whole span at once, or "
                "spans that overlap by some weeks.",
                name=shown(name),
                before=whole.name,
                after=values.name,
            )
        whole = whole.combine_first(values * (old / new if new else 1)).rename(values.name)
    return whole
