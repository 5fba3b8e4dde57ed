"""A prediction as an Excel workbook, for people who will print it, chart it and add it up."""

import io
import math
from typing import Any

import xlsxwriter

from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _
from forecast_cli.report import colours
from forecast_cli.report.headline import answer
from forecast_cli.report.marks import credit_lines
from forecast_cli.report.remarks import failure_lines, shareable
from forecast_cli.report.tables import outlook
from forecast_cli.report.tables.formats import one_line
from forecast_cli.report.view import View
from forecast_cli.report.workbook import columns
from forecast_cli.report.workbook.book import TOP, Book, Column
from forecast_cli.runs.results import Results

_CHART_ROWS = 16
_WIDTH = 125
"""Of the summary's text, in characters."""


def workbook(results: Results) -> bytes:
    view, content = View(results), io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as file:
        book = Book(file, view)
        summary = book.sheet(_("Summary"), view.manifest.name)
        title = outlook.caption(view)
        book.table_sheet(_("Forecast"), title, columns.across(view, "forecast"))
        if "scenario" in view.table("forecasts"):
            book.table_sheet(
                _("Scenario"), _("The forecast under the scenario"), columns.across(view, "scenario")
            )
        if len(breaks := view.in_order(view.table("breaks"))):
            notes = [*outlook.break_notes(breaks), _(outlook.MEANS)]
            book.table_sheet(_("Holidays"), _("Holiday totals"), columns.holidays(view, breaks), notes)
        ranges = book.table_sheet(_("Ranges"), _("Each forecast with its ranges"), columns.periods(view))
        if len(pieces := view.pieces(view.lead)):
            title = _("What makes up the forecast of {target}", target=view.name_of(view.lead))
            book.table_sheet(_("Why"), title, columns.why(view, pieces))
        _summary(book, summary, _chart(book, ranges))
    return content.getvalue()


def _chart(book: Book, sheet: Any) -> Any:
    """Of the leading series, from the cells of its ranges."""
    view, rows = book.view, len(book.view.table("forecasts", series=book.view.lead))
    thin = {"color": colours.PALETTE[5], "width": 1, "dash_type": "dash"}
    lines = {
        _("last year"): {"color": colours.BASELINE, "width": 1.25},
        _("{level}% range, from", level=80): thin,
        _("{level}% range, to", level=80): thin,
        _("scenario"): {"color": colours.PALETTE[1], "width": 1.5},
        _("forecast"): {"color": colours.PALETTE[0], "width": 2.25},
    }
    chart, dates = book.file.add_chart({"type": "line"}), book.places[sheet.name, _("date")]
    for heading, line in lines.items():
        if (place := book.places.get((sheet.name, heading))) is not None:
            dot = {"type": "circle", "size": 5, "fill": {"color": line["color"]}, "border": {"none": True}}
            chart.add_series(
                {
                    "name": [sheet.name, TOP, place],
                    "categories": [sheet.name, TOP + 1, dates, TOP + rows, dates],
                    "values": [sheet.name, TOP + 1, place, TOP + rows, place],
                    "line": line,
                    "marker": dot if rows <= 12 else {"type": "none"},
                }
            )
    marks = "".join(f" [{mark.shown_label}]" for mark in view.marks())
    # XlsxWriter would take a title such as =A!B1 for a reference.
    title = one_line(view.name_of(view.lead)).replace("!", "！") + marks
    chart.set_title({"name": title, "name_font": {"size": 11}})
    apart, style = math.ceil(rows / 8), columns.dates_column(view, "", ()).style
    # Excel's axis of dates has no room for hours, and LibreOffice labels every point of any other.
    ticks = {"date_axis": True, "major_unit": apart, "major_unit_type": "days"}
    if view.frequency != Frequency.DAILY:
        ticks = {"text_axis": True, "interval_unit": apart}
    chart.set_x_axis(ticks | {"num_format": style})
    grid = {"visible": True, "line": {"color": "#e6e8eb"}}
    chart.set_y_axis(
        {"num_format": columns.number_style(columns.decimals_of(view, view.lead)), "major_gridlines": grid}
    )
    chart.set_legend({"position": "bottom"})
    chart.set_size({"width": 7 * _WIDTH, "height": 20 * _CHART_ROWS - 10})
    return chart


def _summary(book: Book, sheet: Any, chart: Any) -> None:
    view, manifest = book.view, book.view.manifest
    sentences = answer(view)
    problems = shareable([*manifest.warnings, *failure_lines(manifest.failures)], view.results.config)
    above: list[tuple[str, dict[str, Any]]] = [
        (text, {"font_color": colours.MARKED}) for text in view.assumptions
    ]
    above += [(sentences[0], {"bold": True, "font_size": 12}), *((text, {}) for text in sentences[1:])]
    above += [(text, {"font_color": colours.MARKED}) for text in problems]

    chart_row = TOP + len(above) + 1
    below, widths = book.table(sheet, chart_row + _CHART_ROWS, columns.by_series(view))
    widths += [14] * math.ceil((_WIDTH - sum(widths)) / 14)
    for place, width in enumerate(widths):
        sheet.set_column(place, place, width)
    for row, (text, look) in enumerate(above, TOP):
        book.paragraph(sheet, row, len(widths), sum(widths), text, **look)
    sheet.insert_chart(chart_row, 0, chart)
    for row, text in enumerate([_(outlook.MEANS), *credit_lines(view.data.credit)], below + 1):
        book.paragraph(sheet, row, len(widths), sum(widths), text, font_color=colours.MUTED)
    if rows := outlook.scenario(view, len(view.table("scenario"))):
        book.table_sheet(_("Assumptions"), rows.caption, [Column(*pair) for pair in rows.frame.items()])
    sheet.hide_gridlines(2)
