"""A sheet, read a line of headings at a time."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from forecast_cli.core.options import as_list
from forecast_cli.core.text import _
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.read.cells import Cell, Grid, as_text, each, folded, letter
from forecast_cli.data.read.dates import read_dates
from forecast_cli.data.read.layout.date_parts import DATE_HEADING, dates_in_text, minute_of, part_of
from forecast_cli.data.read.layout.form import DATE_PARTS, Heading, Layout
from forecast_cli.data.read.layout.weekdays import weekdays_in
from forecast_cli.data.read.layout.years import carry_years_forward, years_in
from forecast_cli.data.read.numbers import is_number, number
from forecast_cli.data.read.words import is_summary

TOP = 60
"""Titles, headers and metadata end within this many rows."""


@dataclass(frozen=True)
class Line:
    """What each cell of a row or column says of a date."""

    parts: dict[str, np.ndarray]
    """By role. Cells such as `2018 Jan` also give coarser parts."""
    valid: np.ndarray
    coarser: np.ndarray
    """Cells such as `2018` or `Q1` among months, which head or total the others."""
    years: tuple[Cell, ...] = ()
    """As written, where they may be fiscal."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """A grid, upright or turned, so that code for rows serves for columns too."""

    grid: Grid
    options: FileOptions
    is_turned: bool = False
    _lines: dict[Heading, Line] = field(default_factory=dict)
    _written: dict[Heading, np.ndarray] = field(default_factory=dict, init=False)

    @property
    def cells(self) -> np.ndarray:
        return self.grid.cells.T if self.is_turned else self.grid.cells

    @cached_property
    def turned(self) -> "Sheet":
        return replace(self, is_turned=not self.is_turned)

    @cached_property
    def asked(self) -> set[str]:
        """The labels that the config selects by, folded."""
        return {*map(folded, [*self.options.where, *as_list(getattr(self.options, "series", None))])}

    def row_name(self, row: int) -> str:
        return _("column {column}", column=letter(row)) if self.is_turned else _("row {row}", row=row + 1)

    def place(self, row: int) -> str:
        return _("{where}, {position}", where=self.grid.where, position=self.row_name(row))

    def texts(self, heading: Heading) -> np.ndarray:
        if heading.name:
            return np.array([(self.grid.names or ("",))[-(heading.name == "file")]], object)
        row, column = (slice(None) if at is None else at for at in (heading.row, heading.column))
        return np.array(self.cells[row, column], object, copy=None, ndmin=1)

    def last_written(self, heading: Heading) -> np.ndarray:
        """For each cell of a row or column, the position of the last so far that is not empty."""
        if heading not in self._written:
            self._written[heading] = last_marked(self.texts(heading) != "")
        return self._written[heading]

    def line(self, heading: Heading) -> Line:
        key = heading.turned() if self.is_turned else heading
        if key not in self._lines:
            place = (self.turned if heading.runs_across else self).place
            self._lines[key] = _read(self, self.texts(heading), heading.role, place)
        return self._lines[key]

    def name_of(self, heading: Heading, header: Collection[int | None] = range(TOP)) -> str:
        """What a line of dates is called: its last cell in the rows of the `header`."""
        before = self.texts(heading)[: self.line(heading).valid.argmax()]
        names = [cell for row, cell in enumerate(before) if cell != "" and row in header]
        worded = [cell for cell in names if DATE_HEADING.fullmatch(folded(cell))]
        return as_text([f"column {letter(heading.at)}", *names, *worded][-1])

    def lacking(self, layout: Layout) -> list[str]:
        """The parts of a date that its headings do not give."""
        parts = {part for heading in layout.headings if heading.is_date for part in self.line(heading).parts}
        if "date" in parts or parts <= {"weekday", "minute", "past"}:
            return [] if "date" in parts else ["date"]
        return ["year"] * ("year" not in parts) + ["month"] * (
            "day" in parts and not parts & {"month", "week"}
        )

    def has_numbers(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return np.asarray(each(self.cells[np.ix_(rows, columns)], is_number).any(axis=1))


def last_marked(marked: np.ndarray) -> np.ndarray:
    """For each position, the last marked one so far; else 0."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))


def _read(sheet: Sheet, cells: np.ndarray, role: str, place: Callable[[int], str]) -> Line:
    line = _read_whole_cells(sheet, cells, role, place)
    if line.valid.any() or role not in ("date", "year", "month"):
        return line

    def within(cell: Cell) -> str:
        found = dates_in_text(cell, role)
        return found.pop() if len(found) == 1 and (len(cells) == 1 or not is_summary(folded(cell))) else ""

    return _read_whole_cells(sheet, each(cells, within, object), role, place)


def _read_whole_cells(sheet: Sheet, cells: np.ndarray, role: str, place: Callable[[int], str]) -> Line:
    options, none = sheet.options, np.zeros(len(cells), bool)
    if role == "date":
        dates = read_dates(cells, place, options, " ".join(map(as_text, sheet.cells[:20, :20].ravel())))
        return Line({role: dates}, ~np.isnat(dates), none)
    if role == "year":
        years = years_in(cells, options.era, headed=True)
        return Line({role: years}, years > 0, none, (*pd.unique(cells[years > 0]),))
    if role in ("hour", "time"):
        minutes = each(cells, minute_of, int)
        return Line({"minute": minutes}, minutes >= 0, none)
    if role == "minute":
        past = each(cells, number, float)
        valid = np.isin(past, range(60))
        return Line({"past": np.where(valid, past, 0).astype(int)}, valid, none)
    if role == "weekday":
        days = weekdays_in(cells)
        return Line({role: days}, days >= 0, none)

    codes, distinct = pd.factorize(cells)
    found_parts = [part_of(cell, role) for cell in distinct]
    units = np.array([DATE_PARTS.index(part.unit or "time") for part in found_parts])[codes]
    year, month, count = np.array([part[1:] for part in found_parts])[codes].T
    alone = years_in(cells, options.era)
    valid = (units == DATE_PARTS.index(role)) & (alone == 0)
    coarser, first = (units < DATE_PARTS.index(role)) | (alone > 0), int(valid.argmax())
    parts = {role: count if role in ("week", "day") else month}
    # A coarser part is written once, in the first of its cells or in one above them.
    stating = valid | (coarser & (month[:first] * coarser[:first]).any())
    if (month * stating).any():
        parts["quarter" if role == "quarter" else "month"] = month = month[last_marked(stating & (month > 0))]
    if alone[:first].any():
        return Line(
            parts | {"year": alone[last_marked(alone > 0)]}, valid, coarser, (*pd.unique(cells[alone > 0]),)
        )
    if (year * stating).any():
        onwards = carry_years_forward(year * stating, month * stating)
        parts["year"] = carry_years_forward(onwards[::-1], (month * stating)[::-1])[::-1]
    return Line(parts, valid, coarser)
