"""A table with its words, as every writer takes it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.text import _

Columns = dict[str, Sequence[str]]


@dataclass(frozen=True)
class Table:
    """Its cells go through `formats.cells`. Those that are a `Cell` reach a workbook as numbers and dates."""

    frame: pd.DataFrame
    caption: str = ""
    notes: Sequence[str] = ()
    exact: pd.DataFrame | None = None
    """The numbers behind a frame that is already formatted. A CSV file holds these, with its marks as columns."""
    bold: Collection[tuple[int, int]] = ()
    """Rows and columns, by position."""
    grouped: bool = False
    """Whether its first column names blocks of rows."""
    brief: int = 0
    """How many of its rows the terminal shows."""
    priority: Sequence[float] | None = None
    """If it is cut, the rows that are highest in this stay. By default the first do."""
    file: str = ""
    """The run folder's file that has every row."""
    rows: int = 0
    """How many rows that is, if the frame lacks some."""
    sheet: str = ""
    """The name of its own sheet in a workbook. Others share their section's."""
    is_rearranged: bool = False
    """It only lays out another table's figures for a spreadsheet, so no other writer shows it."""

    def cut(self, most: int) -> Self:
        """At most that many rows, with a note on where the rest are."""
        rows = max(self.rows, len(self.frame))
        if rows <= most and not self.rows > len(self.frame):
            return self
        order = np.arange(len(self.frame)) if self.priority is None else np.argsort(-np.array(self.priority))
        frame = self.frame.iloc[np.sort(order[:most])]
        fields = {"shown": len(frame), "count": rows, "file": self.file}
        if self.priority is None:
            note = _("The first {shown} of {count:,} rows. {file} has them all.", **fields)
        else:
            note = _("The highest {shown} of {count:,} rows. {file} has them all.", **fields)
        return replace(self, frame=frame, notes=[note, *self.notes] if self.file else self.notes, rows=0)


def filled(columns: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Without the columns that are empty throughout. A column of objects keeps each `Cell` whole."""
    return pd.DataFrame({name: list(texts) for name, texts in columns.items() if any(texts)}, dtype=object)
