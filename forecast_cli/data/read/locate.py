"""Finding the table in a grid: its dates, its header, and what is only a title, a total or a note."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _, listed
from forecast_cli.data.errors import NeedsKeys
from forecast_cli.data.read import layouts, pieces
from forecast_cli.data.read.cells import Grid, as_text, folded, letter, nearest_names, shown, spread
from forecast_cli.data.read.clock_changes import with_each_hour_once
from forecast_cli.data.read.dates import read_dates
from forecast_cli.data.read.headers import DATE_HEADING, column_names, header_row
from forecast_cli.data.read.numbers import is_number
from forecast_cli.data.read.spellings import is_bare_number, is_date
from forecast_cli.data.read.table import Column, Table
from forecast_cli.data.read.trends import without_partial
from forecast_cli.data.read.undated import has_values, ignored_rows, line_name, period_totals
from forecast_cli.data.read.years import spans_two_years
from forecast_cli.data.spacing import is_regular
from forecast_cli.data.spec import FileOptions

_TOP = 60
"""Titles, headers and metadata end within this many rows."""


class NoTable(NeedsKeys):
    """A grid has no dates."""


def count_of_dates(grid: Grid, options: FileOptions) -> int:
    """The distinct whole dates in a sample of the column or row that has most."""
    ways = (grid.cells, grid.cells[:_TOP].T)
    return max((n for cells in ways for n in _date_columns(cells, options, bare=False).values()), default=0)


def _date_columns(cells: np.ndarray, options: FileOptions, bare: bool) -> dict[int, int]:
    """The columns that hold dates, with the count of distinct ones in a sample."""
    found, named, date_format = {}, set(), options.date_format
    for at in range(cells.shape[1]):
        column = cells[:, at]
        column = column[column != ""]
        sample = pd.unique(column[spread(len(column), 20)])
        if not any(is_bare_number(cell) == bare and is_date(cell, date_format) for cell in sample):
            continue
        sample = pd.unique(column[spread(len(column))])
        dates = [cell for cell in sample if is_bare_number(cell) == bare and is_date(cell, date_format)]
        if bare:
            headed = any(DATE_HEADING.fullmatch(folded(cell)) for cell in column[:_TOP])
            mostly = len(dates) >= 0.8 * sum(map(is_number, sample))
            if not (mostly and (headed or is_regular(read_dates(column, str, options)))):
                continue
            named |= {at} if headed else set()
        elif len(dates) < sum(is_number(cell) and not is_date(cell, date_format) for cell in sample) / 2:
            continue  # Numbers, under metadata such as a start date.
        found[at] = len(dates)
    # Beside numbers that are headed as dates, other numbers are counts.
    return {at: count for at, count in found.items() if at in named or not named}


def _with_dates_down(grid: Grid, options: FileOptions) -> tuple[np.ndarray, list[int], bool]:
    """The cells with dates running down, the columns that may be the dates, and whether it was turned."""
    for bare in (False, True):
        down = _date_columns(grid.cells, options, bare)
        across = _date_columns(grid.cells[:_TOP].T, options, bare)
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


def table_in(grid: Grid, options: FileOptions) -> Table:
    cells, candidates, across = (
        _with_dates_down(grid, options) if grid.cells.size else (grid.cells, [], False)
    )
    if options.date is not None:
        named = [at for at in range(cells.shape[1]) if folded(options.date) in map(folded, cells[:_TOP, at])]
        if not named and re.fullmatch(r"column [A-Z]+", options.date):
            named = [at for at in range(cells.shape[1]) if options.date == f"column {letter(at)}"]
        if not named:
            texts = [
                cell for cell in cells[:5].ravel()[:2000] if isinstance(cell, str) and not is_number(cell)
            ]
            near = nearest_names(options.date, [text for text in texts if text and not is_date(text)])
            if grid.separator:
                raise NoTable(
                    _(
                        "date: {where} has no column {name!r}. Nearest: {near}. If these look garbled, "
                        "set `encoding`.",
                        where=grid.where,
                        name=options.date,
                        near=near,
                    ),
                    keys=["encoding"],
                )
            raise NoTable(
                _(
                    "date: {where} has no column {name!r}. Nearest: {near}.",
                    where=grid.where,
                    name=options.date,
                    near=near,
                )
            )
        candidates = [at for at in named if at in candidates][:1] or named[:1]
    sample = pd.unique(cells[spread(len(cells)), candidates[0]]) if candidates else []
    whole = [cell for cell in sample if is_date(cell, options.date_format)]
    # Of the years 2010-11, 2011-12 and 2012-13, some pass for months.
    if (
        not whole
        or (len(whole) > 1 and all(map(spans_two_years, whole)))
        or (not options.date_format and sum(map(pieces.is_piece, set(sample) - set(whole))) > 2)
    ):
        assembled = pieces.assembled(grid, options) if grid.cells.size else None
        if assembled is None and not whole:
            raise _no_dates(grid, options)
        cells, candidates, across = assembled or (cells, candidates, across)

    tables = [_table_dated_by(grid, cells, at, across, options) for at in candidates[:4]]
    if layouts.is_folded(tables[0]):
        # A row of days runs from its first date, whichever column that is in.
        return layouts.unfolded(min(tables, key=lambda table: table.dates.min()))
    if options.date is None:
        _refuse_rival_dates(tables, candidates)
    return with_each_hour_once(layouts.with_hours(without_partial(tables[0])))


def _refuse_rival_dates(tables: list[Table], positions: list[int]) -> None:
    first = tables[0]
    rivals = [
        f"column {letter(at)}" if other.date_column == first.date_column else other.date_column
        for other, at in zip(tables, positions, strict=False)
        if not np.array_equal(first.dates, other.dates)
    ]
    for name in first.holding("dates"):
        # Fewer dates, none of them repeated, belong to a shorter table that stands beside this one.
        cells = first.columns[name].cells
        if 2 < len(pd.unique(cells[cells != ""])) == np.sum(cells != "") < len(cells) and name not in rivals:
            rivals.append(name)
    if rivals:
        names = listed(map(shown, [first.date_column, *rivals]))
        raise NeedsKeys(
            _(
                "{where} has dates in several columns: {names}. Set `date` to one of them.",
                where=first.where,
                names=names,
            ),
            keys=["date"],
        )


def _no_dates(grid: Grid, options: FileOptions) -> NoTable:
    rows = [row for row in grid.cells[:_TOP] if (row != "").any()][:3]
    seen = " / ".join(listed((shown(cell, 20) for cell in row if cell != ""), 4) for row in rows) or _(
        "empty"
    )
    if options.date_format:
        return NoTable(
            _(
                "{where}: found no column of dates that fit `date_format` {date_format!r}, or fewer than "
                "two rows. It begins: {seen}. Dates need a year and a month, as in 2024-05-01 or 2019-12; "
                "`date_format` takes other spellings.",
                where=grid.where,
                date_format=options.date_format,
                seen=seen,
            ),
            keys=["date_format"],
        )
    return NoTable(
        _(
            "{where}: found no column of dates, or fewer than two rows. It begins: {seen}. Dates need a "
            "year and a month, as in 2024-05-01 or 2019-12; `date_format` takes other spellings.",
            where=grid.where,
            seen=seen,
        ),
        keys=["date_format"],
    )


def _table_dated_by(grid: Grid, cells: np.ndarray, date: int, across: bool, options: FileOptions) -> Table:
    """The table whose dates are in column `date`."""
    dates = read_dates(
        cells[:, date],
        lambda at: _("{where}, {position}", where=grid.where, position=line_name(at, across)),
        options,
    )
    totals = period_totals(cells[:, date], dates)
    dated = ~np.isnat(dates) & ~totals
    # A date that stands alone above the header is part of the title.
    for row in np.flatnonzero(dated[: min(_TOP, len(dated) - 1)]):
        later = next((other for other in range(row + 1, len(cells)) if (cells[other] != "").any()), row)
        if dated[later] or has_values(cells[row], date):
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
    if (
        header is not None
        and has_values(above[header], date)
        and re.match(r"\d.", as_text(above[header, date]))
    ):
        header = None  # A row of data with a mistyped date. One digit is a numbered column's heading.
    names, header_rows = column_names(above, header, date, used)
    ignored = ignored_rows(grid.where, cells, date, dated, totals, header_rows, across)

    columns = {}
    for at, name in enumerate(names):
        if used[at] or (at != date and not across and name != f"column {letter(at)}"):
            columns[name] = Column(body[:, at], at)
        elif across and at != date and (cells[:, at] != "").any():
            text = shown(next(cell for cell in cells[:, at] if cell != ""))
            ignored.append(f"{line_name(at, across=False)}: {text}")
    table = Table(grid.where, options, names[date], dates[records], columns, records, across)
    if header is not None and grid.separator == "," and not across:
        _refuse_split_numbers(table)
    return replace(table, separator=grid.separator, ignored=tuple(ignored), sheet="".join(grid.names[:-1]))


def _refuse_split_numbers(table: Table) -> None:
    """Without quotes, 1,234 falls into two cells and pushes the row past its header."""
    name, last = list(table.columns.items())[-1] if table.columns else ("", None)
    if last and name == f"column {letter(last.position)}" and last.position > 1 and last.holds == "numbers":
        raise InputError(
            _(
                "{place} has more cells than the header. Put numbers that contain a comma in quotes "
                '("1,234"), or give the last column a name.',
                place=table.place(int(np.argmax(last.cells != ""))),
            )
        )
