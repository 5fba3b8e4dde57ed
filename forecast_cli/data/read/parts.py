"""The rows of one date as parts of a whole, such as gates: what tells them apart, and which are totals."""

from collections.abc import Collection
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from forecast_cli.core.text import ngettext
from forecast_cli.data.findings import Finding
from forecast_cli.data.read import numbers
from forecast_cli.data.read.cells import map_distinct
from forecast_cli.data.read.table import Table
from forecast_cli.data.totals import counted_twice, depths_of, is_named_total, within_note

SPARSEST = 10
"""Parts have a row on at least one date in this many. Rarer labels belong to single events, as ticket numbers do."""
_CODES: WeakKeyDictionary[Table, list[str]] = WeakKeyDictionary()
"""Each of a table's many series may ask for them."""


def combined(key: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """A number for each distinct pair, from 0 in the order of the file."""
    codes, distinct = pd.factorize(cells)
    return pd.factorize(key * len(distinct) + codes)[0]


def part_columns(table: Table, records: np.ndarray, dates: np.ndarray, value: str | None = None) -> list[str]:
    """The fewest columns that tell apart the records of a date. Numbers count where they are plainly codes."""
    key = pd.factorize(dates)[0]
    if not pd.Index(key).has_duplicates:
        return []
    date_count, part = key.max() + 1, np.zeros(len(key), int)
    chosen: list[str] = []
    measures = [name for name in table.measures if name != value] if len(table.measures) > 1 else []
    for candidates in (table.holding("labels"), measures):
        while (distinct := key.max() + 1) < len(key):
            gains = {}
            for name in (name for name in candidates if name not in chosen):
                cells = table.columns[name].cells[records]
                parts = combined(part, cells).max() + 1
                is_code = name not in measures or _are_codes(cells, date_count)
                if is_code and parts * date_count <= SPARSEST * len(key):
                    gains[name] = (combined(key, cells).max() + 1 - distinct, -parts)
            best = max(gains, key=gains.__getitem__, default=None)
            if best is None or 2 * gains[best][0] < min(distinct, len(key) - distinct):
                break
            chosen.append(best)
            key, part = (combined(each_key, table.columns[best].cells[records]) for each_key in (key, part))
    # Among single sales, a column of prices tells some rows apart too.
    return [name for name in chosen if name not in measures or key.max() + 1 > 0.99 * len(key)]


def _are_codes(cells: np.ndarray, date_count: int) -> bool:
    """Whole numbers, or names among them, most of which come back on most dates."""
    distinct = pd.unique(cells)
    return len(distinct) * date_count <= 2 * len(cells) and not any(
        numbers.number(c) % 1 > 0 for c in distinct
    )


def code_columns(table: Table) -> list[str]:
    """Number columns that only label the rows, as station numbers do."""
    if table not in _CODES:
        found = part_columns(table, table.records, table.dates, getattr(table.options, "target", None))
        _CODES[table] = [name for name in found if name in table.measures]
    return _CODES[table]


def without_totals(table: Table, apart_from: Collection[str | None]) -> Table:
    """A dated total among its own parts would be counted twice."""
    is_added = table.options.aggregate not in (None, "count")
    indents = table.indents() if is_added else {}

    def depths(name: str) -> np.ndarray:
        """Rows that `where` picks are all wanted."""
        return depths_of(pd.unique(table.columns[name].texts), indents) * (name not in table.options.where)

    for name in table.holding("labels"):
        # A total stays if the rows under it are only some of it.
        if name not in apart_from and not (is_added and np.ptp(depths(name))):
            table = _without(table, name, map_distinct(table.columns[name].cells, is_named_total))
    if not is_added:
        return table
    value = getattr(table.options, "target", None)
    if value not in table.measures:
        value = next((name for name in table.measures if name not in code_columns(table)), None)
    if value is None:
        return table
    names = part_columns(table, table.records, table.dates, value)
    for name in (name for name in names if name not in apart_from):
        key = np.unique(table.dates, return_inverse=True)[1]
        for other in (other for other in names if other != name):
            codes, distinct = pd.factorize(table.columns[other].cells)
            key = np.unique(key * len(distinct) + codes, return_inverse=True)[1]
        codes, labels = pd.factorize(table.columns[name].texts)
        values = np.zeros((key.max() + 1, len(labels)))
        values[key, codes] = np.nan_to_num(table.numbers(value, table.records, strict=False), posinf=0)
        is_total = counted_twice(
            values, list(labels), map_distinct(labels, is_named_total), own := depths(name)
        )
        is_within = is_total & (own > own.min())
        table = _without(table, name, is_within[codes], are_within=True)
        table = _without(table, name, pd.Index(table.columns[name].texts).isin(labels[is_total & ~is_within]))
    return table


def _without(table: Table, name: str, is_total: np.ndarray, are_within: bool = False) -> Table:
    if is_total.any():
        is_total = is_total & np.isin(table.dates, table.dates[~is_total])
    if not is_total.any():
        return table
    labels = pd.unique(table.columns[name].texts[is_total])
    why = ngettext(
        "{count:,} total row under {name}, such as {label}",
        "{count:,} total rows under {name}, such as {label}",
        is_total.sum(),
        name=name,
        label=labels[0],
    )
    if are_within:
        why = within_note(labels)
    return table.keep(np.flatnonzero(~is_total), Finding(why, "note" if are_within else "detail"))
