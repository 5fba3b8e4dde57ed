"""A table with its words, as every writer takes it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.text import N_, _

Columns = dict[str, list[str]]


@dataclass
class Table:
    """Its cells go through `formats.cells`. Those that are a `Cell` reach a workbook as numbers and dates."""

    frame: pd.DataFrame
    caption: str = ""
    notes: Sequence[str] = ()
    """An empty one does not apply, and is left out."""
    exact: pd.DataFrame | None = None
    """The numbers behind a frame that is already formatted. A CSV file holds these, with its marks as columns."""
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
    is_rearranged: bool = False
    """It only lays out another table's figures for a spreadsheet, so no other writer shows it."""

    def __post_init__(self) -> None:
        self.notes = list(filter(None, self.notes))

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


def filled(columns: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Without the columns that are empty throughout. A column of objects keeps each `Cell` whole."""
    return pd.DataFrame({name: texts for name, texts in columns.items() if any(texts)}, dtype=object)
