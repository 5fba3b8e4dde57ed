"""Dates that are spread over several cells: a row per month, a row per year, or year and month apart."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.data import limits
from forecast_cli.data.read.cells import Cell, Grid, each, folded, shown
from forecast_cli.data.read.dates import MONTH_NUMBERS
from forecast_cli.data.read.numbers import is_missing, number
from forecast_cli.data.read.table import Column, Table

VALUE = "value"
"""The name of the one number column of an unfolded table."""
_PARTS = {
    "year": r"年|年份|年度|year|yr",
    "month": r"月|月份|month",
    "quarter": r"季度?|quarter",
    "day": r"日|day",
}


def _year(cell: Cell) -> int:
    found = re.fullmatch(r"((?:19|20)\d\d)年?", folded(cell))
    return int(found[1]) if found else 0


def _month(cell: Cell, bare: bool = False) -> int:
    text = re.sub(r"月份?$|\.$", "", folded(cell))
    if text.isascii() and text.isdigit() and len(text) < 3 and (bare or text != folded(cell)):
        return int(text) if int(text) <= 12 else 0
    return MONTH_NUMBERS.get(text, 0)


def _day(cell: Cell) -> int:
    found = re.fullmatch(r"(?:第|day ?|d)?([0-9]{1,3})[天日号]?", folded(cell))
    return int(found[1]) if found else 0


def _hour(cell: Cell) -> float:
    found = re.fullmatch(
        r"([0-9]{1,2})(?:[时点]|:([0-9]{2})(?::[0-9]{2})?)?(?: ?[-~] ?[0-9:]+[时点]?)?", folded(cell)
    )
    return int(found[1]) + int(found[2] or 0) / 60 if found and int(found[1]) <= 24 else np.nan


def with_whole_dates(grid: Grid) -> tuple[np.ndarray, list[int], bool] | None:
    """For a grid with years but no dates: the cells with dates in place of the years, which locate.py looks for."""
    for turned, cells in ((False, grid.cells), (True, grid.cells.T)):
        for row in range(min(len(cells), 20)):
            headings = [folded(cell) for cell in cells[row, :200]]
            part = {
                k: at
                for k, words in _PARTS.items()
                for at, h in enumerate(headings)
                if re.fullmatch(words, h)
            }
            if sum(_month(heading) > 0 for heading in headings) >= 12:
                years = each(cells[row + 1 :, :3], _year, int)
                if years.any():
                    at = int((years > 0).sum(axis=0).argmax())
                    cells = cells.copy()
                    cells[row + 1 :, at] = each(
                        cells[row + 1 :, at], lambda c: f"{_year(c)}-01-01" if _year(c) else c, object
                    )
                    return cells, [at], turned
            elif "year" in part and part.keys() & {"month", "quarter"}:
                return _joined(cells, row, part), [part["year"]], turned
    for turned, cells in ((False, grid.cells), (True, grid.cells.T)):
        for at in range(min(cells.shape[1], 20)):
            years = each(cells[:, at], _year, int)
            distinct = np.unique(years[years > 0])
            if len(distinct) > 2 and np.median(np.diff(distinct)) == 1:
                cells = cells.copy()
                cells[years > 0, at] = [f"{year}-01-01" for year in years[years > 0]]
                return cells, [at], turned
    return None


def _joined(cells: np.ndarray, header: int, part: dict[str, int]) -> np.ndarray:
    cells, year = cells.copy(), 0
    for row in cells[header + 1 :]:
        # The year is often written only beside its first month.
        year = _year(row[part["year"]]) if row[part["year"]] != "" else year
        if "month" in part:
            within = f"-{_month(row[part['month']], bare=True) or row[part['month']]}"
            within += f"-{_day(row[part['day']])}" if "day" in part else ""
        else:
            within = "q" + re.sub(r"[q第季度]", "", folded(row[part["quarter"]])).translate(
                str.maketrans("一二三四", "1234")
            )
        if year and within not in ("-", "q"):
            row[part["year"]] = f"{year}{within}"
    cells[header, part["year"]] = "date"
    cells[header:, [at for key, at in part.items() if key != "year"]] = ""
    return cells


def _period_columns(table: Table) -> tuple[str, dict[str, int]]:
    """The unit of the columns that are periods within a row, and each one's offset."""
    days = {name: _day(name) - 1 for name in table.columns if _day(name)}
    worded = all(not name.isdigit() for name in days)
    if len(days) >= (7 if worded else 28) and sorted(days.values()) == list(range(len(days))):
        # Stations numbered 1 to 30 on daily rows are no days of a month.
        steps = np.diff(np.unique(table.dates)) / np.timedelta64(1, "D")
        if not len(steps) or steps.min() >= min(len(days), 28):
            return "D", days
    months = {name: _month(name) - 1 for name in table.columns if _month(name)}
    return ("M", months) if len(months) == 12 else ("", {})


def is_folded(table: Table) -> bool:
    return bool(_period_columns(table)[1])


def unfolded(table: Table) -> Table:
    """A row for each of the days (第1天, 第2天, ...) or months (1月, 2月, ...) that stood side by side."""
    unit, offsets = _period_columns(table)
    if not offsets:
        return table
    labels = [name for name in table.holding("labels") if name not in offsets]
    limits.enforce_shape(table.where, len(table.dates) * len(offsets), len(labels) + 1)
    records = np.repeat(np.arange(len(table.dates)), len(offsets))
    starts = table.dates[records]
    dates = starts.astype(f"datetime64[{unit}]") + np.tile(list(offsets.values()), len(table.dates))
    cells = np.column_stack([table.columns[name].cells for name in offsets]).ravel()
    wide = replace(
        table,
        dates=dates.astype("datetime64[s]"),
        columns={
            name: Column(table.columns[name].cells[records], table.columns[name].position) for name in labels
        }
        | {VALUE: Column(cells, table.columns[next(iter(offsets))].position)},
        lines=table.lines[records],
        headings=np.tile(np.array(list(offsets), dtype=object), len(table.dates)),
    )
    kept = ~each(cells, is_missing)
    months = starts.astype("datetime64[M]")
    if unit == "D" and 28 <= len(offsets) <= 31 and (starts == months).all():
        overflow = kept & (dates.astype("datetime64[M]") != months)
        if len(wrong := np.flatnonzero(overflow & (each(cells, number, float) != 0))):
            at = int(wrong[0])
            raise InputError(
                _(
                    "{place}: {month} has no such day, yet it holds {cell}.",
                    place=wide.place(at, VALUE),
                    month=months[at],
                    cell=shown(cells[at]),
                )
            )
        kept &= ~overflow
    return wide.keep(np.flatnonzero(kept))


def with_hours(table: Table) -> Table:
    """Adds a column of hours to dates that repeat."""
    for name, column in table.columns.items():
        if (
            re.fullmatch(r"小时|时|时间|时段|时刻|hour|hr|time", folded(name))
            and pd.Index(table.dates).has_duplicates
        ):
            hours = each(column.cells, _hour, float)
            if not np.isnan(hours).any() and (table.dates == table.dates.astype("datetime64[D]")).all():
                dates = table.dates + np.round(hours * 3600).astype("timedelta64[s]")
                return replace(
                    table, dates=dates, columns={n: c for n, c in table.columns.items() if n != name}
                )
    return table
