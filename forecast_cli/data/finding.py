"""Finding the table in a file: its dates, its header, and what is only a title, a total or a note."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from forecast_cli.data import layouts
from forecast_cli.data.cells import Grid, as_text, each, folded, letter, listed, nearest_names, shown, spread
from forecast_cli.data.dates import is_bare_number, is_date, not_a_date, read_dates
from forecast_cli.data.formats import read_grids
from forecast_cli.data.headers import DATE_HEADING, column_names, header_row
from forecast_cli.data.numbers import is_missing, is_number
from forecast_cli.data.spacing import is_regular
from forecast_cli.data.spec import FileOptions
from forecast_cli.data.table import Column, Table
from forecast_cli.errors import InputError

_TOP = 60
"""Titles, headers and metadata end within this many rows."""
_SUMMARY = re.compile(
    r".*(合 *计|总 *计|小 *计|累计|[合總小]計|汇总|总和|全年|平均|均值|同比|环比).*|\d{4}年?|"
    r".*\b(total|subtotal|sum|average|mean)\b.*"
)


class NoTable(InputError):
    """A grid has no dates."""


def read_table(path: Path, options: FileOptions) -> Table:
    grids = read_grids(path, options.sheet, options.encoding)
    if len(grids) > 1:
        dated = {name: grid for name, grid in grids.items() if _has_table(grid, options)}
        if len(dated) != 1:
            raise InputError(
                f"{path.name} has several sheets. Set `sheet` to one of: {listed(dated or grids, 50)}."
            )
        grids = dated
    if not grids:
        raise InputError(f"{path.name} has no visible sheet. Set `sheet`.")
    return _table(*grids.values(), options)


def _has_table(grid: Grid, options: FileOptions) -> bool:
    try:
        return len(np.unique(_table(grid, options).dates)) > 2
    except InputError as error:
        return not isinstance(error, NoTable)


def _date_columns(cells: np.ndarray, date_format: str | None, bare: bool) -> dict[int, int]:
    """The columns that hold dates, with the count of distinct ones in a sample."""
    found = {}
    for at in range(cells.shape[1]):
        column = cells[:, at]
        column = column[column != ""]
        sample = pd.unique(column[spread(len(column), 20)])
        if not any(is_bare_number(cell) == bare and is_date(cell, date_format) for cell in sample):
            continue
        sample = pd.unique(column[spread(len(column))])
        dates = [cell for cell in sample if is_bare_number(cell) == bare and is_date(cell, date_format)]
        if len(dates) <= sum(map(is_number, sample)) / 2 and not all(map(is_number, dates)) | (
            len(dates) > 9
        ):
            continue
        if bare:
            headed = any(DATE_HEADING.fullmatch(folded(cell)) for cell in column[:_TOP])
            mostly = len(dates) >= 0.8 * sum(map(is_number, sample))
            if not (mostly and (headed or is_regular(read_dates(column, str, date_format)))):
                continue
        found[at] = len(dates)
    return found


def _upright(grid: Grid, options: FileOptions) -> tuple[np.ndarray, list[int], bool]:
    """The cells with dates running down, the columns that may be the dates, and whether it was turned."""
    for bare in (False, True):
        down = _date_columns(grid.cells, options.date_format, bare)
        across = _date_columns(grid.cells[:_TOP].T, options.date_format, bare)
        turned = max(across.values(), default=0) > max([*down.values(), 1])
        found = across if turned else down
        most = max(found.values(), default=0)
        # One date in a title proves nothing; the dates may still be bare numbers.
        if most > 1:
            # A column of weeks or months beside the days only repeats them.
            return (
                grid.cells.T if turned else grid.cells,
                [at for at, n in found.items() if n > 0.6 * most],
                turned,
            )
    return grid.cells, [], False


def _table(grid: Grid, options: FileOptions) -> Table:
    cells, candidates, across = _upright(grid, options) if grid.cells.size else (grid.cells, [], False)
    if options.date is not None:
        named = [at for at in range(cells.shape[1]) if options.date in map(as_text, cells[:_TOP, at])]
        if not named and re.fullmatch(r"column [A-Z]+", options.date):
            named = [at for at in range(cells.shape[1]) if options.date == f"column {letter(at)}"]
        if not named:
            texts = [
                cell for cell in cells[:5].ravel()[:2000] if isinstance(cell, str) and not is_number(cell)
            ]
            hint = " If these look garbled, set `encoding`." if grid.separator else ""
            near = nearest_names(options.date, [text for text in texts if text and not is_date(text)])
            raise NoTable(f"date: {grid.where} has no column {options.date!r}. Nearest: {near}.{hint}")
        candidates = [at for at in named if at in candidates][:1] or named[:1]
    if not candidates or not any(
        is_date(c, options.date_format) for c in cells[spread(len(cells)), candidates[0]]
    ):
        joined = layouts.with_whole_dates(grid)
        if joined is None:
            raise _no_dates(grid, options)
        cells, candidates, across = joined

    tables = [_under(grid, cells, at, across, options) for at in candidates[:4]]
    if len(tables) > 1 and not layouts.is_folded(tables[0]):
        first = tables[0]
        if not all(np.array_equal(first.dates, other.dates) for other in tables[1:]):
            names = listed(shown(table.date_column) for table in tables)
            raise InputError(
                f"{grid.where} has dates in several columns: {names}. Set `date` to one of them."
            )
    return layouts.with_hours(layouts.unfolded(tables[0]))


def _no_dates(grid: Grid, options: FileOptions) -> NoTable:
    rows = [row for row in grid.cells[:_TOP] if (row != "").any()][:3]
    seen = " / ".join(listed((shown(cell, 20) for cell in row if cell != ""), 4) for row in rows)
    fit = f" that fit `date_format` {options.date_format!r}" if options.date_format else ""
    return NoTable(
        f"{grid.where}: found no column of dates{fit}, or fewer than two rows. It begins: {seen or 'empty'}. "
        "Dates need a year and a month, as in 2024-05-01 or 2019-12; `date_format` takes other spellings."
    )


def _under(grid: Grid, cells: np.ndarray, date: int, across: bool, options: FileOptions) -> Table:
    """The table whose dates are in column `date`."""

    def line(at: int) -> str:
        return f"column {letter(at)}" if across else f"row {at + 1}"

    def has_values(row: int) -> bool:
        return any(is_number(cell) for at, cell in enumerate(cells[row]) if at != date)

    dates = read_dates(cells[:, date], lambda at: f"{grid.where}, {line(at)}", options.date_format)
    dated = ~np.isnat(dates)
    # A date that stands alone above the header is part of the title.
    for row in np.flatnonzero(dated[: min(_TOP, len(dated) - 1)]):
        if dated[row + 1] or has_values(row) or not any(not is_missing(cell) for cell in cells[row + 1]):
            break
        dated[row] = False
    records = np.flatnonzero(dated)
    if not len(records):
        raise _no_dates(grid, options)
    body = cells[records]
    used = (body != "").any(axis=0)
    used[date] = False
    above = cells[: min(records[0], _TOP)]
    header = header_row(above, date, used)
    if header is not None and has_values(header) and re.match(r"\d", as_text(above[header, date])):
        header = None
    names, header_rows = column_names(above, header, date, used)

    ignored, empty = [], 0
    for row in np.flatnonzero(~dated):
        filled = cells[row][cells[row] != ""]
        if not len(filled):
            empty += 1
        elif row not in header_rows:
            inside, label = records[0] < row < records[-1], folded(cells[row, date])
            suspect = (header is None or row > header) and (inside or re.search(r"\d", label))
            if suspect and has_values(row) and not any(_is_summary(cell, label) for cell in filled):
                if header is None or list(cells[row]) != list(cells[header]):
                    raise not_a_date(f"{grid.where}, {line(row)}", cells[row, date])
            ignored.append(f"{line(row)}: {shown(filled[0])}")
    _refuse_undated_tail(grid, cells, date, records, across)
    if empty:
        ignored.append(f"empty {'columns' if across else 'rows'}: {empty:,}")

    columns = {}
    for at, name in enumerate(names):
        if used[at] or (at != date and not across and name != f"column {letter(at)}"):
            columns[name] = Column(body[:, at], at)
        elif across and at != date and (cells[:, at] != "").any():
            ignored.append(f"row {at + 1}: {shown(next(cell for cell in cells[:, at] if cell != ''))}")
    table = Table(
        grid.where,
        options,
        names[date],
        dates[records],
        columns,
        records,
        across,
        None,
        grid.separator,
        tuple(ignored),
    )
    if header is not None and grid.separator == "," and not across:
        _refuse_split_numbers(table)
    return table


def _is_summary(cell: str | float, label: str) -> bool:
    text = folded(cell)
    return bool(_SUMMARY.fullmatch(text)) and (text == label or not is_number(cell))


def _refuse_undated_tail(grid: Grid, cells: np.ndarray, date: int, records: np.ndarray, across: bool) -> None:
    """One undated row of numbers below the data is a total. Several are data that would be lost."""
    tail = cells[records[-1] + 1 : records[-1] + 3]
    if (
        not across
        and len(tail) == 2
        and (tail[:, date] == "").all()
        and each(tail, is_number).any(axis=1).all()
    ):
        if not each(tail, lambda cell: _is_summary(cell, "")).any():
            raise not_a_date(f"{grid.where}, row {records[-1] + 2}", "")


def _refuse_split_numbers(table: Table) -> None:
    """Without quotes, 1,234 falls into two cells and pushes the row past its header."""
    name, last = list(table.columns.items())[-1] if table.columns else ("", None)
    if last and name == f"column {letter(last.position)}" and last.position > 1 and last.holds == "numbers":
        raise InputError(
            f"{table.place(int(np.argmax(last.cells != '')))} has more cells than the header. Put numbers "
            'that contain a comma in quotes ("1,234"), or give the last column a name.'
        )
