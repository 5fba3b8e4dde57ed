"""The long frame between a table and a series: one row for each number that was read, and what became of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import N_, _, listed
from forecast_cli.data.arrays import valued_rows
from forecast_cli.data.clock import Clock
from forecast_cli.data.dataset import silence_of_a_part
from forecast_cli.data.read.cells import group_ids, map_distinct, shown
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.dating import clock_of
from forecast_cli.data.series.flow import Flow
from forecast_cli.data.series.parts import code_columns, part_columns, records_by_label
from forecast_cli.data.series.reading import Reading
from forecast_cli.data.series.variables import Cells
from forecast_cli.data.simulated import is_simulated
from forecast_cli.data.totals import JOINER, counted_twice, depths_of, is_named_total, subtotal_notes


@dataclass(eq=False)
class Observations:
    """One variable's rows in the order of time. Each array has an entry for each row."""

    table: Table
    column: str
    clock: Clock
    records: np.ndarray
    """Which record of the table it is, and so its place in the file."""
    periods: np.ndarray
    values: Array
    """NaN where the cell is blank, or the number was left out."""
    reasons: np.ndarray
    """The code of why its number was left out, or "" if it was not."""
    parts: np.ndarray
    """Its place in `part_names`."""
    part_names: Sequence[str] = ("",)
    """The gates or other parts that `aggregate` combines. Without any, the whole is the one part."""
    part_headings: Sequence[str] = ()

    @cached_property
    def offsets(self) -> np.ndarray:
        """Return each row's period, counted from the first row's."""
        return self.periods - self.periods[0]

    def leave_out(self, is_out: np.ndarray, code: str) -> None:
        """Blank the marked numbers, and record why. Every number that is dropped goes through here."""
        is_out = is_out & ~np.isnan(self.values)
        self.reasons[is_out], self.values[is_out] = code, np.nan

    def by_part(self, values: Array) -> Array:
        """Return a (period, part) table of the sums of `values`, from the first period, with NaN for none."""
        width = len(self.part_names)
        return _sums(self.offsets * width + self.parts, values, (self.offsets[-1] + 1) * width).reshape(
            -1, width
        )

    def for_each_part(self, function: Callable[[np.ndarray], Array]) -> Array:
        """Return for each row what `function` gives, from the positions of its part's values; NaN for a blank row."""
        found, valued = np.full(len(self.values), np.nan), valued_rows(self.values)
        for own in records_by_label(self.parts, valued).values():
            found[own] = function(own)
        return found

    def combined(self, name: str, how: str | None) -> Flow:
        """Return the flow with one value for each period: its row's, or its rows' combined as `how` says."""
        repeated = self.offsets[1:][np.diff(self.offsets) == 0]
        if not len(repeated) or how == "sum":
            values = _sums(self.offsets, self.values)
        elif how:
            by_period = pd.Series(self.values).groupby(self.offsets).agg(how)
            values = by_period.reindex(range(self.offsets[-1] + 1)).to_numpy()
        else:
            raise _repeated_date(self, self.records[self.offsets == repeated[0]])
        return Flow(name, self.clock, self.periods[0], values)


@dataclass
class Observer:
    """Reads variables out of one table. Most have the same dates and rows, so what follows from those is kept."""

    table: Table
    reading: Reading
    _clocks: dict[tuple, Clock] = field(default_factory=dict)
    _subtotals: dict[bytes, np.ndarray] = field(default_factory=dict)

    def clock(self, variables: dict[str, Cells], is_target: bool = False) -> Clock:
        """Return the one clock of these variables, going by the dates on which any of them has a value."""
        table, spec = self.table, self.reading.spec
        filled = [own[~np.isnan(table.numbers(column, own))] for column, own in variables.values()]
        valued = pd.unique(np.concatenate(filled))
        if not len(valued):
            raise refusal(
                "no_values", "{where}: {names} has no values.", where=table.where, names=listed(variables)
            )
        # On the day that a gate opens, the other series tell how long its period is.
        if spec.total and not np.ptp(table.dates[valued]):
            valued = table.records
        row_dates = table.dates[next(iter(variables.values())).records]
        key = table.dates[valued].tobytes(), row_dates.tobytes(), is_target
        if key not in self._clocks:
            self._clocks[key] = clock_of(table, valued, row_dates, spec, is_target)
        return self._clocks[key]

    def observations(self, cells: Cells, clock: Clock, is_target: bool = False) -> Observations:
        """Return a variable's rows on the dates that have a value. A target's stop at the config's `end`."""
        table, (column, records) = self.table, cells
        records = records[np.argsort(table.dates[records], kind="stable")]
        values = table.counts(column, records) if is_target else table.numbers(column, records)
        self.reading.is_simulated |= is_simulated(values)
        dates, end = table.dates[records], self.reading.spec.end if is_target else None
        periods = clock.numbers(dates)
        is_kept = ~np.isnan(values)
        if not is_kept.all():
            is_kept = np.isin(dates, dates[is_kept])
        is_hidden = is_kept & (periods > clock.span(None, end)[1])
        if is_hidden.any():
            is_kept &= ~is_hidden
            self.reading.report_loss(
                notice(
                    "hidden_by_end",
                    "`end: {end}` hides the rows after it, which go on to {last}. Remove it to forecast from there.",
                    end=end,
                    last=clock.frequency.written(pd.Timestamp(dates[is_hidden][-1])),
                )
            )
        count = is_kept.sum()
        reasons, parts = np.full(count, "", object), np.zeros(count, int)
        return Observations(
            table, column, clock, records[is_kept], periods[is_kept], values[is_kept], reasons, parts
        )

    def name_parts(self, rows: Observations) -> None:
        """Give each row its part, by the labels that tell apart the rows of a period."""
        table = self.table
        rows.part_headings = part_columns(table, rows.records, rows.periods, rows.column)
        labels = [table[name].texts[rows.records] for name in rows.part_headings]
        # In a log no label may tell the rows apart, and yet some of them be called totals.
        for name in table.labels:
            texts = table[name].texts[rows.records]
            is_named = map_distinct(texts, is_named_total)
            if name not in rows.part_headings and 0 < is_named.mean() < 1:
                labels.insert(0, np.where(is_named, texts, ""))
        rows.parts = group_ids(rows.parts, *labels)
        firsts = np.unique(rows.parts, return_index=True)[1]
        rows.part_names = [JOINER.join(filter(None, (own[first] for own in labels))) for first in firsts]

    def drop_subtotals(self, rows: Observations, cells: Cells) -> None:
        """Leave out the rows that other parts already count. The first variable read from some records decides."""
        key, table, names = cells.records.tobytes(), self.table, rows.part_names
        if key not in self._subtotals:
            # Rows that `where` picks are all wanted.
            is_picked = table.options.where.keys() & rows.part_headings
            depths = None if is_picked or len(names) < 2 else depths_of(names, table.grid.indents())
            values, asks = rows.by_part(rows.values), not self.reading.edits
            is_out = counted_twice(
                values, names, table.options.subtotals, depths, asks, silence_of_a_part(rows.clock.frequency)
            )
            self._subtotals[key] = rows.records[is_out[rows.offsets, rows.parts]]
            self.reading.findings += subtotal_notes(names, is_out)
        rows.leave_out(np.isin(rows.records, self._subtotals[key]), "sums_left_out")


def _sums(groups: np.ndarray, values: Array, count: int = 0) -> Array:
    """Return the sum of the values in each of at least `count` numbered groups, with NaN for one that has none."""
    has_value = ~np.isnan(values)
    sums = np.bincount(groups, np.where(has_value, values, 0), count)
    return np.where(np.bincount(groups, has_value, count), sums, np.nan)


def _repeated_date(rows: Observations, records: np.ndarray) -> InputError:
    """Return the error for a period that has several rows, with the labels in which they differ."""
    table, frequency = rows.table, rows.clock.frequency
    differing = []
    for name in table.labels + code_columns(table):
        if len(labels := pd.unique(table[name].texts[records])) > 1:
            differing.append(f"{name} ({listed(map(shown, labels), 3)})")
    date = pd.Timestamp(table.dates[records[0]]).strftime(frequency.iso_format)
    return refusal(
        "repeated_date",
        N_(
            "{place} and {other}: the {period} {date} has {count:,} rows. They differ in {labels}. "
            "Set `where` to keep some rows, `aggregate` (sum, mean, ...) to combine them, or `series` "
            "to forecast each apart. If that is a part of the date, say so in `layout`."
        )
        if differing
        else N_(
            "{place} and {other}: the {period} {date} has {count:,} rows. Correct the date, or set "
            "`aggregate` (sum, mean, ...) to combine the rows."
        ),
        place=table.place(records[0]),
        other=table.position(records[1]),
        period=frequency.noun,
        date=date,
        count=len(records),
        labels=_(" and ").join(differing[:3]),
    )
