"""From the bytes of an Excel workbook to a grid for each sheet."""

import io
import itertools
import re
import zipfile
import zlib
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from forecast_cli.core.errors import refusal
from forecast_cli.core.text import N_, _
from forecast_cli.data import limits
from forecast_cli.data.read.cells import UNSAVED, Grid, position_of, typed_cells
from forecast_cli.data.read.indents import ROWS, formatted_sheet, indents_in_sheet

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ADDRESS = re.compile(rb""" r=["']([A-Z]{1,7})(\d{1,10})[^>/]*>""")
_UNSAVED_FORMULA = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>(?:[^<]*</f>)?(?:<v ?/>|<v></v>)?</c>')


def is_workbook(content: bytes) -> bool:
    """Return whether the bytes are those of an Excel file, whatever its name says."""
    return content.startswith((_ZIP, _OLD_EXCEL))


def workbook_grids(file: str, content: bytes, choose: Callable[[list[str]], list[str]]) -> list[Grid]:
    """Return a grid for each sheet that `choose` picks from their names; if it picks none, for each visible one."""
    try:
        lacks_values = content.startswith(_ZIP) and _has_unsaved_formulas(file, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        grids = []
        for name in choose([sheet.name for sheet in sheets]) or visible:
            where = _("{file}, sheet {name}", file=file, name=name) if sheets[1:] else file
            page = book.get_sheet_by_name(name, load_merged_cells=True)
            rows = page.to_python(skip_empty_area=False, preserve_errors=True)
            cells = typed_cells(where, _with_formulas_marked(rows, content, name) if lacks_values else rows)
            # A label that is merged down several rows belongs to each of them; a number counts once.
            for (top, left), (bottom, _right) in page.merged_cell_ranges or []:
                if top < len(cells) and left < cells.shape[1] and isinstance(cells[top, left], str):
                    cells[top : bottom + 1, left] = cells[top, left]
            indents = cache(partial(indents_in_sheet, content, name, rows[:ROWS]))
            grids.append(Grid(where, cells, file, name, indents=indents))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise refusal(
            "broken_workbook",
            "{file} cannot be read as a workbook ({error}). Open it in Excel and save it as .xlsx, "
            "with no password.",
            file=file,
            error=error,
        ) from None
    return grids


def _with_formulas_marked(rows: list[list[Any]], content: bytes, sheet: str) -> list[list[Any]]:
    """Return a sheet's rows with UNSAVED in each cell whose formula Excel has not yet worked out."""
    page = formatted_sheet(content, sheet)
    page.reset_dimensions()
    return [
        [
            UNSAVED if value == "" and getattr(cell, "data_type", "") == "f" else value
            for value, cell in itertools.zip_longest(values, cells, fillvalue="")
        ]
        for values, cells in itertools.zip_longest(rows, page.rows, fillvalue=())
    ]


def _has_unsaved_formulas(file: str, content: bytes) -> bool:
    """Return whether a workbook has formulas with no saved value, enforcing the limits on its size meanwhile."""
    lacks_values, cells = False, 0
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.enforce(
            file, size, limits.UNPACKED_BYTES, N_("{count:,} bytes unpacked"), N_("Save the table as CSV.")
        )
        if "xl/workbook.xml" not in archive.namelist():
            raise refusal(
                "broken_workbook",
                "{file} is an archive but not an .xlsx workbook. Save it as .xlsx or .csv.",
                file=file,
            )
        # The reader allocates the whole rectangle, so one stray cell far away would take all memory.
        for member in archive.infolist():
            rows, columns, xml = 0, 0, b""
            with archive.open(member) as stream:
                while chunk := stream.read(1 << 22):
                    xml = xml[-200:] + chunk
                    found = _ADDRESS.findall(xml)
                    rows = max([rows, *(int(row) for _letters, row in found)])
                    columns = max([columns, *(position_of(letters.decode()) + 1 for letters in dict(found))])
                    limits.enforce_shape(file, rows, columns)
                    lacks_values |= b"<f" in xml and bool(_UNSAVED_FORMULA.search(xml))
            cells += rows * columns
    limits.enforce_shape(file, cells)
    return lacks_values
