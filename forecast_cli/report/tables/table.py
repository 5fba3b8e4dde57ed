"""A table with its words, as the terminal and the page both take it."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Table:
    """Its cells go through `formats.cells`. Readers of the page can sort it."""

    frame: pd.DataFrame
    caption: str = ""
    notes: Sequence[str] = ()
