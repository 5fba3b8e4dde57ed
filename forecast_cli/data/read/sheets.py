"""From files, their sheets or a DataFrame to dated tables."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.options import as_list
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import listed
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.findings import detail
from forecast_cli.data.read.cells import Grid, letter, map_distinct, typed_cells
from forecast_cli.data.read.clock_changes import with_each_hour_once
from forecast_cli.data.read.formats import Opener, content_of, read_grids
from forecast_cli.data.read.joining import continue_one_another, join_tables
from forecast_cli.data.read.layout.apply import apply_layout
from forecast_cli.data.read.layout.detect import detect_layouts, given_layout
from forecast_cli.data.read.layout.errors import NoTable, no_values
from forecast_cli.data.read.layout.form import Layout
from forecast_cli.data.read.layout.unread import unread_findings
from forecast_cli.data.read.layout.view import View
from forecast_cli.data.read.numbers import is_number
from forecast_cli.data.read.table import ALL, Table
from forecast_cli.data.read.trends import without_partial
from forecast_cli.data.spacing import frequency_of


def read_table(paths: Path | list[Path], options: FileOptions, opener: Opener = content_of) -> Table:
    """Return the one dated table that these files make."""
    return join_tables(read_tables(as_list(paths), options, opener))


def read_frame(frame: pd.DataFrame, name: str, options: FileOptions) -> Table:
    """Return a DataFrame as a dated table, read as a sheet with those headings and cells would be."""
    rows = frame.to_numpy(object, na_value=None).tolist()
    return table_in(Grid(name, typed_cells(name, [list(frame), *rows])), options)


def read_tables(paths: list[Path], options: FileOptions, opener: Opener) -> list[Table]:
    """Return a dated table for each file or, if `sheet` is `all` or a list, for each sheet."""
    tables: list[Table] = []
    lacking: list[tuple[Grid, NoTable]] = []
    for sheets in read_grids(paths, options, opener):
        if len(sheets) > 1 and options.sheet is None:
            tables.append(_only_table(sheets, options))
            continue
        for grid in sheets:
            try:
                tables.append(table_in(grid, options))
            except NoTable as error:
                lacking.append((grid, error))
    if not tables:
        raise lacking[0][1]
    patterns = {re.sub(r"\d+", "0", table.where) for table in tables}
    for grid, cause in lacking:
        try:
            # The newest table may have one row so far, which only its heading shows to be a date.
            newest = table_in(grid, options.model_copy(update={"date": tables[0].date_column}))
            tables.append(replace(newest, options=options))
        except NoTable:
            is_expected = options.sheet != "all" or re.sub(r"\d+", "0", grid.where) in patterns
            if is_expected and map_distinct(grid.cells, is_number).any():
                raise cause from None
            tables[0] = _with_sheet_ignored(tables[0], grid.where)
    return tables


def table_in(grid: Grid, options: FileOptions) -> Table:
    """Return the dated table in one sheet, under the config's `layout` or else the one that is detected."""
    view = View(grid, options)
    layouts = [given_layout(view, spec) for spec in options.layout] or detect_layouts(view)
    blocks = [apply_layout(view, layout, len(layouts) > 1) for layout in layouts]
    valued = [table for table in blocks if blocks[1:] and table.measures]
    if not all(before.columns.keys() & after.measures for before, after in pairwise(valued)):
        blocks = [apply_layout(view, layout, True, as_long=True) for layout in layouts]
    tables = [table for table in blocks if table and (not valued or table.measures)]
    if not tables:
        raise no_values(grid.where)
    try:
        table = join_tables(tables)
    except InputError as error:
        raise refusal(
            "blocks_differ",
            "{cause} The sheet has several blocks. To read one, set `layout` to it: {layouts}.",
            cause=error,
            layouts=listed(map(str, layouts), 4),
        ) from None
    if grid.separator == ",":
        _refuse_split_numbers(table, layouts[0])
    written = str(layouts if layouts[1:] else layouts[0])
    layout = detail("layout", "Layout of {where}: {layout}", where=grid.where, layout=written)
    table = replace(table, findings=(layout, *unread_findings(view, layouts, blocks), *table.findings))
    return with_each_hour_once(without_partial(table))


def _refuse_split_numbers(table: Table, layout: Layout) -> None:
    """Raise an error for a row that runs past its header, as one does where 1,234 has no quotes."""
    at = layout.columns[-1]
    last = table.columns.get(f"column {letter(at)}")
    if last and at > 1 and last.holds == "numbers" and layout.labels_across:
        raise refusal(
            "row_too_long",
            "{place} has more cells than the header. Put numbers that contain a comma in quotes "
            '("1,234"), or give the last column a name.',
            place=table.place(int(np.argmax(last.cells != ""))),
        )


def _with_sheet_ignored(table: Table, where: str) -> Table:
    """Return the table with a finding that another sheet was not read."""
    return table.keep(ALL, detail("sheet_ignored", "Ignored: all of {where}.", where=where))


def _only_table(sheets: list[Grid], options: FileOptions) -> Table:
    """Return the table of the only sheet that has one, or raise an error that asks for `sheet`."""
    tables, dated = [], []
    for grid in sheets:
        try:
            # A contents page may have a date or two.
            if len(np.unique((table := table_in(grid, options)).dates)) > 2:
                tables.append(table)
                dated.append(grid)
        except InputError as error:
            dated += [] if isinstance(error, NoTable) else [grid]
    if len(dated) < 2:
        # With no table, the largest sheet says why, unless it is only short.
        return (
            tables[0] if tables else table_in(max(dated or sheets, key=lambda grid: grid.cells.size), options)
        )
    fields = {"file": sheets[0].file, "names": listed((grid.sheet for grid in dated), 50)}
    if len(tables) == len(dated):
        if continue_one_another(tables):
            raise refusal(
                "sheets_continue",
                "{file} has several sheets, which continue one another. Set `sheet` to all, or to one of: {names}.",
                **fields,
            )
        # Beside one finer table, a table by years is its summary.
        finer = [table for table in tables if frequency_of(table.dates) != Frequency.YEARLY]
        if len(finer) == 1:
            return _with_sheet_ignored(
                finer[0], listed(table.where for table in tables if table not in finer)
            )
    raise refusal("several_sheets", "{file} has several sheets. Set `sheet` to one of: {names}.", **fields)
