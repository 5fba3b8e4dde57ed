"""The account of what a sheet holds outside its table: titles, notes, and numbers that have no date."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecast_cli.core.text import listed, ngettext
from forecast_cli.data.findings import Finding, detail, note
from forecast_cli.data.read.cells import letter, line_name, map_distinct, shown
from forecast_cli.data.read.layout.form import Layout
from forecast_cli.data.read.layout.view import View
from forecast_cli.data.read.numbers import is_number, number
from forecast_cli.data.read.table import Table, cell_list


def unread_findings(view: View, layouts: list[Layout], tables: list[Table]) -> Iterator[Finding]:
    """Yield findings on all that is in a sheet and in none of its blocks' tables, with the numbers among it."""
    is_read, under = np.zeros_like(view.cells, bool), np.full_like(view.cells, None)
    for layout, table in zip(layouts, tables, strict=True):
        _mark(view, layout, table, is_read, under)
    rows, columns = np.nonzero(~is_read)
    is_listed = map_distinct(view.cells[rows, columns], is_number)
    rows, columns = rows[is_listed], columns[is_listed]
    cells, headings, first = view.cells[rows, columns], under[rows, columns], tables[0]
    mark = first.decimal_mark(first.measures[0]) if len(rows) and first.measures else "."
    values = map_distinct(cells, lambda cell: number(cell, mark), float)
    names = headings if first.is_plain else map_distinct(columns, letter, object)
    left_out = cell_list(view.grid.where, rows, names, values, headings).dropna()
    if lines := _unread_lines(view.cells, is_read):
        yield detail(
            "ignored",
            "Ignored in {where}: {lines}.",
            left_out,
            where=view.grid.where,
            lines=listed(lines, 20),
        )
    if view.options.layout and len(left_out):
        yield note(
            "beyond_layout",
            "{where} has numbers that `layout` does not read, from row {row}. To follow the file as it grows, "
            'leave the end of `cells` open, as in "C2:G".',
            where=view.grid.where,
            row=left_out["row"].min(),
        )


def _mark(view: View, layout: Layout, table: Table, is_read: np.ndarray, under: np.ndarray) -> None:
    """Mark in the sheet the cells that a block reads, and the column of its table under which each cell stands."""
    is_read[[h.row for h in layout.headings if h.row is not None], layout.columns.start] = True
    if layout.is_turned:
        view, layout, is_read, under = view.turned, layout.turned(), is_read.T, under.T
    rows = pd.unique(table.lines)
    is_read[np.ix_(rows, layout.heading_columns)] = is_read[np.ix_(layout.heading_rows, layout.columns)] = (
        True
    )
    if layout.dates_across:  # A row's total belongs to no one column.
        under[rows, layout.columns.start :] = ""
    top = max(layout.heading_rows, default=-1) + 1
    for name, column in table.columns.items():
        is_read[table.lines, column.positions], under[top:, pd.unique(column.positions)] = True, name
    under[:, layout.heading_columns] = None
    for heading in layout.dates_across[-1:]:  # Such a header may come again.
        under[view.cells == heading.cells] = None


def _unread_lines(cells: np.ndarray, is_read: np.ndarray) -> list[str]:
    """Return a description of each row and column of which nothing is read: its place and its first cell."""
    is_used = is_read.any(axis=1)
    lines = {line_name(row): cells[row] for row in np.flatnonzero(~is_used).tolist()}
    empty = sum(not any(own != "") for own in lines.values())
    lines |= {line_name(at, True): cells[is_used, at] for at in np.flatnonzero(~is_read.any(axis=0)).tolist()}
    filled = [f"{name}: {shown(cell)}" for name, own in lines.items() for cell in own[own != ""][:1]]
    return filled + [ngettext("{count:,} empty row", "{count:,} empty rows", empty)] * (empty > 0)
