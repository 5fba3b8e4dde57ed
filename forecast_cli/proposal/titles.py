"""The title and the unit that a sheet states above its table, or in a heading."""

import re

from forecast_cli.data.read.cells import as_text
from forecast_cli.data.read.layout.view import TOP
from forecast_cli.data.read.table import Table

_UNIT_WORD = r"(?:[单單単][位]|단위|\b(?i:units?|einheit|unidad|unité))"
_STATED_UNIT = re.compile(
    rf"(?:[(（]?{_UNIT_WORD} ?[:：] ?|\(in (?=thousands|millions))([^)）,，;；]{{1,40}})[)）]?"
)
_UNIT_IN_HEADING = re.compile(
    r"(?i).(?:[(（\[]|/(?! ))"
    r"([^()（）]{0,20}(?:[人次辆间夜%]|000s?'?|thousands?|millions?|persons|people|visit\w+|trips))[)）\]]?$"
)
_NO_TITLE = re.compile(
    r"(?i)(\w{1,3}|source|notes?|category|period|date|frequency|数据来源) ?[:：]|[\d\W年月日]+$"
)
"""`Source: ...` only describes the table, and a date only dates it."""


def title_and_unit(table: Table, target: str) -> tuple[str | None, str | None]:
    """Return the sheet's title, and the unit of the target's numbers; None for either that it does not state."""
    if not table.measures:
        return None, None
    first = table.cells(target if target in table.measures else table.measures[0], table.records[:TOP])
    title, units = None, _UNIT_IN_HEADING.findall(target)
    for row in table.grid.cells[: min(first["row"], default=1) - 1]:
        texts = [as_text(cell) for cell in row if cell != ""]
        units += _STATED_UNIT.findall(";".join(texts))
        if table.is_plain and target in table.columns and re.fullmatch(_UNIT_WORD, as_text(row[0])):
            units.append(as_text(row[table[target].positions[0]]))  # A row with each column's own.
        rest = [text for cell in texts if (text := _STATED_UNIT.sub("", cell).strip())]
        if len(rest) == 1 and rest[0] not in table.columns and not _NO_TITLE.match(rest[0]):
            title = title or rest[0]
    return title, next(filter(None, units), "")[:40].strip() or None
