"""A target that is the sum or the count of its rows, with the periods that lack some of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.data.completeness import Doubts, lacking_parts
from forecast_cli.data.read.parts import combined, part_columns
from forecast_cli.data.read.rows import Pick, dated, frame_of
from forecast_cli.data.read.table import Table
from forecast_cli.data.resampling import Clock
from forecast_cli.data.spacing import frequency_of

_FINEST_TIMETABLE = Frequency("minute", 5)
"""Times that lie closer than this are those of single events."""


@dataclass(frozen=True, eq=False)
class Makeup:
    """What a sum was made of."""

    is_log: bool = False
    """Whether the file has a row for each event, and so none where nothing happened."""
    parts: pd.DataFrame | None = None
    """A column for each gate or the like, by period number."""
    doubts: Doubts | None = None


def target_of(
    table: Table, name: str, pick: Pick, lone_dates: bool
) -> tuple[pd.DataFrame, Frequency, Makeup]:
    options = table.options
    if options.aggregate not in ("sum", "count"):
        return *frame_of(table, {name: pick}, lone_dates), Makeup()
    own = frequency_of(table.dates[pick.records])
    if options.aggregate == "sum" and own and own.within_day and not own < _FINEST_TIMETABLE:
        # Quarters are made into hours later, where it is known which of them to expect.
        options = options.model_copy(update={"frequency": own})
    values = table.numbers(pick.column, pick.records)
    index, frequency, rows_of = dated(table, {name: pick}, {name: values}, lone_dates, options)
    rows = rows_of(pick.records)
    records, values, rows = (each[rows >= 0] for each in (pick.records, values, rows))
    frame = pd.DataFrame({name: np.bincount(rows, np.nan_to_num(values))}, index)

    names = part_columns(table, records, rows, pick.column)
    parts = np.zeros(len(records), int)
    for column in names:
        parts = combined(parts, table.columns[column].cells[records])
    is_log = options.aggregate == "count" or combined(rows, parts).max() + 1 < 0.9 * len(rows)
    if not names:
        return frame, frequency, Makeup(is_log)

    numbers = Clock.of(index, frequency).numbers(index.to_numpy())
    cells, shape = (numbers[rows] - numbers[0], parts), (numbers[-1] - numbers[0] + 1, parts.max() + 1)
    by_part, valued, blank = np.zeros(shape), np.zeros(shape, bool), np.zeros(shape, bool)
    np.add.at(by_part, cells, np.nan_to_num(values))
    np.logical_or.at(valued, cells, ~np.isnan(values))
    blank[cells] = True
    firsts = records[np.unique(parts, return_index=True)[1]]
    labels = np.array(
        [" ".join(table.columns[column].texts[at] for column in names) for at in firsts], object
    )
    by_part[~valued] = np.nan
    doubts = lacking_parts(by_part, blank & ~valued, labels, numbers[0], frequency, is_log)
    columns = pd.DataFrame(by_part, range(numbers[0], numbers[-1] + 1), labels)
    return frame, frequency, Makeup(is_log, columns, doubts)
