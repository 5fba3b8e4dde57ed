"""From files and their sheets to one table."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from forecast_cli.core.errors import InputError
from forecast_cli.core.options import as_list
from forecast_cli.core.text import _, listed
from forecast_cli.data import limits
from forecast_cli.data.errors import NeedsKeys
from forecast_cli.data.read.cells import Grid, each
from forecast_cli.data.read.formats import read_grids
from forecast_cli.data.read.joining import continue_one_another, joined
from forecast_cli.data.read.locate import NoTable, count_of_dates, table_in
from forecast_cli.data.read.numbers import is_number
from forecast_cli.data.read.table import Table
from forecast_cli.data.spec import FileOptions


class SheetsContinue(NeedsKeys):
    """No sheet is named, and `sheet: all` would join them."""


def read_table(paths: Path | list[Path], options: FileOptions) -> Table:
    return joined(read_tables(((path, None) for path in as_list(paths)), options))


def read_tables(files: Iterable[tuple[Path, bytes | None]], options: FileOptions) -> list[Table]:
    """One for each file or, with `sheet: all` or a list, for each sheet. A file may come with its content."""
    grids: list[Grid] = []
    tables, cells = [], 0
    for path, content in files:
        sheets = read_grids(path, options.sheet, options.encoding, content)
        cells += sum(grid.cells.size for grid in sheets.values())
        limits.enforce_shape(path.name, cells, 1)
        if not sheets:
            raise NeedsKeys(_("{file} has no visible sheet. Set `sheet`.", file=path.name), keys=["sheet"])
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
    shapes = {_shape(table.where) for table in tables}
    for grid, cause in lacking:
        try:
            # The newest table may have one row so far, which only its heading shows to be a date.
            newest = table_in(grid, options.model_copy(update={"date": tables[0].date_column}))
            tables.append(replace(newest, options=options))
        except NoTable:
            expected = options.sheet != "all" or _shape(grid.where) in shapes
            if expected and each(grid.cells, is_number).any():
                raise cause from None
            tables[0] = _ignoring(tables[0], grid)
    return tables


def _shape(where: str) -> str:
    return re.sub(r"\d+", "0", where)


def _ignoring(table: Table, grid: Grid) -> Table:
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
            if count_of_dates(grid, options) not in (1, 2):
                found[name] = error
    tables = [table for table in found.values() if isinstance(table, Table)]
    if len(tables) == len(found) > 1 and continue_one_another(tables):
        raise SheetsContinue(
            _(
                "{file} has several sheets, which continue one another. Set `sheet` to all, or to one of: "
                "{names}.",
                file=file,
                names=listed(found, 50),
            ),
            keys=["sheet"],
        )
    # Beside the one sheet that has whole dates, a shorter table by months or years is its summary.
    whole = [name for name in found if len(found) == 1 or count_of_dates(sheets[name], options) > 2]
    if len(whole) == 1:
        main = found[whole[0]]
        if isinstance(main, InputError):
            raise main
        if all(len(table.dates) < len(main.dates) for table in tables if table is not main):
            for name in found.keys() - whole:
                main = _ignoring(main, sheets[name])
            return main
    raise NeedsKeys(
        _(
            "{file} has several sheets. Set `sheet` to one of: {names}.",
            file=file,
            names=listed(found or sheets, 50),
        ),
        keys=["sheet"],
    )
