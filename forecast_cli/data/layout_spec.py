"""The `layout` key, which points at the numbers of a sheet."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from forecast_cli.core.options import Options
from forecast_cli.core.text import _

NAMES = ("sheet", "file")
"""The headings that have no address."""
_ADDRESS = r"[A-Z]{0,3}(?:[1-9][0-9]{0,7})?"
Role = Annotated[str, Field(min_length=1)]


def _valid_range(cells: str) -> str:
    """Return the range in capitals, without $ or spaces, if it is one."""
    exact = re.sub("[$ ]", "", cells.upper())
    if not re.fullmatch(f"{_ADDRESS}:{_ADDRESS}", exact):
        raise ValueError(_('{cells!r} is not a range; write it like "C2:G25"', cells=cells))
    return exact


def _valid_addresses(headings: dict[str, Role | list[Role]]) -> dict[str, Role | list[Role]]:
    """Return the headings, if each key is an address."""
    for key in headings.keys() - NAMES:
        if not (key and re.fullmatch(_ADDRESS, key.upper())):
            raise ValueError(_("{key!r} is no column letter, row number or cell, nor sheet or file", key=key))
    return headings


class LayoutSpec(Options):
    """One block of numbers, and what its headings hold."""

    cells: Annotated[str, AfterValidator(_valid_range)]
    """As in C2:G25. To follow a file as it grows, leave out the last row (C2:G), column (C2:25) or both (C2:)."""
    headings: Annotated[
        dict[str, Role | Annotated[list[Role], Field(min_length=1)]],
        Field(min_length=1),
        AfterValidator(_valid_addresses),
    ]
    """By column letter, row number, cell, `sheet` or `file`: a part of the date, or else the name of a label."""
