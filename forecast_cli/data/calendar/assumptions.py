"""What a user assumes: a scenario's `change` or `value`."""

import re
from pathlib import Path
from typing import Any

from forecast_cli.core.text import _
from forecast_cli.data.read.amounts import read_amount
from forecast_cli.data.read.cells import folded

_SIGN = r"(\+|增加|增长)|([-−–]|减少|下降)"
_CHANGE = re.compile(rf"(?:{_SIGN})?\s*(\d*\.?\d+)\s*(%?)")


def read_assumption(cells: Any, path: Path, row: int) -> tuple[float | None, float | None]:
    """Return the change and the value in a scenario row's cells, either or both of which may be None."""
    if not cells.value:
        return _read_change(cells.change, path, row) if cells.change else None, None
    if cells.change or cells.repeats:
        raise ValueError(_("a row with a `value` cannot have a `change`, and cannot repeat."))
    if re.match(_SIGN, cells.value):
        raise ValueError(
            _("value is {text!r}. Write the whole figure that you expect, with no sign.", text=cells.value)
        )
    return None, read_amount(cells.value)


def _read_change(text: str, path: Path, row: int) -> float:
    """Return a change such as +30% as a fraction. The file and row are for one that Excel shows as a percentage."""
    found = _CHANGE.fullmatch(folded(text))
    if not found:
        raise ValueError(_("change is {text!r}; write it as +30% or -20%.", text=text))
    rise, fall, digits, percent = found.groups()
    change = float(digits) * (-1 if fall else 1) / (100 if percent else 1)
    # A sign tells a fraction from a factor: 0.9 may be 90% more, or 10% less.
    if not (percent or ((rise or fall) and -1 <= change < 1)) and not _shown_as_percent(change, path, row):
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


def _shown_as_percent(share: float, path: Path, row: int) -> bool:
    """Return whether a workbook's cell has the format of a percentage, which alone tells +150% from a typed 1.5."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return False
    from openpyxl import load_workbook

    sheets = load_workbook(path, data_only=True).worksheets
    return any(cell.value == share and "%" in cell.number_format for sheet in sheets for cell in sheet[row])
