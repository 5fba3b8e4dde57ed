"""A grid as the layout code sees it: upright or turned, and able to read any line of it as dates."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.read.cells import (
    Cell,
    Grid,
    folded,
    last_marked,
    line_name,
    map_distinct,
    within,
)
from forecast_cli.data.read.dates import read_dates
from forecast_cli.data.read.layout.date_parts import minute_of, part_of
from forecast_cli.data.read.layout.weekdays import weekdays_in
from forecast_cli.data.read.layout.years import carry_years_forward, years_in
from forecast_cli.data.read.numbers import is_number, number

DATE_PARTS = ("date", "year", "quarter", "month", "week", "day", "weekday", "hour", "time", "minute")
"""From the coarsest to the finest. Any other role is the name of a label."""
TOP = 60
"""Titles, headers and metadata end within this many rows."""


@dataclass(frozen=True)
class DateLine:
    """What each cell of a row or column says of a date."""

    parts: dict[str, np.ndarray]
    """By role. Cells such as `2018 Jan` also give coarser parts, and `hour` is in minutes from midnight."""
    valid: np.ndarray
    coarser: np.ndarray
    """Cells such as `2018` or `Q1` among months, which head or total the others."""
    years: tuple[Cell, ...] = ()
    """As written, where they may be fiscal."""


@dataclass(frozen=True, eq=False)
class View:
    """A grid, upright or turned, so that code for rows serves for columns too."""

    grid: Grid
    options: FileOptions
    is_turned: bool = False
    parsed_lines: dict[object, DateLine] = field(default_factory=dict)
    """By upright heading, so that each line is parsed once, whichever way the grid is turned."""

    @property
    def cells(self) -> np.ndarray:
        """Return the grid's cells, transposed if the view is turned."""
        return self.grid.cells.T if self.is_turned else self.grid.cells

    @cached_property
    def turned(self) -> "View":
        """Return the view with rows and columns exchanged."""
        return replace(self, is_turned=not self.is_turned)

    @cached_property
    def asked_labels(self) -> set[str]:
        """Return the headings, folded, by which the config selects or splits the rows."""
        return {*map(folded, self.options.label_names())}

    def place(self, row: int) -> str:
        """Return where a row of the view is in the file, as in "visits.csv, row 3"."""
        return within(self.grid.where, line_name(row, self.is_turned))

    def parsed(self, cells: np.ndarray, role: str) -> DateLine:
        """Return the parts of a date that a column of these cells gives, each cell taken as a whole."""
        none = np.zeros(len(cells), bool)
        if role == "date":
            dates = read_dates(cells, self.place, self.options, self.grid.corner)
            return DateLine({role: dates}, ~np.isnat(dates), none)
        if role == "year":
            years = years_in(cells, self.options.era, headed=True)
            return DateLine({role: years}, years > 0, none, (*pd.unique(cells[years > 0]),))
        if role in ("hour", "time"):
            role, values = "hour", map_distinct(cells, minute_of, int)
        elif role == "minute":
            values = pd.Index(range(60)).get_indexer(map_distinct(cells, number, float))
        elif role == "weekday":
            values = weekdays_in(cells)
        else:
            return _calendar_line(cells, role, self.options.era)
        return DateLine({role: values}, values >= 0, none)

    def has_numbers(self, rows: np.ndarray | list[int], columns: np.ndarray) -> np.ndarray:
        """Return, for each of the rows, whether it has a number in any of the columns."""
        return np.asarray(map_distinct(self.cells[rows][:, columns], is_number).any(axis=1))


def _calendar_line(cells: np.ndarray, role: str, era: str | None) -> DateLine:
    """Return a line of quarters, months, weeks or days, with the months and years that some of its cells state."""
    year, month, count = map_distinct(cells, lambda cell: part_of(cell, role)[1:], int).T
    units = map_distinct(cells, lambda cell: DATE_PARTS.index(part_of(cell, role).unit or "time"), int)
    lone_years = years_in(cells, era)
    coarser = (units < DATE_PARTS.index(role)) | (lone_years > 0)
    valid = (units == DATE_PARTS.index(role)) & ~coarser
    # A coarser part is written once, in the first of its cells or in one above them.
    above = slice(valid.argmax())
    states = valid | (coarser & (month * coarser)[above].any())
    year, month = year * states, month[last_marked(states & (month > 0))] * states
    parts = {role: count} | ({role if role == "quarter" else "month": month} if month.any() else {})
    if lone_years[above].any():
        parts["year"] = lone_years[last_marked(lone_years > 0)]
        return DateLine(parts, valid, coarser, (*pd.unique(cells[lone_years > 0]),))
    if year.any():
        parts["year"] = carry_years_forward(carry_years_forward(year, month)[::-1], month[::-1])[::-1]
    return DateLine(parts, valid, coarser)
