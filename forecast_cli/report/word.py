"""A document as a Word file. Text is only ever written as text, so no name can become a field or a link."""

import io
from collections.abc import Iterable
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH as Align
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from forecast_cli.core.text import current_language
from forecast_cli.report.colours import INK, MARKED
from forecast_cli.report.document import Block, Bullets, Chart, Document
from forecast_cli.report.plots.figure import finish, png_of, styled
from forecast_cli.report.plots.forecasts import charted
from forecast_cli.report.tables.formats import one_line
from forecast_cli.report.tables.table import Table

_A4, _MARGIN = (21, 29.7), 2
_TEXT_WIDTH = _A4[0] - 2 * _MARGIN
"""In centimetres."""
_WIDEST = 22
"""In letters. A longer remark or name wraps."""
_STYLES = {
    # Size, space before and after in points, Chinese font.
    "Normal": (10.5, 0, 5, "宋体"),
    "Title": (18, 0, 4, "黑体"),
    "Heading 1": (12, 8, 3, "黑体"),
    "Caption": (9.5, 6, 2, "宋体"),
    "No Spacing": (9, 0, 0, "宋体"),
    "Body Text 3": (9, 2, 0, "宋体"),
    "Body Text 2": (10.5, 0, 4, "宋体"),
}
_CELL, _NOTE, _MARK = list(_STYLES)[-3:]


def word(document: Document) -> bytes:
    """Return the content of a .docx file with the document's paragraphs, tables and charts."""
    document, file, content = document.to_share(), _blank(), io.BytesIO()
    file.core_properties.title = one_line(document.title)[:255]
    file.add_heading(one_line(document.title), 0)
    _add_notes(file, [document.subtitle])
    _add_notes(file, (mark.note for mark in document.marks), _MARK)
    sections: dict[str, list[Block]] = {"": [*document.answer, *document.warnings], **document.sections}
    for title, blocks in sections.items():
        if title:
            file.add_heading(title)
        for block in blocks:
            if isinstance(block, str):
                paragraph = file.add_paragraph(one_line(block))
                paragraph.paragraph_format.first_line_indent = Pt(21 * (current_language() == "zh"))
            elif isinstance(block, Chart):
                with styled():
                    picture = png_of(finish(charted(block, height=1.5), document.marks))
                file.add_picture(io.BytesIO(picture), width=Cm(_TEXT_WIDTH))
            elif isinstance(block, Table):
                _add_table(file, block)
                _add_notes(file, block.notes)
            elif isinstance(block, Bullets):
                _add_notes(file, block.lines)
    _add_notes(file, document.credits)
    file.save(content)
    return content.getvalue()


def _add_notes(file: Any, notes: Iterable[str], style: str = _NOTE) -> None:
    """Add a paragraph in this style for each note."""
    for note in notes:
        file.add_paragraph(one_line(note), style)


def _blank() -> Any:
    """Return an empty A4 document in our styles, with no author."""
    file = docx.Document()
    file.core_properties.author = file.core_properties.comments = ""
    page = file.sections[0]
    page.page_width, page.page_height = map(Cm, _A4)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(_MARGIN)
    for name, (size, before, after, chinese) in _STYLES.items():
        style, colour = file.styles[name], MARKED if name == _MARK else INK
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour[1:])
        fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()  # The template's theme fonts would overrule ours.
        fonts.attrib.update({qn("w:ascii"): "Arial", qn("w:hAnsi"): "Arial", qn("w:eastAsia"): chinese})
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = Pt(1.5 * size) if name != "Normal" else 1.15
    return file


def _add_table(file: Any, table: Table) -> None:
    """Add a table under its caption. It stays on one page, with each column as wide as its text needs."""
    file.add_paragraph(one_line(table.caption), "Caption").paragraph_format.keep_with_next = True
    rows = [table.shown.columns, *table.shown.to_numpy()]
    grid = file.add_table(len(rows), len(table.numeric), "Light Shading")
    grid.autofit = False
    # Word's own code for a heading row, and no stripes.
    grid._tbl.tblPr.find(qn("w:tblLook")).attrib.update({qn("w:val"): "0620", qn("w:noHBand"): "1"})
    widths = [min(width, _WIDEST) + 6 for width in table.widths(wraps_headings=True)]
    for place, (column, is_number) in enumerate(zip(grid.columns, table.numeric, strict=True)):
        column.width = Cm(_TEXT_WIDTH * widths[place] / sum(widths))
        for row, cell in enumerate(column.cells):
            cell.width, paragraph = column.width, cell.paragraphs[0]
            paragraph.style, paragraph.alignment = _CELL, Align.RIGHT if is_number else Align.LEFT
            paragraph.paragraph_format.keep_with_next = row < len(rows) - 1
            paragraph.add_run(rows[row][place]).bold = row == 0 or (row - 1, 0) in table.bold
