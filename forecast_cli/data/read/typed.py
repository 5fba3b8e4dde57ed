"""From the values of a workbook or a JSON file, which have types of their own, to cells."""

import datetime
from typing import Any

import numpy as np
from python_calamine import CellError

from forecast_cli.data import limits
from forecast_cli.data.read.cells import Cell, trim_cell


def _cell(value: Any) -> Cell:
    if isinstance(value, float):
        return value if value == value else ""
    if isinstance(value, str):
        return trim_cell(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return float(value)
    if isinstance(value, datetime.date | datetime.time):
        return str(value)
    if isinstance(value, datetime.timedelta):  # A time of day that may pass 24:00.
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, CellError):
        return value.value
    return "" if value is None else str(value)


def typed_cells(where: str, rows: list[list[Any]]) -> np.ndarray:
    width = max(map(len, rows), default=0)
    limits.enforce_shape(where, len(rows), width)
    cells = np.full((len(rows), width), "", dtype=object)
    for number, row in enumerate(rows):
        cells[number, : len(row)] = [_cell(value) for value in row]
    return cells
