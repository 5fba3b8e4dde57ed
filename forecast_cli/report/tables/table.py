"""A table with its words, as every writer takes it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from rich.cells import cell_len

from forecast_cli.core.text import N_, _
from forecast_cli.report.counts import Cell, count
from forecast_cli.report.labels import from_to
from forecast_cli.report.tables.formats import numbers, one_line, yes_or_no

Columns = dict[str, Iterable[str]]


@dataclass
class Table:
    """Those of its cells that are a `Cell` reach a workbook as numbers and dates."""

    frame: pd.DataFrame
    caption: str = ""
    notes: Sequence[str] = ()
    """An empty one does not apply, and is left out."""
    exact: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The numbers behind the frame, for a CSV file, with its marks as columns."""
    bold: Collection[tuple[int, int]] = ()
    """Rows and columns, by position."""
    grouped: bool = False
    """Whether its first column names blocks of rows."""
    brief: int = 0
    """How many of its rows the terminal shows."""
    priority: np.ndarray | None = None
    """If it is cut, the rows that are highest in this stay. By default the first do."""
    file: str = ""
    """The run folder's file that has every row."""
    rows: int = 0
    """How many rows that is, if the frame lacks some."""
    sheet: str = ""
    """The name of its own sheet in a workbook. Others share their section's."""

    def __post_init__(self) -> None:
        self.notes = list(filter(None, self.notes))

    @cached_property
    def shown(self) -> pd.DataFrame:
        """Return every cell and heading as one line of text. Format a column yourself to choose how it looks."""
        texts = [_texts(column) for _name, column in self.frame.items()]
        return pd.DataFrame(texts, self.frame.columns.map(one_line), dtype=object).T

    @cached_property
    def numeric(self) -> list[bool]:
        """Return which columns hold numbers, and so are aligned right and sorted by value."""
        to = re.escape(from_to("", ""))
        pattern = re.compile(rf"[<>+-]?\d[\d,.]*(e[+-]\d+)?%?\**(( [±(]|（|{to}-?\d).*)?|-?")
        return [all(map(pattern.fullmatch, column)) for column in self.shown.to_numpy().T]

    def widths(self, wraps_headings: bool = False) -> list[int]:
        """Return each column's width in Latin letters. A heading that wraps is as wide as its longest word."""
        return [
            max(map(cell_len, [*name.split(maxsplit=-1 if wraps_headings else 0), *column]), default=0)
            for name, column in self.shown.items()
        ]

    def cut(self, most: int) -> Self:
        """Return at most that many rows, with a note on where the rest are."""
        frame, words = self.frame.head(most), N_("The first {shown} of {count:,} rows. {file} has them all.")
        if self.priority is not None:
            frame = self.frame.iloc[np.sort(np.argsort(-self.priority)[:most])]
            words = N_("The highest {shown} of {count:,} rows. {file} has them all.")
        rows = max(self.rows, len(self.frame))
        note = (
            _(words, shown=len(frame), count=rows, file=self.file) if self.file and rows > len(frame) else ""
        )
        return replace(self, frame=frame, notes=[note, *self.notes])


def _texts(column: pd.Series) -> list[str]:
    """Return a column as cells, by its type."""
    if (kind := column.dtype.kind) == "f":
        return numbers(column)
    if kind in "bi":
        return list(map(yes_or_no if kind == "b" else count, column))
    return [cell if isinstance(cell, Cell) else "" if pd.isna(cell) else one_line(cell) for cell in column]


def filled(columns: Mapping[str, Iterable[str]]) -> pd.DataFrame:
    """Return a frame of the columns that are not empty throughout. A column of objects keeps each `Cell` whole."""
    kept = {name: cells for name, texts in columns.items() if any(cells := list(texts))}
    return pd.DataFrame(kept, dtype=object)
