"""Limits on input, far above real use. They turn a wrong or hostile file into a quick error."""

from forecast_cli.core.errors import InputError

FILE_BYTES = 200_000_000
UNPACKED_BYTES = 400_000_000
"""Of a workbook, which is a zip archive."""
CELLS = 20_000_000
"""Rows times columns, of a file and of the table that is made from it."""
COLUMNS = 20_000
PERIODS = 200_000
"""From the first date of a series to its last."""
FILES = 5_000
"""Matched by one pattern."""


def enforce(where: str, count: int, limit: int, what: str, advice: str) -> None:
    if count > limit:
        raise InputError(f"{where}: {count:,} {what} is over the limit of {limit:,}. {advice}")


def enforce_shape(where: str, rows: int, columns: int) -> None:
    advice = "Keep only the rows and columns that you need, and delete stray cells far from the table."
    enforce(where, columns, COLUMNS, "columns", advice)
    enforce(where, rows * columns, CELLS, "cells", advice)
