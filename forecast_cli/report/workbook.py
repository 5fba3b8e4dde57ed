"""A document as an Excel workbook, for people who will print it, chart it and add it up.

Text is only ever written as text, so that no name can become a formula, a link or a number.
"""

import io
import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, TypeGuard

import pandas as pd
import xlsxwriter
from rich.cells import cell_len

from forecast_cli.core.errors import ForecastError
from forecast_cli.core.spans import DAY
from forecast_cli.core.text import _
from forecast_cli.report import colours
from forecast_cli.report.counts import Cell
from forecast_cli.report.document import Bullets, Chart, Document, HeatMap, Line
from forecast_cli.report.marks import Mark, stamp
from forecast_cli.report.tables.formats import numbers, one_line
from forecast_cli.report.tables.table import Table

TOP = 2
"""The first row under a sheet's title and its marks."""
_FIRST_DATE = pd.Timestamp("1900-03-01")
_CHART_ROWS, _CHART_PIXELS = 17, {"width": 875, "height": 310}
_DASHES: dict[str, dict] = {
    "solid": {"width": 1.75},
    "dash": {"width": 1, "dash_type": "dash"},
    "dot": {"width": 1, "dash_type": "round_dot"},
}
_WIDTH = 125
"""Of a paragraph, in characters."""
_HEADING = {"bold": True, "bg_color": "#e8eef4", "bottom": 1, "text_wrap": True, "valign": "vcenter"}


def workbook(document: Document) -> bytes:
    """Return the content of an .xlsx file.

    The summary has the answer, every chart, and the first section. Each other section has a sheet. A document that
    opens with no answer is a briefing, and goes on one sheet as it stands.
    """
    document, content = document.to_share(), io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as file:
        sheets: dict[str, _Sheet] = {}

        def sheet(name: str) -> _Sheet:
            """Return the sheet of this name, which is added at its first use."""
            if name not in sheets:
                sheets[name] = _Sheet(file, name, document.marks)
            return sheets[name]

        summary, charts = sheet(_("Summary")), []
        _open_with_answer(summary, document)
        for place, (title, blocks) in enumerate(document.sections.items()):
            if not document.answer:
                summary.title(title)
            own = title if place and document.answer else _("Summary")
            for block in blocks:
                if isinstance(block, Chart):
                    charts.append((block, summary.row + 1))
                    summary.row += _CHART_ROWS
                elif isinstance(block, HeatMap):
                    sheet(block.title).heat_map(block)
                elif isinstance(block, Table):
                    sheet(block.sheet or own).table(block)
                elif isinstance(block, Bullets):
                    sheet(own).paragraphs(block.lines)
                elif isinstance(block, str) and not document.answer:
                    summary.paragraphs([block])
        for chart, row in charts:  # Now, so that the cells which they draw are on the last sheet.
            summary.cells.insert_chart(row, 0, _drawn(chart, sheet(_("Chart data"))))
        summary.paragraphs(document.credits, font_color=colours.MUTED)
        for each in sheets.values():
            each.finish()
    return content.getvalue()


def _open_with_answer(summary: "_Sheet", document: Document) -> None:
    """Write the document's title, assumptions, answer, warnings and failures at the top of the summary."""
    summary.title(document.title)
    summary.paragraphs(document.assumptions, font_color=colours.MARKED)
    summary.paragraphs(document.answer[:1] or [document.subtitle], bold=True, font_size=12)
    summary.paragraphs(document.answer[1:])
    summary.paragraphs([*document.warnings, *document.failures], font_color=colours.MARKED)


class _Sheet:
    """Written from the top down."""

    def __init__(self, file: Any, name: str, marks: Sequence[Mark]) -> None:
        self.file, self.marks, self.cells, self.row = file, marks, file.add_worksheet(name), 0
        self.look = cache(lambda **properties: file.add_format(properties))
        self.widths: dict[int, int] = {}
        self.texts: dict[int, tuple[str, dict[str, Any]]] = {}

    def title(self, text: str) -> None:
        """Write the sheet's title, with the document's marks, or else the title of a further table."""
        if self.row:
            self.cells.write_string(self.row + 1, 0, one_line(text), self.look(bold=True))
        else:
            self.cells.write_string(0, 0, one_line(text), self.look(bold=True, font_size=14))
            marks = " ".join(mark.note for mark in self.marks)
            self.cells.write_string(1, 0, marks, self.look(font_color=colours.MARKED))
        self.row += TOP

    def paragraphs(self, texts: Sequence[str], **look: Any) -> None:
        """Keep a row for each text. `finish` writes it."""
        if not self.row:
            self.title(self.cells.name)
        for text in texts:
            self.texts[self.row] = one_line(text), look
            self.row += 1

    def table(self, table: Table) -> None:
        """Write a table with its caption and notes. A long one that opens its sheet keeps its headings in sight."""
        self.title(table.caption)
        if self.row == TOP and len(table.frame) > 20:
            self.cells.freeze_panes(TOP + 1, 1)
            self.cells.repeat_rows(TOP)
        self.grid(list(_columns(table.shown)))
        self.row += bool(table.notes)
        self.paragraphs(table.notes, font_color=colours.MUTED)

    def heat_map(self, block: HeatMap) -> None:
        """Write each of a heat map's grids as a table, with its cells shaded by value."""
        for name, grid in block.plots.items():
            self.table(Table(grid.round().astype("Int64").reset_index(names=_("series")), name))
            scale = {"type": "2_color_scale", "min_color": "#ffffff", "max_color": colours.PALETTE[5]}
            self.cells.conditional_format(self.row - len(grid), 1, self.row - 1, grid.shape[1], scale)

    def grid(self, columns: list[tuple[str, Sequence[str]]]) -> None:
        """Write these columns under their headings. A cell that has a value becomes a number or a date."""
        if len(columns) > self.cells.xls_colmax:
            raise ForecastError(
                _(
                    "a workbook holds {most:,} columns, which is too few. Write a .csv file.",
                    most=self.cells.xls_colmax,
                )
            )
        for place, (heading, column) in enumerate(columns):
            is_number = any(isinstance(cell, Cell) and "yyyy" not in cell.style for cell in column)
            # The indent keeps text from touching a number on its left.
            side = {"align": "right" if is_number else "left", "indent": int(place > 0 and not is_number)}
            self.cells.write_string(self.row, place, heading, self.look(**_HEADING, **side))
            for row, cell in enumerate(column, self.row + 1):
                if _is_a_value(cell):
                    self.cells.write(row, place, cell.value, self.look(num_format=cell.style, **side))
                elif cell:
                    self.cells.write_string(row, place, cell, self.look(num_format="@", **side))
            widest = max(min(max(map(cell_len, column), default=0), 40), min(cell_len(heading), 12))
            self.widths[place] = max(self.widths.get(place, 0), widest + 3)
        self.row += 1 + len(columns[0][1])

    def finish(self) -> None:
        """Set the columns' widths and the page's layout, and write the paragraphs.

        Those come last, since Excel does not fit the height of merged cells to their text.
        """
        widths = list(self.widths.values())
        if self.texts:
            widths += [14] * math.ceil((_WIDTH - sum(widths)) / 14)
            self.cells.hide_gridlines(2)
        for place, width in enumerate(widths):
            self.cells.set_column(place, place, width)
        for row, (text, look) in self.texts.items():
            style, size = self.look(text_wrap=True, valign="top", **look), look.get("font_size", 11)
            self.cells.merge_range(row, 0, row, len(widths) - 1, "", style)
            self.cells.write_string(row, 0, text, style)
            self.cells.set_row(row, 1.4 * size * math.ceil(cell_len(text) * size / 11 / sum(widths)) + 2)
        self.cells.set_paper(9)  # A4
        self.cells.fit_to_pages(1, 0)
        if sum(widths) > 150:
            self.cells.set_landscape()


def _drawn(chart: Chart, data: _Sheet) -> Any:
    """Return Excel's chart of the first plot, from cells that it adds to the sheet of `data`."""
    plot = next(iter(chart.plots.values()))
    dates, narrowest = plot.dates, min((band.level for band in plot.bands), default=0)
    lines = [
        Line(name, values, band.colour, "dash")
        for band in plot.bands
        if band.level == narrowest
        for name, values in zip(_ends(band.name), (band.lower, band.upper), strict=True)
    ]
    lines += [line for line in plot.lines if not line.hidden]
    style = "yyyy-mm-dd" if dates.is_normalized else "yyyy-mm-dd hh:mm"
    data.title(chart.title)
    top, name = data.row, data.cells.name
    columns = [(one_line(line.name), numbers(line.values.reindex(dates))) for line in lines]
    data.grid([(_("date"), [Cell(str(date.date()), date, style) for date in dates]), *columns])

    def below_heading(column: int) -> list[Any]:
        """Return XlsxWriter's reference to the values in one column of the chart's data."""
        return [name, top + 1, column, data.row - 1, column]

    drawn = data.file.add_chart(
        {"type": "column", "subtype": "stacked"} if plot.has_bars else {"type": "line"}
    )
    for place, line in enumerate(lines, 1):
        drawn.add_series(
            {"name": [name, top, place], "categories": below_heading(0), "values": below_heading(place)}
            | _look(line)
        )
    # XlsxWriter would take a title such as =A!B1 for a reference.
    title = one_line(f"{chart.title} · {plot.axis}" if len(chart.plots) > 1 else chart.title)
    drawn.set_title({"name": f"{title.replace('!', '！')}  {stamp(data.marks)}", "name_font": {"size": 11}})
    # Excel's axis of dates has no room for hours, and LibreOffice labels every point of any other.
    apart = math.ceil(len(dates) / 8)
    ticks = {"text_axis": True, "interval_unit": apart}
    if (dates.diff()[1:] == DAY).all():
        ticks = {"date_axis": True, "major_unit": apart}
    drawn.set_x_axis(ticks | {"num_format": style, "label_position": "low"})
    grid = {"visible": True, "line": {"color": "#e6e8eb"}}
    drawn.set_y_axis({"num_format": "[>=1000]#,##0;General", "major_gridlines": grid})
    drawn.set_legend({"position": "bottom"})
    drawn.set_size(_CHART_PIXELS)
    return drawn


def _look(line: Line) -> dict[str, Any]:
    """Return how Excel draws a line or its bars. A few points get a dot each."""
    paint = {"color": line.colour}
    if line.style == "bars":
        return {"fill": paint, "gap": 40}
    dot = {
        "type": "circle" if line.values.count() <= 12 else "none",
        "size": 4,
        "fill": paint,
        "border": paint,
    }
    return {"line": paint | _DASHES[line.style], "marker": dot}


def _is_a_value(cell: str) -> TypeGuard[Cell]:
    """Return whether a cell is a number or a date that Excel can hold. Its dates begin in 1900."""
    value = getattr(cell, "value", math.nan)
    return value >= _FIRST_DATE if isinstance(value, pd.Timestamp) else math.isfinite(value)


def _ends(name: str) -> tuple[str, str]:
    """Return the headings of a range's lower and upper ends."""
    return _("{range}, from", range=name), _("{range}, to", range=name)


def _columns(frame: pd.DataFrame) -> Iterator[tuple[str, Sequence[str]]]:
    """Yield each heading with its cells. A column of ranges becomes two."""
    for heading, column in frame.items():
        values = [getattr(cell, "value", None) for cell in column]
        if any(isinstance(value, tuple) for value in values):
            for end, name in enumerate(_ends(heading)):
                yield name, [pair[end] if pair else "" for pair in values]
        else:
            yield heading, list(column)
