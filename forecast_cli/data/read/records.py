"""Plain tables that are not series, such as a calendar of events."""

from pathlib import Path

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _, listed
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.read.cells import as_text, letter, map_distinct
from forecast_cli.data.read.dates import required_dates
from forecast_cli.data.read.formats import read_grids
from forecast_cli.data.read.layout.headers import distinct_names, joined_names


def read_records(path: Path, encoding: str | None = None) -> pd.DataFrame:
    """Cells as text under the header, indexed by the file's row numbers. Titles and empty rows are skipped."""
    grids = {
        g.sheet: g
        for g in next(read_grids([(Path(path), None)], FileOptions(encoding=encoding)))
        if g.cells.size
    }
    tables = {name: grid for name, grid in grids.items() if grid.cells.shape[1] > 1} or grids
    if not tables:
        raise InputError(_("{file} is empty.", file=Path(path).name))
    if len(tables) > 1:
        raise InputError(
            _("{file} has several sheets ({names}); keep one.", file=Path(path).name, names=listed(tables))
        )
    cells = map_distinct(next(iter(tables.values())).cells, as_text, object)
    widths = (cells != "").sum(axis=1)
    header = int(np.argmax(widths >= 0.75 * widths.max()))
    rows = [row for row in np.flatnonzero(widths) if row > header]
    used = (cells[header:] != "").any(axis=0)
    names = [
        name or f"column {letter(at)}" for at, name in enumerate(joined_names(cells[header : header + 1]))
    ]
    names = distinct_names(names, range(len(names)))
    return pd.DataFrame(cells[rows], np.array(rows, int) + 1, names, dtype=object).loc[:, used]


def parse_dates(cells: pd.Series, where: str) -> pd.DatetimeIndex:
    """Every cell must hold a date. The index of `cells` gives the rows that errors name."""

    def place(at: int) -> str:
        return _("{where}, row {row}", where=where, row=cells.index[at])

    return pd.DatetimeIndex(required_dates(cells.to_numpy(object), place, FileOptions())).as_unit("us")
