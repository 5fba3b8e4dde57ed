"""A table that has been found in a file: dated rows under named columns."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import N_, _
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.read import numbers
from forecast_cli.data.read.cells import (
    UNSAVED,
    Cell,
    as_text,
    each,
    folded,
    letter,
    nearest_names,
    sample_positions,
    shown,
    unsaved_formula,
)
from forecast_cli.data.read.spellings import is_bare_number, is_date

_ROW_COUNTER = re.compile(r"unnamed: ?\d+|序号|编号|#|no\.|id")
_MAYBE_ROW_COUNTER = re.compile(r"column a|no|index|row")


def _has_content(cell: Cell) -> bool:
    return not (numbers.is_missing(cell) or numbers.is_closed(cell))


@dataclass(frozen=True, eq=False)
class Column:
    cells: np.ndarray
    position: int
    """In the file, from 0: its column or, where dates run across, its row."""

    @cached_property
    def holds(self) -> str:
        """`numbers`, `labels`, `dates` or `nothing`, going by most of its cells."""
        filled = self.cells[self.cells != ""]
        sample = list(filter(_has_content, filled[sample_positions(len(filled), 40)]))
        if not sample:
            sample = list(filter(_has_content, pd.unique(filled)))[:40]
        if not sample:
            return "labels" if any(map(numbers.is_closed, pd.unique(filled))) else "nothing"
        if 2 * sum(map(numbers.is_number, sample)) >= len(sample):
            return "numbers"
        return (
            "dates"
            if 2 * sum(is_date(c) and not is_bare_number(c) for c in sample) > len(sample)
            else "labels"
        )

    @cached_property
    def texts(self) -> np.ndarray:
        return each(self.cells, as_text, object)


@dataclass(frozen=True, eq=False)
class Table:
    where: str
    options: FileOptions
    date_column: str
    dates: np.ndarray
    columns: dict[str, Column]
    """All but the date column."""
    lines: np.ndarray
    """For each date, from 0: its row in the file or, where dates run across, its column."""
    across: bool = False
    offsets: np.ndarray | None = None
    """Where one line of the file held many records: how far along it each lies from the first."""
    separator: str | None = None
    ignored: tuple[str, ...] = ()
    """What was in the file and is not in the table."""
    sheet: str = ""
    layouts: tuple[tuple[str, str], ...] = ()
    """Each sheet that it came from, with its layout as a config writes it."""
    notes: tuple[str, ...] = ()
    indents: Callable[[], dict[str, int]] = dict
    parts: tuple["Table", ...] = ()
    """The tables that were joined into this one. `lines` are then their records."""
    part_of: np.ndarray | None = None
    _parsed: dict[str, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def records(self) -> np.ndarray:
        return np.arange(len(self.dates))

    def place(self, record: int, name: str | None = None) -> str:
        """The file, and where in it a record or one of its cells is."""
        position = self.position(record, name)
        return position if self.parts else _("{where}, {position}", where=self.where, position=position)

    def position(self, record: int, name: str | None = None) -> str:
        line = int(self.lines[record])
        if self.part_of is not None:
            part = self.parts[self.part_of[record]]
            return part.place(line, name if name in part.columns else None)
        if name is not None and self.offsets is not None and self.columns[name].holds != "labels":
            other = self.columns[name].position + int(self.offsets[record])
            row, column = (other, line) if self.across else (line, other)
            return _("row {row}, column {heading}", row=row + 1, heading=letter(column))
        if self.across and name:
            row = self.columns[name].position + 1
            return _("row {row} ({name}), column {column}", row=row, name=name, column=letter(line))
        if self.across:
            return _("column {column}", column=letter(line))
        return (
            _("row {row}, column {heading}", row=line + 1, heading=name)
            if name
            else _("row {row}", row=line + 1)
        )

    def keep(self, records: np.ndarray, why: str | None = None) -> "Table":
        return replace(
            self,
            dates=self.dates[records],
            columns={name: Column(c.cells[records], c.position) for name, c in self.columns.items()},
            lines=self.lines[records],
            offsets=None if self.offsets is None else self.offsets[records],
            part_of=None if self.part_of is None else self.part_of[records],
            ignored=(*self.ignored, why) if why else self.ignored,
        )

    def keys(self, names: Iterable[str]) -> np.ndarray:
        """A number for each record, which those with the same date and cells under `names` share."""
        key = pd.factorize(self.dates)[0]
        for name in names:
            if key.max(initial=0) + 1 == len(key):
                break  # Each has its own already.
            codes, distinct = pd.factorize(self.columns[name].cells)
            key = pd.factorize(key * len(distinct) + codes)[0]
        return key

    def spelt_as(self, names: Iterable[str]) -> "Table":
        """Headings that differ from these names only in case or spacing take the names' spelling."""

        def key(name: str) -> str:
            return "".join(folded(name).split())

        names = set(names)
        alike: dict[str, list[str]] = {}
        for heading in self.columns:
            alike.setdefault(key(heading), []).append(heading)
        found = {name: alike.get(key(name), []) for name in sorted(names)}
        renamed = {own[0]: name for name, own in found.items() if len(own) == 1 and own[0] not in names}
        return replace(
            self, columns={renamed.get(heading, heading): c for heading, c in self.columns.items()}
        )

    def column(self, name: str, key: str) -> Column:
        if name not in self.columns:
            raise self.no_column(name, key, list(self.columns))
        return self.columns[name]

    def no_column(self, name: str, key: str, names: list[str]) -> InputError:
        template = N_("{key}: {where} has no column {name!r}. Nearest: {near}.")
        return InputError(_(template, key=key, where=self.where, name=name, near=nearest_names(name, names)))

    def holding(self, kind: str) -> list[str]:
        return [name for name, column in self.columns.items() if column.holds == kind]

    @cached_property
    def measures(self) -> list[str]:
        """The number columns, less any that only count the rows."""
        return [name for name in self.holding("numbers") if not self._counts_rows(name)]

    def _counts_rows(self, name: str) -> bool:
        if _ROW_COUNTER.fullmatch(folded(name)):
            return True
        if not _MAYBE_ROW_COUNTER.fullmatch(folded(name)):
            return False
        values = each(self.columns[name].cells, numbers.number, float)
        values = values[np.isfinite(values)]
        # In a search export, `index` is the one column of values.
        if len(values) < 2 or self.holding("numbers") == [name] == ["index"]:
            return False
        if np.ptp(values - self.lines[: len(values)]) == 0:
            return True
        # Exports that were joined count from 0 again, and sorted ones are shuffled.
        return bool(np.mean(np.abs(np.diff(values)) == 1) > 0.8 or (np.diff(np.sort(values)) == 1).all())

    def numbers(self, name: str, records: np.ndarray, strict: bool = True) -> np.ndarray:
        """NaN where a value is missing, and 0 where it is `closed`. Other text is an error, or else infinite."""
        cells = self.columns[name].cells
        if name not in self._parsed and (counts := numbers.plain_counts(cells)) is not None:
            self._parsed[name] = counts
        if name not in self._parsed:
            mark = self._decimal_mark(name)
            parsed = each(cells, lambda cell: numbers.number(cell, mark), float)
            if len(text := np.flatnonzero(parsed == math.inf)):
                parsed[text[each(cells[text], numbers.is_closed)]] = 0
            self._parsed[name] = parsed
        values = self._parsed[name][records]
        if strict and self.options.decimal != "." and name in self._with_thousands_as_fractions:
            if self.options.decimal is None:
                raise self._mark_in_doubt(name, cells[records[np.argmax(values % 1 > 0)]])
            # 17.000 was stored as 17, which is then nearer to the rest than 17 is.
            is_small = values < 1000**0.5 * np.nanmedian(self._parsed[name][self._parsed[name] % 1 > 0])
            values = np.where((values % 1 > 0) | is_small, np.round(1000 * values), values)
        if strict and len(bad := records[values == math.inf]):
            raise _unreadable_number(self.place(bad[0], name), cells[bad[0]], len(bad) - 1)
        return values

    def _decimal_mark(self, name: str) -> str:
        if self.options.decimal:
            return self.options.decimal
        cells = self.columns[name].cells
        distinct = pd.unique(cells)
        marked = [cell for cell in distinct if isinstance(cell, str) and not cell.isdigit()]
        mark = numbers.decimal_mark(marked[:50]) or numbers.decimal_mark(marked)
        # One slip such as 12,34 among many like 1,234 must not turn them all into fractions.
        proof = sum(numbers.number(cell) == math.inf for cell in marked) if mark == "," else len(marked)
        if mark and (self.separator == ";" or 4 * proof >= len(marked) or not any("," in c for c in marked)):
            return mark
        if mark or not marked:
            return "."
        if (
            self._usual_mark is None
            and (cell := numbers.ambiguous_number(distinct, self.separator)) is not None
        ):
            raise self._mark_in_doubt(name, cell)
        return self._usual_mark or "."

    def _mark_in_doubt(self, name: str, cell: Cell) -> InputError:
        return InputError(
            _(
                '{place}: the mark in {cell} may set off thousands or decimals. Set `decimal: "."` or '
                '`decimal: ","`.',
                place=self.place(int(np.argmax(self.columns[name].cells == cell)), name),
                cell=shown(cell),
            )
        )

    @cached_property
    def _with_thousands_as_fractions(self) -> set[str]:
        """A workbook's targets in which Excel may have taken 17.086 for a fraction as it was pasted."""
        if ".xls" not in self.where.lower() or not hasattr(self.options, "target"):
            return set()
        names = {self.options.target} & {*self.columns} or {*self.measures} - {*self.options.known}  # type: ignore[attr-defined]
        return {name for name in names if numbers.may_be_thousands(name, self.columns[name].cells)}

    @cached_property
    def _usual_mark(self) -> str | None:
        """The decimal mark that the other columns prove."""
        rows = sample_positions(len(self.dates), 40)
        cells = [cell for name in self.holding("numbers")[:200] for cell in self.columns[name].cells[rows]]
        mark = numbers.decimal_mark(cells)
        slip = mark == "," and self.separator != ";" and sum(numbers.number(c) == math.inf for c in cells) < 4
        return None if slip else mark


def _unreadable_number(place: str, cell: Cell, others: int) -> InputError:
    if cell == UNSAVED:
        return unsaved_formula(place)
    if numbers.is_number(cell):
        template = (
            N_(
                "{place}: {cell} has another decimal mark than its column ({others:,} more like it). "
                "Correct it, or leave the cell empty."
            )
            if others
            else N_(
                "{place}: {cell} has another decimal mark than its column. Correct it, or leave the cell "
                "empty."
            )
        )
    elif others:
        template = N_(
            "{place}: {cell} is not a number ({others:,} more like it). Correct it, or leave the cell empty."
        )
    else:
        template = N_("{place}: {cell} is not a number. Correct it, or leave the cell empty.")
    return InputError(_(template, place=place, cell=shown(cell), others=others))
