"""The same files with another future: all that was unpublished at an origin is changed, dropped or added to."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.core.spans import DAY
from forecast_cli.data.calendar.days import OwnDay
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.issued.entries import PLACE
from forecast_cli.data.load import load
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.parts import code_columns, part_columns
from forecast_cli.data.series.reading import Edits, Role
from forecast_cli.data.spacing import frequency_of
from forecast_cli.data.spec import DatasetSpec

_DROPPED = 0.2
_MOST_ADDED = 0.1
"""Shares of the unpublished rows and of all dates. More would make it another kind of file."""
_NEW_PART = "(opened later)"


def with_other_future(spec: DatasetSpec, data: Data, dataset: Dataset, origin: int, horizon: int) -> Data:
    """Return the data with all altered that was unpublished at the date of `dataset`'s row `origin`.

    Every series is altered, and each keeps the dates that it has in `data`.
    """
    ends = dataset.frequency.ends(dataset.dates(origin + 1 + max(horizon, spec.delay)))[origin:]
    rng = np.random.default_rng(origin)
    # A row may also hold columns that are known in advance or published early.
    all_unpublished = ends[max(horizon * bool(spec.known), spec.delay)].to_datetime64()

    def other_values(values: Array, published: pd.DatetimeIndex, role: Role) -> Array:
        """Return a variable's values with those changed that were unpublished at the origin."""
        periods_ahead = {"known": horizon, "early_search": spec.delay}.get(role, 0)
        return _altered(values, published > ends[periods_ahead], rng)

    edits = Edits(
        lambda table: _other_rows(table, all_unpublished, rng),
        other_values,
        lambda table: _other_issues(table, ends[spec.delay], rng),
    )
    twins = {each.series: each for each in load(spec, data.frame, edits=edits).datasets}
    # Only one series is closed, as a single gate would be.
    closed = dataset.series if dataset.series in twins else max(data.datasets, key=len).series
    datasets = [
        _with_other_notices(_on_dates_of(each, twins.get(each.series, each)), ends[0].normalize(), closed)
        for each in data.datasets
    ]
    return replace(data, datasets=datasets)


def _altered(values: Array, is_future: np.ndarray, rng: np.random.Generator) -> Array:
    """Return the values with another level, shape and ranking in the marked rows, even where they were constant."""
    size = np.abs(np.nan_to_num(values)).mean(axis=0) + 1
    values, future = values.copy(), values[is_future]
    values[is_future] = future * rng.uniform(0, 2, future.shape) + size * rng.uniform(0, 3, future.shape)
    return values


def _other_issues(table: pd.DataFrame, cut: pd.Timestamp, rng: np.random.Generator) -> pd.DataFrame:
    """Return a table of bookings or forecasts with what was issued from `cut` on changed, and some of it dropped."""
    later, names, other = table["as_of"] >= cut, table.columns.drop(PLACE), table.copy()
    other[names] = _altered(table[names].to_numpy(float), later, rng)
    return other[~later | (rng.random(len(table)) >= _DROPPED)]


def with_other_parts(data: Data, origin: pd.Timestamp, ends_one: bool) -> Data:
    """Return the data without the series that open after that date, and with a new one that opens at once.

    With `ends_one`, one of the rest ends at that date.
    """
    newest = max(data.datasets, key=lambda each: each.target.index[-1])
    values = newest.target.ffill()[newest.target.index > origin]
    search, known = (table.loc[values.index[0] :] for table in (newest.search, newest.known))
    new = Dataset(
        newest.frequency,
        values,
        search,
        known,
        newest.ahead,
        newest.calendar,
        _NEW_PART,
        labels=newest.labels,
    )
    *kept, last = (each for each in data.datasets if each.target.index[0] <= origin)
    if ends_one:
        last = last.until(origin)
    return replace(data, datasets=[*kept, last, new])


def _with_other_notices(dataset: Dataset, today: pd.Timestamp, closed: str | None) -> Dataset:
    """Return the dataset with other calendar announcements from today on.

    The real ones are never made. Instead there is an event, a day off and, for the series that is `closed`, a closure.
    """
    if dataset.calendar is None:
        return dataset
    heard = tuple(day for day in dataset.calendar.own if day.announced is None or day.announced < today)
    late = [
        OwnDay(today, f"late {kind}", kind, today + 2 * DAY, announced=today)
        for kind in ("event", "holiday", "closed")
        if kind != "closed" or dataset.series == closed
    ]
    return replace(dataset, calendar=replace(dataset.calendar, own=heard).with_days(late))


def _on_dates_of(original: Dataset, twin: Dataset) -> Dataset:
    """Return the twin on the original's dates, so that the plan's rows are the same dates."""
    dates = original.target.index
    return replace(
        twin,
        target=twin.target.reindex(dates),
        search=twin.search.reindex(original.search.index, columns=original.search.columns),
        known=twin.known.reindex(original.known.index).ffill(),
        partial_sums=twin.partial_sums if twin.target.index[0] == dates[0] else None,
    )


def _other_rows(table: Table, cut: np.datetime64, rng: np.random.Generator) -> Table:
    """Return the table with its rows from `cut` on changed: some dropped, some added, and their values rotated."""
    later = np.flatnonzero(table.dates >= cut)
    frequency = frequency_of(table.dates)
    if frequency is None or not len(later):
        return table
    # The last date stays, lest the plan reach past the data.
    dropped = (rng.random(len(later)) < _DROPPED) & (table.dates[later] < table.dates.max())
    kept = np.setdiff1d(table.records, later[dropped])
    # The first date's rows are copied to dates that have none, and one row of each date to a gate that opens.
    (first, *_rest), first_of_each = np.unique(table.dates[later], return_index=True)
    unused = _unused_dates(table.dates, pd.Timestamp(first), frequency, rng)
    new_dates, copied = np.meshgrid(unused, np.flatnonzero(table.dates == first), indexing="ij")
    part = _part_column(table)
    opened = later[first_of_each if part else []]

    other = table.keep(np.concatenate([kept, copied.ravel(), opened]))
    other.dates[len(kept) :][: copied.size] = new_dates.ravel()
    for name in set(table.measures).difference(code_columns(table), table.options.where):
        cells = other[name].cells
        is_rotated = (other.dates >= cut) & (cells != "")
        cells[is_rotated] = np.roll(cells[is_rotated], 1)
    if part:
        other[part].cells[-len(opened) :] = 1e9 + len(other.dates)
    return other


def _unused_dates(
    dates: np.ndarray, start: pd.Timestamp, frequency: Frequency, rng: np.random.Generator
) -> np.ndarray:
    """Return a few dates from `start` on that have no row, such as an evening or a closing day."""
    every = pd.date_range(start, dates.max(), freq=frequency.offset(start)).to_numpy()
    periods, used = (frequency.numbers(each, start.weekday()) for each in (every, dates))
    return rng.permutation(every[~np.isin(periods, used)])[: min(int(_MOST_ADDED * len(set(used))), 200)]


def _part_column(table: Table) -> str | None:
    """Return a column that tells apart the rows that are combined, if there is one. A new gate can open in it."""
    options = table.options
    if not options.aggregate or getattr(options, "target", None) not in table.columns:
        return None
    names = part_columns(table, table.records, table.dates)
    return next((name for name in names if name not in options.column_names()), None)
