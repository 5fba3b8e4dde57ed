"""What tells apart the rows of one date, such as a column of gates."""

import numpy as np
import pandas as pd

from forecast_cli.data.arrays import has_fraction
from forecast_cli.data.read import numbers
from forecast_cli.data.read.cells import group_ids
from forecast_cli.data.read.table import Table

_SPARSEST = 10
"""Parts have a row on at least one date in this many. Rarer labels belong to single events, as ticket numbers do."""


def part_columns(table: Table, records: np.ndarray, dates: np.ndarray, value: str | None = None) -> list[str]:
    """Return the fewest columns that tell apart the records of a date. Numbers count where they are plainly codes."""
    keys, parts = group_ids(dates), np.zeros(len(dates), int)
    date_count = keys.max() + 1
    measures = [name for name in table.measures if name != value] if len(table.measures) > 1 else []
    chosen: list[str] = []
    for candidates in (table.labels, measures):
        while (distinct := keys.max() + 1) < len(keys):
            gains = {}
            for name in (name for name in candidates if name not in chosen):
                cells = table[name].cells[records]
                part_count = group_ids(parts, cells).max() + 1
                is_label = name not in measures or _are_codes(cells, date_count)
                if is_label and part_count * date_count <= _SPARSEST * len(keys):
                    gains[name] = (group_ids(keys, cells).max() + 1 - distinct, -part_count)
            best = max(gains, key=gains.__getitem__, default=None)
            if best is None or 2 * gains[best][0] < min(distinct, len(keys) - distinct):
                break
            chosen.append(best)
            cells = table[best].cells[records]
            keys, parts = group_ids(keys, cells), group_ids(parts, cells)
    # Among single sales, a column of prices tells some rows apart too.
    return [name for name in chosen if name not in measures or keys.max() + 1 > 0.99 * len(keys)]


def _are_codes(cells: np.ndarray, date_count: int) -> bool:
    """Return whether the cells are whole numbers, or names among them, most of which come back on most dates."""
    distinct = pd.unique(cells)
    come_back = len(distinct) * date_count <= 2 * len(cells)
    return come_back and not any(has_fraction(numbers.number(cell)) for cell in distinct)


def code_columns(table: Table) -> list[str]:
    """Return the number columns that only label the rows, as station numbers do."""
    if len(table.measures) < 2:
        return []
    found = part_columns(table, table.records, table.dates, getattr(table.options, "target", None))
    return [name for name in found if name in table.measures]


def records_by_label(labels: np.ndarray, records: np.ndarray) -> dict[str, np.ndarray]:
    """Return the records under each label, in the order of the file."""
    codes, names = pd.factorize(labels[records])
    ordered = records[np.argsort(codes, kind="stable")]
    return dict(zip(names, np.split(ordered, np.bincount(codes).cumsum()), strict=False))
