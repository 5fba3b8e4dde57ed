"""Google Trends, which scales each export to its own peak of 100 and flags the period that has not ended."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.data.read.cells import each, folded, shown
from forecast_cli.data.read.table import Table

_ENOUGH = 10
"""The figures are whole numbers, so a ratio of smaller sums is mostly rounding."""


def without_partial(table: Table) -> Table:
    for name, column in table.columns.items():
        if re.fullmatch(r"is_?partial", folded(name)):
            partial = each(column.cells, lambda cell: folded(cell) in ("true", "1"))
            why = _("{position}: a partial period", position=table.position(int(partial.argmax())))
            table = replace(table, columns={n: c for n, c in table.columns.items() if n != name})
            return table.keep(np.flatnonzero(~partial), why if partial.any() else None)
    return table


def peaks_at_100(table: Table) -> bool:
    """An export has up to five terms."""
    if not 0 < len(table.measures) <= 5 or len(table.dates) > 5000:
        return False
    peak = np.nanmax([table.numbers(name, table.records, strict=False) for name in table.measures])
    return bool(peak == 100)


def is_export(table: Table) -> bool:
    """A rate may peak at 100 too, but is not headed `hotel: (Japan)`."""
    return all(re.search(r": \(.+\)$", folded(name)) for name in table.measures) and peaks_at_100(table)


def on_one_scale(name: str, pieces: list[tuple[str, pd.Series]]) -> pd.Series:
    """Each piece, with its file, is scaled to those before it. So a later export changes no earlier value."""
    filled = [piece for piece in pieces if len(piece[1])] or pieces[:1]
    (before, whole), *later = sorted(filled, key=lambda piece: piece[1].index.min())
    for where, values in later:
        shared = whole.index.intersection(values.index)
        old, new = whole[shared].sum(), values[shared].sum()
        if min(old, new) < _ENOUGH and not (len(shared) and whole[shared].equals(values[shared])):
            raise InputError(
                _(
                    "keyword {name} is in {before} and {after}, which are each scaled to their own peak of "
                    "100 and overlap too little to be put on one scale. Export the whole span at once, or "
                    "spans that overlap by some weeks.",
                    name=shown(name),
                    before=before,
                    after=where,
                )
            )
        before, whole = where, whole.combine_first(values * (old / new if new else 1))
    return whole
