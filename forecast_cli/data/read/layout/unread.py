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
    left_out = _unread_numbers(view, layouts, tables)
    if lines := _unread_lines(view, layouts, tables):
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


def _unread_numbers(view: View, layouts: list[Layout], tables: list[Table]) -> pd.DataFrame:
    """Return the list of numbers that stand in line with a table's, as a total does, and that no table took."""
    is_taken = np.zeros(view.cells.shape, bool)
    for layout, table in zip(layouts, tables, strict=True):
        _mark_taken(view, layout, table, is_taken)
    rows, columns = np.nonzero(~is_taken)
    is_listed = map_distinct(view.cells[rows, columns], is_number)
    rows, columns = rows[is_listed], columns[is_listed]
    headings = np.full(len(rows), None)
    marks: list[str] = []
    for layout, table in zip(layouts, tables, strict=True) if len(rows) else ():
        _name_headings(layout, table, rows, columns, headings)
        marks += map(table.decimal_mark, table.measures[:1])
    values = map_distinct(view.cells[rows, columns], lambda cell: number(cell, *marks[:1]), float)
    names = headings if tables[0].is_plain else map_distinct(columns, letter, object)
    return cell_list(view.grid.where, rows, names, values, headings).dropna()


def _mark_taken(view: View, layout: Layout, table: Table, is_taken: np.ndarray) -> None:
    """Mark, in a mask of the sheet, the cells that a block's table holds and those of its headings."""
    if layout.is_turned:
        view, layout, is_taken = view.turned, layout.turned(), is_taken.T
    for heading in layout.dates_across[-1:]:  # Such a header may come again.
        is_taken |= view.cells == view.cells[heading.at]
    is_taken[:, layout.heading_columns] = is_taken[layout.heading_rows] = True
    for column in table.columns.values():
        is_taken[table.lines, column.positions] = True


def _name_headings(
    layout: Layout, table: Table, rows: np.ndarray, columns: np.ndarray, headings: np.ndarray
) -> None:
    """Write into `headings` the table's column under which each of these cells stands, if it stands under one."""
    if layout.is_turned:
        layout, rows, columns = layout.turned(), columns, rows
    if layout.dates_across:  # A row's total belongs to no one column.
        headings[np.isin(rows, table.lines) & (columns >= layout.columns.start)] = ""
    is_below_header = rows > max(layout.heading_rows, default=-1)
    for name, column in table.columns.items():
        headings[is_below_header & np.isin(columns, pd.unique(column.positions))] = name


def _unread_lines(view: View, layouts: list[Layout], tables: list[Table]) -> list[str]:
    """Return a description of each row and column that is no part of a table: its place and its first cell."""
    is_used = np.zeros(len(view.cells), bool)
    columns: set[int | None] = set()
    for layout, table in zip(layouts, tables, strict=True):
        is_used[layout.rows if layout.is_turned else table.lines] = True
        is_used[[heading.row for heading in layout.headings if heading.row is not None]] = True
        columns.update(layout.columns, (heading.column for heading in layout.headings))
    lines = {line_name(row): view.cells[row] for row in np.flatnonzero(~is_used).tolist()}
    empty = sum(not (cells != "").any() for cells in lines.values())
    lines |= {
        line_name(at, True): cells[is_used] for at, cells in enumerate(view.cells.T) if at not in columns
    }
    filled = [f"{name}: {shown(cell)}" for name, cells in lines.items() for cell in cells[cells != ""][:1]]
    return filled + [ngettext("{count:,} empty row", "{count:,} empty rows", empty)] * (empty > 0)
