"""The title and the unit that a sheet states above its table, or in a heading."""

import re

from forecast_cli.data.read.cells import as_text
from forecast_cli.data.read.spellings import is_date
from forecast_cli.data.read.table import Table

_UNIT_WORD = r"(?:[单單単][位]|단위|\b(?i:units?|einheit|unidad|unité))"
_STATED_UNIT = re.compile(rf"[(（]?{_UNIT_WORD} ?[:：] ?([^)）,，;；]{{1,40}})[)）]?")
_UNIT_IN_HEADING = re.compile(
    r"(?i).[(（\[]([^()（）]{0,20}(?:[人次辆间夜%]|000s?'?|thousands?|millions?|persons|people|visit\w+|trips))[)）\]]$"
)


def title_and_unit(table: Table, target: str) -> tuple[str | None, str | None]:
    """Return the sheet's title, and the unit of the target's numbers; None for either that it does not state."""
    column = table.columns.get(target) or table.columns[table.measures[0]]
    is_turned = table.sources[0].is_turned
    first_row = (
        min(own.position for own in table.columns.values() if own.holds == "numbers")
        if is_turned
        else table.lines[0]
    )
    title, units = None, _UNIT_IN_HEADING.findall(target)
    for row in table.grid.cells[:first_row]:
        texts = [as_text(cell) for cell in row if cell != ""]
        units += _STATED_UNIT.findall(";".join(texts))
        if (
            texts[1:] and re.fullmatch(_UNIT_WORD, texts[0]) and not is_turned
        ):  # A row with each column's own.
            units.append(as_text(row[column.position]))
        rest = list(filter(None, (_STATED_UNIT.sub("", text).strip() for text in texts)))
        # `Source: ...` describes the table, and a lone heading is no title.
        if len(rest) == 1 and not (
            re.match(r".{1,12}[:：]|\d+$", rest[0]) or rest[0] in table.columns or is_date(rest[0])
        ):
            title = title or rest[0]
    return title, next((unit.strip()[:40] for unit in units if unit.strip()), None)
