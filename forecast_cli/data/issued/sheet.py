"""The rows of one or many files under their headings, with dates and numbers read on demand."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.files import sha256
from forecast_cli.core.options import as_list
from forecast_cli.core.text import _, listed
from forecast_cli.data.issued_spec import IssuedSpec
from forecast_cli.data.read import numbers
from forecast_cli.data.read.cells import Grid, as_text, letter, map_distinct, nearest_names, shown
from forecast_cli.data.read.dates import not_a_date, read_dates
from forecast_cli.data.read.formats import content_of, matching_files, read_grids
from forecast_cli.data.read.spellings import is_date, read_cell
from forecast_cli.data.read.table import kind_of_cells
from forecast_cli.data.spacing import EARLIEST, LATEST

DATE_IN_NAME = re.compile(r"(?<!\d)(20\d\d)(?:[-_./年](\d\d?)[-_./月](\d\d?)(?!\d)|(\d\d)(\d\d))")
_TIME = re.compile(r"[ T]\d\d?:[\d:.]+(?: ?[AP]M)?$")
_TOP_ROWS = 30


@dataclass(frozen=True)
class Source:
    """A file, or one sheet of a workbook."""

    where: str
    date: np.datetime64
    """The one in its sheet's name, its file's name or its title; else NaT."""


@dataclass(frozen=True, eq=False)
class Sheet:
    key: str
    """The config's key for these files."""
    spec: IssuedSpec
    cells: pd.DataFrame
    """Indexed by the place in `sources`, and the row number there."""
    sources: list[Source]
    hashes: dict[str, str]

    @classmethod
    def read(cls, key: str, spec: IssuedSpec) -> Self:
        frames, sources, hashes = [], [], {}
        paths = [file for path in as_list(spec.path) for file in matching_files(path) or [path]]
        for path in dict.fromkeys(paths):
            content = content_of(path)
            hashes[f"{path.parent.name}/{path.name}" if path.name in hashes else path.name] = sha256(content)
            for grid in next(read_grids([(Path(path), content)], spec)):
                frame, titles = _under_headings(grid)
                if len(frame):
                    frames.append(frame)
                    sources.append(Source(grid.where, _date_among([grid.sheet, grid.file, *titles])))
        if not frames:
            raise InputError(_("{key}: {file} has no rows under its headings.", key=key, file=paths[0].name))
        cells = pd.concat(frames, keys=range(len(frames)))
        return cls(key, spec, cells.fillna("") if frames[1:] else cells, sources, hashes)

    @property
    def where(self) -> str:
        return listed((source.where for source in self.sources), 2)

    @property
    def source_of(self) -> np.ndarray:
        return self.cells.index.get_level_values(0).to_numpy()

    def place(self, at: int) -> str:
        source, row = self.cells.index[at]
        return _("{where}, row {row}", where=self.sources[source].where, row=row)

    def refuse(self, is_wrong: np.ndarray, cause: Callable[[int], str]) -> None:
        """Raise for the first wrong row, if there is one."""
        if is_wrong.any():
            at = int(is_wrong.argmax())
            raise InputError(_("{place}: {cause}", place=self.place(at), cause=cause(at)))

    def keep(self, is_kept: np.ndarray) -> Self:
        return self if is_kept.all() else replace(self, cells=self.cells[is_kept])

    def column(self, name: str) -> np.ndarray:
        if name not in self.cells:
            raise InputError(
                _(
                    "{key}: {where} has no column {name!r}. Nearest: {near}.",
                    key=self.key,
                    where=self.where,
                    name=name,
                    near=nearest_names(name, self.cells),
                )
            )
        return self.cells[name].to_numpy()

    def holds(self, name: str) -> str:
        """Return `numbers`, `labels`, `dates` or `nothing`."""
        return kind_of_cells(self.column(name))

    def texts(self, name: str) -> np.ndarray:
        return map_distinct(self.column(name), as_text, object)

    def dates(self, name: str, may_be_empty: bool = False, needs_hours: bool = True) -> np.ndarray:
        cells = self.column(name)
        if not (needs_hours or self.spec.date_format or self.spec.timezone):
            # A million times of day would each be read on their own, and a thousand days are read at once.
            cells = np.array(
                [_TIME.sub("", cell) if isinstance(cell, str) and ":" in cell else cell for cell in cells],
                object,
            )
        dates = read_dates(cells, self.place, self.spec).astype("datetime64[s]")
        wrong = np.flatnonzero(np.isnat(dates) | (dates < EARLIEST) | (dates >= LATEST))
        if may_be_empty:
            wrong = wrong[~map_distinct(cells[wrong], numbers.is_missing)]
        if len(wrong):
            place = _("{place}, column {heading}", place=self.place(wrong[0]), heading=name)
            raise not_a_date(place, cells[wrong[0]])
        return dates

    def numbers(self, name: str) -> np.ndarray:
        """Return the column's values, with NaN where one is missing."""
        cells = self.column(name)
        mark = self.spec.decimal or numbers.proven_mark(pd.unique(cells), ";") or "."
        values = map_distinct(
            cells, lambda cell: 0 if numbers.is_closed(cell) else numbers.number(cell, mark), float
        )
        self.refuse(
            np.isinf(values),
            lambda at: _(
                "{cell} under {heading} is not a number. Correct it, or leave the cell empty.",
                cell=shown(cells[at]),
                heading=name,
            ),
        )
        return values


def _under_headings(grid: Grid) -> tuple[pd.DataFrame, list[str]]:
    """Return the table by its row numbers, less the totals and notes below it, and the titles above it."""
    cells = grid.cells
    is_filled = cells != ""
    widths = is_filled.sum(axis=1)
    if widths.max(initial=0) < 2:
        return pd.DataFrame(), []
    wide = np.flatnonzero(widths >= max(0.6 * np.quantile(widths[:_TOP_ROWS], 0.75), 2))[:_TOP_ROWS]
    # Above the headings, a table of settings or a row of groups may be as wide. The dates begin just under them.
    has_dates = [any(map(is_date, cells[row])) for row in wide]
    header = int(wide[max(int(np.argmax(has_dates)) - 1, 0)])
    rows = np.flatnonzero(widths[header + 1 :]) + header + 1
    while len(rows) and (widths[rows[-1]] == 1 or _is_total(cells[rows[-1]][is_filled[rows[-1]]][0])):
        rows = rows[:-1]
    names = pd.Series([as_text(cell) or f"column {letter(at)}" for at, cell in enumerate(cells[header])])
    names = names.mask(
        names.duplicated(), names + " (" + (names.groupby(names).cumcount() + 1).map(str) + ")"
    )
    frame = pd.DataFrame(cells[rows], rows + 1, names.to_numpy(object), dtype=object)
    return frame.loc[:, is_filled[header:].any(axis=0)], list(
        map(as_text, cells[:header][is_filled[:header]])
    )


def _is_total(cell: object) -> bool:
    return bool(re.match(r"(?i)(grand )?total|sum\b|[合总總] *[计計]", str(cell)))


def _date_among(texts: list[str]) -> np.datetime64:
    for found in filter(None, map(DATE_IN_NAME.search, texts)):
        if date := read_cell("-".join(filter(None, found.groups()))):
            return np.datetime64(date, "s")
    return np.datetime64("NaT", "s")
