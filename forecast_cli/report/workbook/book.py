"""Writing tables and paragraphs into sheets."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from rich.cells import cell_len

from forecast_cli.report import colours
from forecast_cli.report.tables.formats import one_line
from forecast_cli.report.view import View

TOP = 2
"""The row of a sheet's headings, under its title and its marks."""


@dataclass(frozen=True)
class Column:
    heading: str
    values: Iterable[Any]
    style: str | Sequence[str] = ""
    """Excel's number format, or one for each row. With none, the values are text."""


def _is_empty(value: object) -> bool:
    return value == "" or bool(pd.isna(value))


def _with_values(columns: list[Column]) -> list[Column]:
    whole = [Column(column.heading, list(column.values), column.style) for column in columns]
    return [column for column in whole if not all(map(_is_empty, column.values))]


@dataclass
class Book:
    """Text is only ever written as text, so that no name can become a formula, a link or a number."""

    file: Any
    view: View
    formats: dict[tuple, Any] = field(default_factory=dict)
    places: dict[tuple[str, str], int] = field(default_factory=dict)
    """The column of each sheet's headings."""

    def look(self, **properties: object) -> Any:
        if (key := tuple(properties.items())) not in self.formats:
            self.formats[key] = self.file.add_format(properties)
        return self.formats[key]

    def sheet(self, name: str, title: str) -> Any:
        sheet = self.file.add_worksheet(name)
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        sheet.write_string(0, 0, one_line(title), self.look(bold=True, font_size=14))
        if marks := " ".join(mark.note for mark in self.view.marks()):
            sheet.write_string(1, 0, marks, self.look(font_color=colours.MARKED))
        return sheet

    def table_sheet(self, name: str, title: str, columns: list[Column], notes: Sequence[str] = ()) -> Any:
        sheet = self.sheet(name, title)
        below, widths = self.table(sheet, TOP, columns)
        for place, width in enumerate(widths):
            sheet.set_column(place, place, width)
        for row, note in enumerate(notes, below + 1):
            sheet.write_string(row, 0, note, self.look(font_color=colours.MUTED))
        if sum(widths) > 100:
            sheet.set_landscape()
        sheet.freeze_panes(TOP + 1, 1)
        sheet.repeat_rows(TOP)
        return sheet

    def table(self, sheet: Any, top: int, columns: list[Column]) -> tuple[int, list[int]]:
        """Returns the row after it, and the width that each column needs."""
        widths, rows, lines = [], 0, 1
        for place, column in enumerate(_with_values(columns)):
            values = list(column.values)
            styles = [column.style] * len(values) if isinstance(column.style, str) else column.style
            side = "right" if styles[0] and not styles[0].startswith("y") else "left"
            indent = int(side == "left" and place > 0)  # Or it would touch a number on its left.
            looks = {
                style: self.look(num_format=style or "@", align=side, indent=indent) for style in set(styles)
            }
            for row, (value, style) in enumerate(zip(values, styles, strict=True), top + 1):
                if _is_empty(value):
                    continue
                if not style:
                    sheet.write_string(row, place, one_line(value), looks[style])
                elif isinstance(value, pd.Timestamp):
                    sheet.write_datetime(row, place, value.to_pydatetime(), looks[style])
                else:
                    sheet.write_number(row, place, value + 0.0, looks[style])
            heading = one_line(column.heading)
            look = {"bold": True, "bg_color": "#e8eef4", "bottom": 1, "text_wrap": True, "valign": "vcenter"}
            sheet.write_string(top, place, heading, self.look(**look, align=side, indent=indent))
            self.places.setdefault((sheet.name, heading), place)
            widths.append(max(_width(values, styles[0]), min(cell_len(heading), 12)) + 3)
            rows, lines = len(values), max(lines, math.ceil(1.15 * cell_len(heading) / widths[-1]))
        sheet.set_row(top, 15 * max(lines, 2))
        return top + 1 + rows, widths

    def paragraph(self, sheet: Any, row: int, columns: int, width: float, text: str, **look: Any) -> None:
        """Excel does not fit the height of merged cells to their text."""
        text, size = one_line(text), look.get("font_size", 11)
        style = self.look(text_wrap=True, valign="top", **look)
        sheet.merge_range(row, 0, row, columns - 1, "", style)
        sheet.write_string(row, 0, text, style)
        sheet.set_row(row, 1.4 * size * math.ceil(cell_len(text) * size / 11 / width) + 2)


def _width(values: list[Any], style: str) -> int:
    if not style:
        return min(max(map(cell_len, values)), 40)
    if style.startswith("y"):
        return len(style)
    if "%" in style:
        return 7
    return len(f"{np.nanmax(np.abs(values)):,.0f}") + len(style.partition(".")[2]) + 2
