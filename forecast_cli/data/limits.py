"""Limits on input, far above real use. They turn a wrong or hostile file into a quick error."""

import numpy as np

from forecast_cli.core.errors import refusal
from forecast_cli.core.text import N_, _

FILE_BYTES = 200_000_000
UNPACKED_BYTES = 400_000_000
"""Of a workbook, which is a zip archive."""
CELLS = 20_000_000
"""Rows times columns, of a file and of the table that is made from it."""
COLUMNS = 20_000
PERIODS = 600_000
"""From the first date of a series to its last: over five years of 5-minute rows."""
FILES = 5_000
"""Matched by one pattern."""


def enforce(where: object, count: int | np.integer, limit: int, amount: str, advice: str) -> None:
    """Raise an error if `count` is over the limit. `amount` words it with its unit, as "{count:,} columns" does."""
    if count > limit:
        raise refusal(
            "over_limit",
            "{where}: {amount} is over the limit of {limit:,}. {advice}",
            where=where,
            amount=_(amount, count=count),
            limit=limit,
            advice=_(advice),
        )


def enforce_shape(where: str, rows: int | np.integer, columns: int = 1) -> None:
    """Raise an error if a table of this shape has too many columns or cells."""
    advice = N_("Keep only the rows and columns that you need, and delete stray cells far from the table.")
    enforce(where, columns, COLUMNS, N_("{count:,} columns"), advice)
    enforce(where, rows * columns, CELLS, N_("{count:,} cells"), advice)
