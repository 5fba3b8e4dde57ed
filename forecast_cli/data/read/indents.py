"""How far labels are indented, which trimming their cells loses. Only a sum needs to know."""

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any
from zipfile import BadZipFile, ZipFile

from forecast_cli.data.read.cells import trim_cell

ROWS = 2000
"""Labels come again on each date, so the first rows have them all."""


def indents_in_text(text: str, separator: str) -> dict[str, int]:
    """Return how far each label of delimited text is indented."""
    return _least_indents((cell.strip('"'), 0) for cell in re.split(f"[\r\n{separator}]", text))


def indents_in_sheet(content: bytes, sheet: str, rows: Iterable[Iterable[object]]) -> dict[str, int]:
    """Return how far each label of a sheet is indented, by spaces or by the format of its cell."""
    styles = b""
    with suppress(BadZipFile, KeyError):  # An old workbook is no archive, and a bare one has no styles.
        styles = ZipFile(io.BytesIO(content)).read("xl/styles.xml")
    if not re.search(rb' indent="[1-9]', styles):
        return _least_indents((cell, 0) for cell in chain(*rows))
    cells = chain(*formatted_sheet(content, sheet).iter_rows(max_row=ROWS))
    return _least_indents((cell.value, int(cell.alignment.indent)) for cell in cells if cell.value)


def formatted_sheet(content: bytes, sheet: str) -> Any:
    """Return a sheet with the formats and formulas of its cells, which the fast reader does not give."""
    import openpyxl  # Slow to import, and seldom needed here.

    return openpyxl.load_workbook(io.BytesIO(content), read_only=True)[sheet]


def _least_indents(cells: Iterable[tuple[object, int]]) -> dict[str, int]:
    """Return the least indent of each label, from cells and their formats' indents. One space is only a slip."""
    found: dict[str, int] = {}
    for cell, steps in {*cells}:
        if isinstance(cell, str) and (label := trim_cell(cell)):
            spaces = len(wide := cell.replace("\u3000", "  ")) - len(wide.lstrip())
            found[label] = min(found.get(label, 99), 2 * steps + spaces * (spaces > 1))
    return found
