"""A scenario's `change`: by how much the user expects a day to differ."""

import re
from pathlib import Path

from forecast_cli.core.text import _
from forecast_cli.data.read.cells import folded

_SIGNS = {"": 1, "+": 1, "增加": 1, "增长": 1, "-": -1, "−": -1, "–": -1, "减少": -1, "下降": -1}
_CHANGE = re.compile(rf"({'|'.join(map(re.escape, _SIGNS))})\s*(\d*\.?\d+)\s*(%?)")


def read_change(text: str, path: Path, row: int) -> float:
    """As a fraction. The file and row are for a number that Excel shows as a percentage."""
    found = _CHANGE.fullmatch(folded(text))
    if not found:
        raise ValueError(_("change is {text!r}; write it as +30% or -20%.", text=text))
    sign, digits, percent = found.groups()
    change = _SIGNS[sign] * float(digits) / (100 if percent else 1)
    if not percent and not -1 <= change < 1 and not _shown_as_percent(change, path, row):
        raise ValueError(
            _(
                "change is {text!r}, which could be a percentage, a factor or a number of people. "
                "Write it as +30% or -20%.",
                text=text,
            )
        )
    if change < -1:
        raise ValueError(
            _("change is {change:.0%}, but a flow cannot fall by more than 100%.", change=change)
        )
    return change


def _shown_as_percent(number: float, path: Path, row: int) -> bool:
    """Excel stores a typed +150% as 1.5, and only the cell's format tells it from a typed 1.5."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return False
    from openpyxl import load_workbook

    sheets = load_workbook(path, data_only=True).worksheets
    return any(cell.value == number and "%" in cell.number_format for sheet in sheets for cell in sheet[row])
