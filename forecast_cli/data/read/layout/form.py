"""A block of numbers and its headings, and how a config writes them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from forecast_cli.core.options import as_list
from forecast_cli.core.text import in_yaml
from forecast_cli.data.layout_spec import NAMES
from forecast_cli.data.read.cells import Cell, as_text, last_marked, letter, map_distinct, position_of
from forecast_cli.data.read.layout.date_parts import dates_in_text
from forecast_cli.data.read.layout.view import DATE_PARTS, TOP, DateLine, View
from forecast_cli.data.read.words import is_date_heading

SERIES, BLOCK = "series", "block"
"""The labels that name columns and blocks, where the sheet has no word for them."""


@dataclass(frozen=True, order=True)
class Heading:
    """What a whole row or column holds, or a single cell, or else one of `NAMES`."""

    view: View = field(compare=False)
    row: int | None = None
    column: int | None = None
    role: str = ""
    name: str = ""

    @property
    def is_date(self) -> bool:
        """Return whether it holds a part of the date, and not a label."""
        return self.role in DATE_PARTS

    @property
    def runs_down(self) -> bool:
        """Return whether it is a whole column."""
        return self.row is None and self.column is not None

    @property
    def runs_across(self) -> bool:
        """Return whether it is a whole row."""
        return self.column is None and self.row is not None

    @property
    def at(self) -> int:
        """Return the position, from 0, of the row or column that it is."""
        return self.row or self.column or 0

    def turned(self) -> "Heading":
        """Return the same heading in a grid whose rows and columns are exchanged."""
        return Heading(self.view.turned, self.column, self.row, self.role, self.name)

    @cached_property
    def cells(self) -> np.ndarray:
        """Return its cells: a whole row or column, one cell, or the name of the sheet or file."""
        if self.name:
            grid = self.view.grid
            return np.array([(self.name == "sheet" and grid.sheet) or Path(grid.file).stem], object)
        row, column = (slice(None) if at is None else at for at in (self.row, self.column))
        return np.array(self.view.cells[row, column], object, copy=None, ndmin=1)

    @property
    def last_written(self) -> np.ndarray:
        """Return, for each of its cells, the position of the last one so far that is not empty."""
        return last_marked(self.cells != "")

    @cached_property
    def line(self) -> DateLine:
        """Return what its cells say of the date, read in its role."""
        view, role = self.view, self.role
        key = self.turned() if view.is_turned else self
        if key not in view.parsed_lines:
            upright = view.turned if self.runs_across else view
            line = upright.parsed(self.cells, role)
            if not line.valid.any() and role in ("date", "year", "month"):
                line = upright.parsed(map_distinct(self.cells, self._only_date_in, object), role)
            view.parsed_lines[key] = line
        return view.parsed_lines[key]

    def _only_date_in(self, cell: Cell) -> str:
        """Return the one date, year or month that a text names, as `Visitors 2023` does; else ""."""
        found = dates_in_text(cell, self.role)
        return found.pop() if len(found) == 1 else ""

    @property
    def valid(self) -> np.ndarray:
        """Return a mask of its cells that hold its part of a date."""
        return self.line.valid

    @property
    def dates(self) -> np.ndarray:
        """Return the whole dates in it, without its other cells."""
        line = replace(self, role="date").line
        return line.parts["date"][line.valid]

    def caption(self, header: Collection[int] = range(TOP)) -> str:
        """Return what a column of dates is called: a word for dates in the `header` rows, else its last cell there."""
        above = self.cells[: self.valid.argmax()]
        names = [cell for row, cell in enumerate(above) if cell != "" and row in header]
        return as_text([f"column {letter(self.at)}", *names, *filter(is_date_heading, names)][-1])


@dataclass(frozen=True)
class Layout:
    """One block of numbers, with its headings. Positions count from 0."""

    rows: range
    columns: range
    headings: list[Heading]

    def __repr__(self) -> str:
        """Return it in the YAML that the `layout` key takes."""
        roles: dict[str | int, str | list[str]] = {}
        for heading in sorted(self.headings, key=lambda heading: not heading.runs_down):
            key = (
                heading.at + 1
                if heading.runs_across
                else heading.name or address(heading.row, heading.column)
            )
            roles[key] = [*as_list(roles[key]), heading.role] if key in roles else heading.role
        first, last = (address(self.rows[end], self.columns[end]) for end in (0, -1))
        return f'{{cells: "{first}:{last}", headings: {in_yaml(roles)}}}'

    @property
    def heading_columns(self) -> list[int]:
        """Return the positions of the columns that hold headings."""
        return [heading.at for heading in self.headings if heading.runs_down]

    @property
    def heading_rows(self) -> list[int]:
        """Return the positions of the rows that hold headings, from the top."""
        return sorted(heading.at for heading in self.headings if heading.runs_across)

    @property
    def dates(self) -> list[Heading]:
        """Return the headings that hold parts of the date, the finest last."""
        return [heading for role in DATE_PARTS for heading in self.headings if heading.role == role]

    @property
    def dates_down(self) -> list[Heading]:
        """Return the columns that hold parts of the date, the finest last."""
        return [heading for heading in self.dates if heading.runs_down]

    @property
    def dates_across(self) -> list[Heading]:
        """Return the rows that hold parts of the date, the finest last."""
        return [heading for heading in self.dates if heading.runs_across]

    @property
    def labels_across(self) -> list[Heading]:
        """Return the rows that hold labels, such as the names of the columns."""
        return [heading for heading in self.headings if heading.runs_across and not heading.is_date]

    @property
    def is_turned(self) -> bool:
        """Return whether its dates only run across, so that it is read with rows and columns exchanged."""
        return bool(self.dates_across and not self.dates_down)

    @property
    def lacking(self) -> list[str]:
        """Return the parts that its headings lack to make whole dates: `year`, `month`, or all the `date`."""
        parts = {part for heading in self.dates for part in heading.line.parts}
        needed = ["year", "month"] if "day" in parts and "week" not in parts else ["year"]
        if "date" in parts or parts <= {"weekday", "hour", "minute"}:
            needed = ["date"]
        return [part for part in needed if part not in parts]

    def adding(self, *headings: Heading) -> Self:
        """Return the layout with these further headings."""
        return replace(self, headings=[*self.headings, *headings])

    def turned(self) -> "Layout":
        """Return the same layout in a grid whose rows and columns are exchanged."""
        return Layout(self.columns, self.rows, [heading.turned() for heading in self.headings])


def address(row: int | None, column: Any) -> str:
    """Return the address of a column or a cell, as a config writes it: A or A1."""
    return letter(column) + ("" if row is None else str(row + 1))


def heading_at(view: View, address: str, role: str = "") -> Heading:
    """Return the heading at an address such as A, 1, A1 or `sheet`."""
    if address in NAMES:
        return Heading(view, role=role, name=address)
    letters, digits = address.rstrip("0123456789"), re.sub(r"\D", "", address)
    return Heading(view, int(digits) - 1 if digits else None, position_of(letters) if letters else None, role)
