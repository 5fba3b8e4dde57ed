"""A table with its words, as the terminal, the page and the files all take it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Table:
    """Its cells go through `formats.cells`. Readers of the page can sort it."""

    frame: pd.DataFrame
    caption: str = ""
    notes: Sequence[str] = ()
    exact: pd.DataFrame | None = None
    """The numbers behind a frame that is already formatted. A CSV file holds these, with its marks as columns."""
    bold: Collection[tuple[int, int]] = ()
    """Rows and columns, by position."""
    grouped: bool = False
    """Whether its first column names blocks of rows."""


def filled(columns: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Without the columns that are empty throughout."""
    return pd.DataFrame({name: list(texts) for name, texts in columns.items() if any(texts)})
