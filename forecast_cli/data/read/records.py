"""Lists that are no series, such as reservations or a calendar: rows under a header, with any number of dates."""

import re
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.read.cells import Grid, folded, line_name, map_distinct, within
from forecast_cli.data.read.dates import required_dates
from forecast_cli.data.read.formats import Opener, content_of, read_grids
from forecast_cli.data.read.joining import spelt_alike, stacked
from forecast_cli.data.read.layout.apply import apply_layout
from forecast_cli.data.read.layout.form import SERIES, Heading, Layout
from forecast_cli.data.read.layout.headers import header_rows
from forecast_cli.data.read.layout.unread import unread_findings
from forecast_cli.data.read.layout.view import TOP, View
from forecast_cli.data.read.numbers import is_number
from forecast_cli.data.read.sheets import table_in
from forecast_cli.data.read.spellings import is_date, is_worded_date
from forecast_cli.data.read.table import Table
from forecast_cli.data.read.words import PART_HEADINGS, is_metadata, is_summary


def read_list(paths: list[Path], options: FileOptions, opener: Opener = content_of) -> Table:
    """Return the rows of all these files and their sheets as one table, whose dates are among its columns."""
    grids = list(chain(*read_grids(paths, options, opener)))
    tables = [_list_in(grid, options) for grid in grids if grid.cells.shape[1] > 1]
    if not tables:
        raise refusal("no_table", "{file} has no rows under its headings.", file=grids[0].file)
    tables = spelt_alike(list(filter(len, tables)) or tables[:1])
    return stacked(tables) if tables[1:] else tables[0]


def read_records(path: Path) -> pd.DataFrame:
    """Return a file's list as text under its headings, indexed by the file's row numbers."""
    table = read_list([path], FileOptions())
    return pd.DataFrame({name: column.texts for name, column in table.columns.items()}, table.lines + 1)


def parse_dates(cells: pd.Series, file: str) -> pd.DatetimeIndex:
    """Return the dates in a column of `read_records`, or raise an error that names the row which has none."""
    dates = required_dates(
        cells.to_numpy(object), lambda at: within(file, line_name(cells.index[at] - 1)), FileOptions()
    )
    return pd.DatetimeIndex(dates).as_unit("us")


def _list_in(grid: Grid, options: FileOptions) -> Table:
    """Return the list in one sheet. A date that several headings give becomes one column."""
    if options.layout:
        return _with_date_column(table_in(grid, options), "date")
    view = View(grid, FileOptions(era=options.era))  # The other keys would rearrange a dated table.
    is_filled = grid.cells != ""
    first, key = _first_record(grid.cells, is_filled[:TOP].sum(axis=1))
    # Above a blank row there may be another table, such as one of settings.
    filled_rows = np.flatnonzero(is_filled[:first].any(axis=1))
    top = filled_rows[np.diff(filled_rows, prepend=-2) > 1].max(initial=0)
    header = header_rows(
        view, range(top, first), key, np.flatnonzero(is_filled[top:].any(axis=0)).tolist()
    ) or [top]
    name, parts = _date_in_parts(grid.cells[header[-1]], grid.cells[first : first + 1].ravel())
    rows, columns = range(header[-1] + 1, len(grid.cells)), range(grid.cells.shape[1])
    headings = [Heading(view, row, role=SERIES) for row in header]
    layout = Layout(
        rows, columns, headings + [Heading(view, column=at, role=part) for part, at in parts.items()]
    )
    table = apply_layout(view, layout)
    # Only rows that lack a date where the first record has one, or have nothing else, can be remarks.
    doubtful = np.flatnonzero(~np.char.isdigit(grid.cells[table.lines, key].astype("U1")))
    doubtful = doubtful[~map_distinct(grid.cells[table.lines[doubtful], key], is_date)]
    doubtful = np.union1d(doubtful, np.flatnonzero(is_filled.sum(axis=1)[table.lines] < 2))
    remarks = [at for at in doubtful if _is_remark(grid.cells, table.lines[at], header[-1], first)]
    table = table.keep(np.delete(table.records, remarks)) if remarks else table
    table = replace(table, options=options, findings=(*unread_findings(view, [layout], [table]),))
    return _with_date_column(table, name) if parts else table


def _with_date_column(table: Table, name: str) -> Table:
    """Return the table with its dates as a column too, under the config's `date` or else this name."""
    return table.with_column(table.options.date or name, table.dates.astype(str).astype(object))


def _first_record(cells: np.ndarray, widths: np.ndarray) -> tuple[int, int]:
    """Return the row and column of the first date below a full row; else the row below the first full one, and 0."""
    full = np.flatnonzero(widths >= max(0.6 * np.quantile(widths, 0.75), min(2, widths.max())))
    for is_dated in (is_worded_date, is_date):
        for row, column in np.argwhere(map_distinct(cells[full[1:]], is_dated))[:1].tolist():
            return int(full[row + 1]), column
    return int(full[0]) + 1, 0


def _is_remark(cells: np.ndarray, row: int, header: int, first: int) -> bool:
    """Return whether a row is no record: it has no date, and is blank, a note, a total, the header or its units."""
    is_filled = cells[row] != ""
    filled = cells[row, is_filled].tolist()
    if not filled or any(map(is_worded_date, filled)):
        return not filled
    if any(map(is_number, filled)) and is_summary(filled[0]):
        return True
    is_note = len(filled) == 1 and is_filled[np.argmax(cells[header] != "")]
    are_units = (
        row < first and not any(map(is_number, filled)) and any(map(is_number, cells[first, is_filled]))
    )
    return is_note or are_units or is_metadata(filled[0]) or np.array_equal(cells[row], cells[header])


def _date_in_parts(header: np.ndarray, record: np.ndarray) -> tuple[str, dict[str, int]]:
    """Return a name and the columns of a date in three columns, such as `arrival_year`, `_month` and `_day`; if any."""
    by_name: dict[str, dict[str, int]] = {}
    for at, (heading, cell) in enumerate(zip(header, record, strict=False)):
        for part in ("day", "month", "year"):
            if found := re.fullmatch(rf"(.*?)[ _]?(?:{PART_HEADINGS[part]})", folded(heading)):
                by_name.setdefault(found[1], {})["whole" if is_worded_date(cell) else part] = at
                break
    for name, parts in by_name.items():
        if parts.keys() == {"year", "month", "day"}:
            return name or "date", parts
    return "", {}
