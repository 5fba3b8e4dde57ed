"""A target from its rows: each part's own values, combined, with the periods that lack some of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _
from forecast_cli.data.completeness import lacking_parts
from forecast_cli.data.parts import Parts, by_period, flows_in, may_need_converting
from forecast_cli.data.read.parts import combined, part_columns
from forecast_cli.data.read.rows import Pick, dated, frame_of, whole
from forecast_cli.data.read.table import Table
from forecast_cli.data.resampling import Clock
from forecast_cli.data.spacing import frequency_of
from forecast_cli.data.spec import DatasetSpec

_FINEST_TIMETABLE = Frequency("minute", 5)
"""Times that lie closer than this are those of single events."""


def target_of(table: Table, name: str, pick: Pick, lone_dates: bool) -> tuple[pd.DataFrame, Frequency, Parts]:
    options, typed = table.options, table.counts(pick.column, pick.records)
    assert isinstance(options, DatasetSpec)
    if not (options.aggregate or may_need_converting(typed, options)):
        return *frame_of(table, {name: pick}, lone_dates), Parts()
    is_sum, own = options.aggregate in ("sum", "count"), frequency_of(table.dates[pick.records])
    is_timetable = own and own.within_day and not own < _FINEST_TIMETABLE
    if options.aggregate == "sum" and is_timetable and (own != Frequency.HOURLY or options.frequency):
        # Quarters are made into hours later, where it is known which of them to expect.
        options = options.model_copy(update={"frequency": own})
    index, frequency, rows_of = dated(table, {name: pick}, {name: typed}, lone_dates, options)
    at = rows_of(pick.records)
    records, typed, at = (each[at >= 0] for each in (pick.records, typed, at))

    numbers = Clock.of(index, frequency).numbers(index.to_numpy())
    columns = part_columns(table, records, at, pick.column)
    places, parts, names = _parts(table, columns, records)
    rows = pd.DataFrame(
        {"time": table.dates[records], "period": numbers[at], "place": places, "part": parts, "value": typed}
    )
    has_many = options.cumulative != "always" and combined(at, parts).max() + 1 < 0.9 * len(at)
    is_log = options.aggregate == "count" or (is_sum and has_many)
    values, codes = flows_in(rows, frequency, options, is_log)
    found = Parts(names, rows.assign(value=values), is_log, None, codes, (*columns,))
    if not is_sum:
        if not np.array_equal(values, table.numbers(pick.column, records), equal_nan=True):
            cells = np.where(np.isnan(values), "", values.astype(object))
            table = table.keep(records)
            table = table.with_column(pick.column, cells)
            pick = whole(table, pick.column)
        return *frame_of(table, {name: pick}, lone_dates), found

    frame = pd.DataFrame({name: np.bincount(at, np.nan_to_num(values))}, index)
    frame = frame[np.bincount(at, ~np.isnan(values)) > 0]
    if frame.empty:
        raise InputError(_("{where}: {names} has no values.", where=table.where, names=name))
    if len(names) > 1:
        sums, listed = (by_period(numbers[at] - numbers[0], parts, each) for each in (values, at * 0.0))
        blank = np.isnan(sums) & ~np.isnan(listed)
        found = replace(found, partial_sums=lacking_parts(sums, blank, names, numbers[0], frequency, is_log))
    return frame, frequency, found


def _parts(table: Table, columns: list[str], records: np.ndarray) -> tuple[np.ndarray, ...]:
    """The place and the part of each record, as numbers from 0, and the parts' names."""
    places = parts = np.zeros(len(records), int)
    for column in columns:
        places, parts = parts, combined(parts, table.columns[column].cells[records])
    firsts = records[np.unique(parts, return_index=True)[1]]
    names = [" ".join(table.columns[column].texts[first] for column in columns) for first in firsts]
    return places, parts, np.array(names, object)
