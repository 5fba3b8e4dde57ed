"""Cells: trimmed text, or a float where a workbook or JSON file holds a number."""

import datetime
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CellError

from forecast_cli.core.errors import InputError, nearest, refusal
from forecast_cli.core.text import _, listed
from forecast_cli.data import limits

Cell = str | float
Place = Callable[[int], str]
"""Says where the cell at some position of a column is in its file, for an error."""
UNSAVED = "=…"
"""Stands for a formula whose value was never worked out."""


@dataclass(frozen=True)
class Grid:
    """The cells of a sheet or a text file, before anything is known of their layout."""

    where: str
    """The file, and its sheet if it has several."""
    cells: np.ndarray
    file: str = ""
    sheet: str = ""
    """The names of the file and of the sheet, either of which may hold a part of the dates."""
    separator: str | None = None
    """The character between the cells of a text file."""
    indents: Callable[[], dict[str, int]] = dict
    """Finds how far each label is indented."""

    @cached_property
    def corner(self) -> str:
        """Return the folded text of its first rows and columns, a line for each cell, which shows its language."""
        return "\n".join(map(folded, self.cells[:20, :20].flat))


def map_distinct(cells: np.ndarray, function: Callable[[Any], Any], dtype: Any = bool) -> np.ndarray:
    """Return an array of `function` applied to every cell, calling it only once for each distinct value."""
    codes, distinct = pd.factorize(cells.ravel())
    return np.array([*map(function, distinct)], dtype)[codes.reshape(cells.shape)]


def group_ids(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """Return a number for each row's combination of values in these columns, from 0 in order of appearance."""
    ids = pd.factorize(first, use_na_sentinel=False)[0]
    for column in others:
        if ids.max(initial=0) + 1 == len(ids):
            break  # Each row has its own already.
        codes, distinct = pd.factorize(column)
        ids = pd.factorize(ids * len(distinct) + codes)[0]
    return ids


def repeats(*columns: np.ndarray) -> bool:
    """Return whether two rows have the same values in all these columns."""
    return pd.Index(group_ids(*columns)).has_duplicates


def trim_cell(text: str) -> str:
    """Return the text without surrounding spaces, invisible marks, or the ="0123" that keeps Excel off it."""
    text = text.strip().strip("\ufeff\u200b\u200e\u200f").replace("\xa0", " ")
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def _as_cell(value: Any) -> Cell:
    """Return a typed value as a cell: a float for a number, "" for a blank, and text for all else."""
    if isinstance(value, str):
        return trim_cell(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        return float(value) if value == value else ""
    if isinstance(value, datetime.timedelta):  # A time of day that may pass 24:00.
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, CellError):
        return value.value
    return "" if value is None else str(value)


def typed_cells(where: str, rows: Sequence[Sequence[Any]]) -> np.ndarray:
    """Return rows of typed values, as a workbook or JSON holds them, as a rectangle of cells."""
    width = max(map(len, rows), default=0)
    limits.enforce_shape(where, len(rows), width)
    cells = np.full((len(rows), width), "", dtype=object)
    for number, row in enumerate(rows):
        cells[number, : len(row)] = list(map(_as_cell, row))
    return cells


def as_text(cell: Cell) -> str:
    """Return the cell as text, a whole number without its point."""
    return cell if isinstance(cell, str) else repr(float(cell)).removesuffix(".0")


def folded(cell: Cell) -> str:
    """Return the cell's text as it is matched: half-width, in lower case and trimmed."""
    return unicodedata.normalize("NFKC", as_text(cell)).lower().replace("i\u0307", "i").strip()


def without_point(cell: Cell) -> str:
    """Return the folded text with 2020.0 as 2020, since pandas writes whole numbers so beside a blank."""
    text = folded(cell)
    return whole if (whole := text.removesuffix(".0")).isdigit() else text


@lru_cache
def sample_positions(count: int, most: int = 300) -> np.ndarray:
    """Return the first `most` of `count` positions and as many spread over them all, sorted."""
    taken = min(count, most)
    return np.union1d(np.arange(taken), np.linspace(0, count - 1, taken).astype(int))


def last_marked(marked: np.ndarray) -> np.ndarray:
    """Return, for each row, the last row so far that is marked in its column; 0 before the first."""
    return np.maximum.accumulate((marked.T * np.arange(len(marked))).T)


def letter(position: int) -> str:
    """Return a column's name in a spreadsheet: A for position 0, AA for 26."""
    return (letter(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)


def position_of(letters: str) -> int:
    """Return the position, from 0, of the spreadsheet column with these letters."""
    return sum((ord(c) - ord("A") + 1) * 26**power for power, c in enumerate(letters.upper()[::-1])) - 1


def line_name(position: int, is_column: bool = False) -> str:
    """Return what a message calls a row or column of a sheet, such as "row 3" or "column C"."""
    return _("column {column}", column=letter(position)) if is_column else _("row {row}", row=position + 1)


def within(where: str, position: str) -> str:
    """Return a position after the name of its file, as in "visits.csv, row 3"."""
    return _("{where}, {position}", where=where, position=position)


def shown(cell: Cell, most: int = 60) -> str:
    """Return the cell in quotes for a message, cut to at most so many characters."""
    text = as_text(cell)
    return repr(text if len(text) <= most else text[: most - 3] + "...")


def nearest_names(name: str, names: Iterable[str]) -> str:
    """Return a phrase that lists those of `names` that the user most likely meant by `name`."""
    return listed(shown(near, 100) for near in nearest(name, names, 5)) or _("none")


def no_column(where: str, name: str, key: str, names: Iterable[str]) -> InputError:
    """Return the error for a column that the config's `key` names, and that is none of a table's `names`."""
    return refusal(
        "no_such_column",
        "{key}: {where} has no column {name!r}. Nearest: {near}.",
        key=key,
        where=where,
        name=name,
        near=nearest_names(name, names),
    )


def unsaved_formula(place: str) -> InputError:
    """Return the error for a cell whose formula has no saved value."""
    return refusal(
        "unsaved_formula",
        "{place}: the formulas have no saved values. Open the file in Excel, and save it.",
        place=place,
    )
