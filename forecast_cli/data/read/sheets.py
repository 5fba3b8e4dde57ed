"""From files and their sheets to one table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.options import as_list
from forecast_cli.core.text import N_, _, listed, ngettext
from forecast_cli.data import limits
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.read.cells import Grid, each, letter, shown
from forecast_cli.data.read.clock_changes import with_each_hour_once
from forecast_cli.data.read.formats import read_grids
from forecast_cli.data.read.joining import continue_one_another, join_tables
from forecast_cli.data.read.layout.apply import apply_layout
from forecast_cli.data.read.layout.detect import detect_layouts, given_layout
from forecast_cli.data.read.layout.form import Layout
from forecast_cli.data.read.layout.lines import Sheet
from forecast_cli.data.read.layout.roles import guesses
from forecast_cli.data.read.layout.undated import NoTable, no_values
from forecast_cli.data.read.numbers import is_number
from forecast_cli.data.read.table import Table
from forecast_cli.data.read.trends import without_partial


class SheetsContinue(InputError):
    """No sheet is named, and `sheet: all` would join them."""


def read_table(paths: Path | list[Path], options: FileOptions) -> Table:
    return join_tables(read_tables(((path, None) for path in as_list(paths)), options))


def read_tables(files: Iterable[tuple[Path, bytes | None]], options: FileOptions) -> list[Table]:
    """One for each file or, with `sheet: all` or a list, for each sheet. A file may come with its content."""
    grids: list[Grid] = []
    tables, cells = [], 0
    for path, content in files:
        sheets = read_grids(path, options.sheet, options.encoding, content)
        cells += sum(grid.cells.size for grid in sheets.values())
        limits.enforce_shape(path.name, cells, 1)
        if not sheets:
            raise InputError(_("{file} has no visible sheet. Set `sheet`.", file=path.name))
        if len(sheets) > 1 and options.sheet is None:
            tables.append(_only_table(path.name, sheets, options))
        else:
            grids += sheets.values()

    lacking: list[tuple[Grid, NoTable]] = []
    for grid in grids:
        try:
            tables.append(table_in(grid, options))
        except NoTable as error:
            lacking.append((grid, error))
    if not tables:
        raise lacking[0][1]
    shapes = {_without_numbers(table.where) for table in tables}
    for grid, cause in lacking:
        try:
            # The newest table may have one row so far, which only its heading shows to be a date.
            newest = table_in(grid, options.model_copy(update={"date": tables[0].date_column}))
            tables.append(replace(newest, options=options))
        except NoTable:
            expected = options.sheet != "all" or _without_numbers(grid.where) in shapes
            if expected and each(grid.cells, is_number).any():
                raise cause from None
            tables[0] = _with_sheet_ignored(tables[0], grid)
    return tables


def table_in(grid: Grid, options: FileOptions) -> Table:
    sheet = Sheet(grid, options)
    layouts = [given_layout(sheet, spec) for spec in as_list(options.layout)] or detect_layouts(sheet)
    blocks = [apply_layout(sheet, layout, len(layouts) > 1) for layout in layouts]
    valued = [table for table, _rows in blocks if len(layouts) > 1 and table.measures]
    if not all(before.columns.keys() & after.measures for before, after in pairwise(valued)):
        blocks = [apply_layout(sheet, layout, True, as_long=True) for layout in layouts]
    if not (
        tables := [table for table, _rows in blocks if len(table.dates) and (not valued or table.measures)]
    ):
        raise no_values(grid.where)
    written = str(layouts[0]) if len(layouts) == 1 else f"[{', '.join(map(str, layouts))}]"
    try:
        table = join_tables(tables)
    except InputError as error:
        template = N_("{cause} The sheet has several blocks. To read one, set `layout` to it: {layouts}.")
        raise InputError(_(template, cause=error, layouts=listed(map(str, layouts), 4))) from None
    if grid.separator == ",":
        _refuse_split_numbers(table, layouts[0])
    used = {h.row for layout in layouts for h in layout.headings}.union(*(rows for _table, rows in blocks))
    ignored = (*_ignored_lines(sheet, layouts, used), *table.ignored)
    notes = (*_rows_beyond(sheet, layouts),) if options.layout else ()
    table = replace(table, ignored=ignored, notes=notes, layouts=((grid.where, written),))
    return with_each_hour_once(without_partial(table))


def _rows_beyond(sheet: Sheet, layouts: list[Layout]) -> Iterator[str]:
    """A file outgrows the cells that its config names."""
    for view, blocks in ((sheet, layouts), (sheet.turned, [layout.turned() for layout in layouts])):
        last = max(blocks, key=lambda layout: layout.rows.stop)
        row = last.rows.stop
        is_dated = last.dates_down and view.line(last.dates_down[-1]).valid[row : row + 1].any()
        if is_dated and view.has_numbers(np.array([row]), np.array(last.columns)).any():
            yield notice(
                "beyond_layout",
                "{place} has a date and values, but lies beyond `layout`, so it is not read. To follow the "
                'file as it grows, leave the end of `cells` open, as in "C2:G".',
                place=view.place(row),
            )


def _ignored_lines(sheet: Sheet, layouts: list[Layout], rows: set[int | None]) -> Iterator[str]:
    """The rows and columns that are no part of the table, each with its first cell."""
    columns = {at for layout in layouts for at in (*layout.columns, *(h.column for h in layout.headings))}
    unused = [row for row in range(len(sheet.cells)) if row not in rows]
    empty = 0
    for row in unused:
        cells = sheet.cells[row][sheet.cells[row] != ""]
        empty += not len(cells)
        yield from (f"{sheet.row_name(row)}: {shown(cell)}" for cell in cells[:1])
    for at in (at for at in range(sheet.cells.shape[1]) if at not in columns):
        cells = np.delete(sheet.cells[:, at], unused)
        yield from (f"{sheet.turned.row_name(at)}: {shown(cell)}" for cell in cells[cells != ""][:1])
    if empty:
        yield ngettext("{count:,} empty row", "{count:,} empty rows", empty)


def _refuse_split_numbers(table: Table, layout: Layout) -> None:
    """Without quotes, 1,234 falls into two cells and pushes the row past its header."""
    at = layout.columns[-1]
    last = table.columns.get(f"column {letter(at)}")
    if (
        last
        and at > 1
        and last.holds == "numbers"
        and any(h.runs_across and not h.is_date for h in layout.headings)
    ):
        raise InputError(
            _(
                "{place} has more cells than the header. Put numbers that contain a comma in quotes "
                '("1,234"), or give the last column a name.',
                place=table.place(int(np.argmax(last.cells != ""))),
            )
        )


def _count_of_dates(grid: Grid, options: FileOptions) -> int:
    """The distinct whole dates in a sample of the column or row that has most."""
    found = guesses(Sheet(grid, options), bare=False) if grid.cells.size else []
    return max((own.entries for own in found if own.heading.role == "date"), default=0)


def _without_numbers(where: str) -> str:
    return re.sub(r"\d+", "0", where)


def _with_sheet_ignored(table: Table, grid: Grid) -> Table:
    return replace(table, ignored=(*table.ignored, _("all of {where}", where=grid.where)))


def _only_table(file: str, sheets: dict[str, Grid], options: FileOptions) -> Table:
    found: dict[str, Table | InputError] = {}
    for name, grid in sheets.items():
        try:
            table = table_in(grid, options)
            if len(np.unique(table.dates)) > 2:
                found[name] = table
        except NoTable:
            pass
        except InputError as error:
            # A fault in a table must be reported, but a contents page with a few dates is no table.
            if _count_of_dates(grid, options) not in (1, 2):
                found[name] = error
    tables = [table for table in found.values() if isinstance(table, Table)]
    if len(tables) == len(found) > 1 and continue_one_another(tables):
        raise SheetsContinue(
            _(
                "{file} has several sheets, which continue one another. Set `sheet` to all, or to one of: "
                "{names}.",
                file=file,
                names=listed(found, 50),
            )
        )
    # Beside the one sheet that has whole dates, a shorter table by months or years is its summary.
    whole = [name for name in found if len(found) == 1 or _count_of_dates(sheets[name], options) > 2]
    if len(whole) == 1:
        main = found[whole[0]]
        if isinstance(main, InputError):
            raise main
        if all(len(table.dates) < len(main.dates) for table in tables if table is not main):
            for name in found.keys() - whole:
                main = _with_sheet_ignored(main, sheets[name])
            return main
    if not found:
        largest = max(sheets.values(), key=lambda grid: grid.cells.size)
        return table_in(largest, options)  # To say why, unless it is only short.
    raise InputError(
        _(
            "{file} has several sheets. Set `sheet` to one of: {names}.",
            file=file,
            names=listed(found, 50),
        )
    )
