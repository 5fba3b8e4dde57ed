"""Cells: trimmed text, or a float where a workbook or JSON file holds a number."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, nearest
from forecast_cli.core.text import _, listed

Cell = str | float
UNSAVED = "=…"
"""Stands for a formula whose value was never worked out."""


@dataclass(frozen=True)
class Grid:
    """A sheet or a text file, before anything is known of its layout."""

    where: str
    """The file, and its sheet if it has several."""
    cells: np.ndarray
    separator: str | None = None
    """Of a text file."""
    names: tuple[str, ...] = ()
    """Of the sheet and of the file, which may hold the year of its dates."""
    indents: Callable[[], dict[str, int]] = dict
    """Finds how far each label is indented."""


def each(cells: np.ndarray, function: Callable[[Any], Any], dtype: Any = bool) -> np.ndarray:
    """`function` of every cell, called once for each distinct one."""
    codes, distinct = pd.factorize(cells.ravel())
    return np.array([function(cell) for cell in distinct], dtype=dtype)[codes].reshape(cells.shape)


def trim_cell(text: str) -> str:
    text = text.strip().strip("\ufeff\u200b\u200e\u200f").replace("\xa0", " ")
    # Exports wrap values as ="0123" to keep Excel from converting them.
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else repr(float(cell)).removesuffix(".0")


def folded(cell: Cell) -> str:
    """For matching: half-width and in lower case."""
    return unicodedata.normalize("NFKC", as_text(cell)).lower().replace("i\u0307", "i").strip()


def without_point(cell: Cell) -> str:
    """Folded, and with 2020.0 as 2020: pandas writes whole numbers so in a column that has a blank."""
    text = folded(cell)
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def sample_positions(count: int, most: int = 300) -> np.ndarray:
    """The first rows and others from all over the table: enough to tell what a column holds."""
    return np.union1d(np.arange(min(count, most)), np.linspace(0, count - 1, min(count, most)).astype(int))


def letter(position: int) -> str:
    """A column as a spreadsheet names it: 0 is A, 26 is AA."""
    return (letter(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)


def position_of(letters: str) -> int:
    return sum((ord(c) - ord("A") + 1) * 26**power for power, c in enumerate(letters.upper()[::-1])) - 1


def shown(cell: Cell, most: int = 60) -> str:
    text = as_text(cell)
    return repr(text if len(text) <= most else text[: most - 3] + "...")


def nearest_names(name: str, names: Iterable[str]) -> str:
    return listed(shown(near, 100) for near in nearest(name, names, 5)) or _("none")


def unsaved_formula(place: str) -> InputError:
    return InputError(
        _("{place}: the formulas have no saved values. Open the file in Excel, and save it.", place=place)
    )
