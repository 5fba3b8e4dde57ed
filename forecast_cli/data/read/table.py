"""A table that has been found in a file: records under named columns, each of which knows its place there."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse, islice
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.text import _
from forecast_cli.data.arrays import has_fraction
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.findings import Finding
from forecast_cli.data.read import numbers
from forecast_cli.data.read.cells import (
    UNSAVED,
    Cell,
    Grid,
    as_text,
    folded,
    group_ids,
    letter,
    line_name,
    map_distinct,
    nearest_names,
    no_column,
    sample_positions,
    shown,
    unsaved_formula,
    within,
)
from forecast_cli.data.read.spellings import is_worded_date

ALL = slice(None)
Keys = TypeVar("Keys", bound=FileOptions, covariant=True)
"""The kind of config section that a table was read with."""
_ROW_COUNTER = re.compile(r"unnamed: ?\d+|序号|编号|#|no\.|id")
_MAYBE_ROW_COUNTER = re.compile(r"column a|no|index|row")


def kind_of_cells(cells: np.ndarray) -> str:
    """Return what most of a column's cells are: `numbers`, `dates`, `labels`, or `nothing` if it is empty."""
    if numbers.plain_counts(cells[sample_positions(len(cells), 40)]) is not None:
        return "numbers"
    cells = cells[cells != ""]
    for some in (cells[sample_positions(len(cells), 40)], cells):
        filled = list(filterfalse(numbers.is_missing, some))
        if sample := list(islice(filterfalse(numbers.is_closed, filled), 80)):
            if 2 * sum(map(numbers.is_number, sample)) >= len(sample):
                return "numbers"
            return "dates" if 2 * sum(map(is_worded_date, sample)) > len(sample) else "labels"
    return "labels" if filled else "nothing"


@dataclass(frozen=True, eq=False)
class Column:
    """The cells under one heading, one for each record."""

    cells: np.ndarray
    positions: np.ndarray
    """Each cell's column in the file, from 0; or its row, where the dates run across."""

    @cached_property
    def holds(self) -> str:
        """Return what most of its cells are: `numbers`, `dates`, `labels` or `nothing`."""
        return kind_of_cells(self.cells)

    @cached_property
    def texts(self) -> np.ndarray:
        """Return its cells as text."""
        return map_distinct(self.cells, as_text, object)


class Source(NamedTuple):
    """A sheet or file that gave a table some of its records."""

    grid: Grid
    is_turned: bool = False
    """Whether its dates run across, so that a record lies in a column."""
    is_lettered: bool = False
    """Whether a column goes by its letter, since the dates run across or a row holds several records."""


@dataclass(frozen=True, eq=False)
class Table(Generic[Keys]):
    """Records, each with a date and a cell in every column. They are numbered from 0.

    A method that takes `records` takes their numbers or a mask of them.
    """

    where: str
    options: Keys
    date_column: str
    dates: np.ndarray
    """NaT in a plain list, such as one of reservations, whose dates are all among the columns."""
    columns: dict[str, Column]
    lines: np.ndarray
    """Each record's row in its file, from 0; or its column, where the dates run across."""
    sources: Sequence[Source]
    source_of: np.ndarray
    """Each record's place in `sources`."""
    findings: tuple[Finding, ...] = ()
    """Its layout, and all that was in the file and is not in the table."""
    _parsed: dict[str, np.ndarray] = field(default_factory=dict, init=False, repr=False)
    _doubts: dict[str, Cell] = field(default_factory=dict, init=False, repr=False)
    """By column, a cell whose decimal mark nothing in the file proves."""

    @cached_property
    def records(self) -> np.ndarray:
        """Return the numbers of all its records."""
        return np.arange(len(self))

    def __len__(self) -> int:
        """Return the number of its records."""
        return len(self.dates)

    def __getitem__(self, name: str) -> Column:
        """Return the column under that heading."""
        return self.columns[name]

    @property
    def grid(self) -> Grid:
        """Return the sheet that its first records came from."""
        return self.sources[0].grid

    @property
    def is_plain(self) -> bool:
        """Return whether each record is one row of its file."""
        return not any(source.is_lettered for source in self.sources)

    def place(self, record: int | np.integer, name: str | None = None) -> str:
        """Return where a record is, or its cell under `name`, as in "a.csv, row 5, column visitors"."""
        source, line = self.sources[self.source_of[record]], self.lines[record]
        if name is None:
            position = line_name(line, source.is_turned)
        elif source.is_turned:
            row = self[name].positions[record] + 1
            position = _("row {row} ({name}), column {column}", row=row, name=name, column=letter(line))
        else:
            heading = letter(self[name].positions[record]) if source.is_lettered else name
            position = _("row {row}, column {heading}", row=line + 1, heading=heading)
        return within(source.grid.where, position)

    def position(self, record: int | np.integer) -> str:
        """Return where a record is, naming its file only if the table has several."""
        if self.sources[1:]:
            return self.place(record)
        return line_name(self.lines[record], self.sources[0].is_turned)

    def cells(self, name: str, records: np.ndarray) -> pd.DataFrame:
        """Return the `file`, `row`, `column`, `value` and `heading` of these records' numbers under `name`."""
        described = [(own.grid.where, own.is_turned, own.is_lettered) for own in self.sources]
        files, is_turned, is_lettered = np.array(described, object)[self.source_of[records]].T
        places = self.lines[records], self[name].positions[records]
        rows, columns = np.where(is_turned, places[::-1], places)
        columns = np.where(is_lettered, map_distinct(columns, letter, object), name)
        return cell_list(files, rows, columns, self.parsed(name)[records], name)

    def keep(self, records: np.ndarray | slice, *findings: Finding) -> Self:
        """Return the table with only these records, and with any findings that say why."""
        return replace(
            self,
            dates=self.dates[records],
            columns={
                name: Column(c.cells[records], c.positions[records]) for name, c in self.columns.items()
            },
            lines=self.lines[records],
            source_of=self.source_of[records],
            findings=self.findings + findings,
        )

    def cells_under(self, names: list[str], records: np.ndarray) -> pd.DataFrame | None:
        """Return these records' `cells` under all the `names`, or None if there is no name."""
        return pd.concat(self.cells(name, records) for name in names) if names else None

    def without(self, records: np.ndarray, message: str) -> Self:
        """Return the table less these records, with a finding that gives the message and lists their numbers."""
        finding = Finding(message, "detail", self.cells_under(self.measures, records))
        return self.keep(np.delete(self.records, records), finding)

    def matching(self, where: Mapping[str, list[str]]) -> Self:
        """Return the table with the records that have one of the wanted labels in each named column."""
        for name, wanted in where.items():
            texts, wanted = pd.Index(self.column(name, "where").texts, dtype=object), wanted or [""]
            for value in filterfalse(texts.__contains__, wanted):
                raise refusal(
                    "no_such_label",
                    "where: no row of {where} has {value!r} under {name}. Nearest: {near}.",
                    where=self.where,
                    value=value,
                    name=name,
                    near=nearest_names(value, texts.unique()[:5000]),
                )
            self = self.keep(texts.isin(wanted))
        return self

    def with_column(self, name: str, cells: np.ndarray) -> Self:
        """Return the table with these cells under `name`, in place of any that it has there."""
        positions = self[name].positions if name in self.columns else np.zeros(len(cells), int)
        return replace(self, columns=self.columns | {name: Column(cells, positions)})

    def keys(self, names: Iterable[str]) -> np.ndarray:
        """Return a number for each record, which those with the same date and cells under `names` share."""
        return group_ids(self.dates, *(self[name].cells for name in names))

    def spelt_as(self, names: Collection[str]) -> Self:
        """Return the table with each heading that differs from a name only in case or spacing spelt as that name."""

        def squeezed(name: str) -> str:
            """Return the name in lower case, without spaces."""
            return "".join(folded(name).split())

        wanted = {squeezed(name): name for name in names}
        alike, columns = Counter(map(squeezed, self.columns)), {}
        for heading, column in self.columns.items():
            is_plain = alike[key := squeezed(heading)] == 1 and heading not in names
            columns[wanted.get(key, heading) if is_plain else heading] = column
        return replace(self, columns=columns)

    def column(self, name: str, key: str) -> Column:
        """Return the column that the config's `key` names, or raise an error that lists the nearest."""
        if name not in self.columns:
            raise no_column(self.where, name, key, self.columns)
        return self.columns[name]

    def holding(self, kind: str) -> list[str]:
        """Return the names of the columns that mostly hold `numbers`, `dates`, `labels` or `nothing`."""
        return [name for name, column in self.columns.items() if column.holds == kind]

    @cached_property
    def labels(self) -> list[str]:
        """Return the names of the columns of text, such as gates and directions."""
        return self.holding("labels")

    @cached_property
    def measures(self) -> list[str]:
        """Return the names of the number columns, less any that only number the rows."""
        return [name for name in self.holding("numbers") if not self._numbers_rows(name)]

    def _numbers_rows(self, name: str) -> bool:
        """Return whether a column is a row counter, such as the index that pandas saves."""
        if not _MAYBE_ROW_COUNTER.fullmatch(folded(name)):
            return bool(_ROW_COUNTER.fullmatch(folded(name)))
        values = self.parsed(name)[np.isfinite(self.parsed(name))]
        # In a search export, `index` is the one column of values.
        if len(values) < 2 or has_fraction(values).any() or self.holding("numbers") == [name] == ["index"]:
            return False
        # Exports that were joined count from 0 again, and sorted ones are shuffled.
        steps, sorted_steps = np.abs(np.diff(values)), np.diff(np.unique(values))
        return bool(np.mean(steps == 1) > 0.8 or np.sum(sorted_steps == 1) == len(np.unique(self.lines)) - 1)

    def parsed(self, name: str) -> np.ndarray:
        """Return a whole column's numbers: NaN where one is missing, 0 for "closed", and infinity for other text."""
        if name not in self._parsed:
            cells = self[name].cells
            if (values := numbers.plain_counts(cells)) is None:
                mark = self.decimal_mark(name)
                values = map_distinct(
                    cells, lambda cell: 0 if numbers.is_closed(cell) else numbers.number(cell, mark), float
                )
            self._parsed[name] = values
        return self._parsed[name]

    def numbers(self, name: str, records: np.ndarray | slice = ALL) -> np.ndarray:
        """Return these records' numbers under `name`. Text among them is an error, as is a decimal mark in doubt."""
        values = self.parsed(name)[records]
        if name in self._doubts:
            raise self._mark_in_doubt(name, self._doubts[name])
        for record in self.records[records][np.isinf(values)]:
            raise _not_a_number(self.place(record, name), self[name].cells[record])
        return values

    def counts(self, name: str, records: np.ndarray | slice = ALL) -> np.ndarray:
        """Return `numbers` for a column of counts, in which a workbook's 17.086 may stand for 17,086."""
        values = self.numbers(name, records)
        if self.options.decimal == "." or name not in self._with_thousands_as_fractions:
            return values
        column = self.parsed(name)
        if self.options.decimal is None:
            raise self._mark_in_doubt(name, self[name].cells[np.argmax(has_fraction(column))])
        # 17.000 was stored as 17, which is then nearer to the rest than 17 is.
        is_small = values < 1000**0.5 * np.median(column[has_fraction(column)])
        return np.where(has_fraction(values) | is_small, np.round(1000 * values), values)

    @cached_property
    def _with_thousands_as_fractions(self) -> list[str]:
        """Return the columns of a workbook in which Excel may have taken 17.086 for a fraction as it was pasted."""
        names = self.measures if ".xls" in self.grid.file.lower() else []
        return [name for name in names if numbers.may_be_thousands(name, self.parsed(name))]

    def decimal_mark(self, name: str) -> str:
        """Return a column's decimal mark: the config's, else the one that it or the other columns prove."""
        distinct = pd.unique(self[name].cells)
        mark = self.options.decimal or numbers.proven_mark(distinct, self.grid.separator) or self._shared_mark
        if mark is None and (cell := numbers.ambiguous_number(distinct, self.grid.separator)):
            self._doubts[name] = cell
        return mark or "."

    @cached_property
    def _shared_mark(self) -> str | None:
        """Return the decimal mark that some columns prove and none contradicts, or None."""
        rows = sample_positions(len(self), 40)
        samples = (self[name].cells[rows] for name in self.holding("numbers")[:200])
        marks = {numbers.proven_mark(cells, self.grid.separator, fewest_commas=4) for cells in samples} - {
            None
        }
        return marks.pop() if len(marks) == 1 else None

    def _mark_in_doubt(self, name: str, cell: Cell) -> InputError:
        """Return the error for a cell whose value depends on the decimal mark."""
        return refusal(
            "decimal_in_doubt",
            '{place}: the mark in {cell} may set off thousands or decimals. Set `decimal: "."` or '
            '`decimal: ","`.',
            place=self.place(np.argmax(self[name].cells == cell), name),
            cell=shown(cell),
        )


def cell_list(
    files: object, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, headings: object
) -> pd.DataFrame:
    """Return the numbers among some cells as a finding lists them, with rows counted from 1."""
    cells = {"file": files, "row": rows + 1, "column": columns, "value": values, "heading": headings}
    return pd.DataFrame(cells)[np.isfinite(values)]


def _not_a_number(place: str, cell: Cell) -> InputError:
    """Return the error for a cell that cannot be read as its column's numbers are."""
    if cell == UNSAVED:
        return unsaved_formula(place)
    if numbers.is_number(cell):
        return refusal(
            "other_decimal_mark",
            "{place}: {cell} has another decimal mark than its column. Correct it, or leave the cell empty.",
            place=place,
            cell=shown(cell),
        )
    return refusal(
        "not_a_number",
        "{place}: {cell} is not a number. Correct it, or leave the cell empty.",
        place=place,
        cell=shown(cell),
    )
