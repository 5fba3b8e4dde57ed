"""Which rows of a table count, and the one value that they give for each date."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.options import as_list
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed, ngettext
from forecast_cli.data import limits
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.findings import Finding
from forecast_cli.data.read.cells import as_text, map_distinct, nearest_names, shown
from forecast_cli.data.read.numbers import is_missing
from forecast_cli.data.read.parts import code_columns
from forecast_cli.data.read.table import Column, Table
from forecast_cli.data.spacing import period_labels
from forecast_cli.data.spec import COUNT

_LAST_DATED: WeakKeyDictionary[Table, tuple] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Pick:
    """Where in a table one series is."""

    column: str
    records: np.ndarray


def whole(table: Table, column: str) -> Pick:
    return Pick(column, table.records)


def groups(labels: np.ndarray, records: np.ndarray) -> dict[str, np.ndarray]:
    """The records under each label, in the order of the file."""
    codes, names = pd.factorize(labels[records])
    ordered = records[np.argsort(codes, kind="stable")]
    return dict(zip(names, np.split(ordered, np.cumsum(np.bincount(codes))[:-1]), strict=True))


def selected(table: Table) -> Table:
    """The rows that `where` keeps, each once, under headings as the config spells them."""
    table = _renamed(table.spelt_as(table.options.column_names()))
    table = table.matching(table.options.where)
    if table.options.aggregate == "count":
        return _counted(table)
    if not pd.Index(table.dates).has_duplicates:
        return table
    identical = _repeated(table, table.columns)
    if table.options.aggregate and identical.any():
        # Once nothing tells the rows apart, as with single sales, two equal ones are still two.
        alike = _repeated(table, [*table.holding("labels"), *code_columns(table)]) & ~identical
        if alike.any():
            identical &= table.dates.astype("datetime64[D]") < table.dates[alike].min().astype(
                "datetime64[D]"
            )
    if not identical.any():
        return table
    why = ngettext(
        "{count:,} repeated row, from {position}",
        "{count:,} repeated rows, from {position}",
        identical.sum(),
        position=table.position(int(identical.argmax())),
    )
    return table.keep(np.flatnonzero(~identical), Finding(why, "detail"))


def _repeated(table: Table, names: Collection[str]) -> np.ndarray:
    return pd.Index(table.keys(names)).duplicated()


def _renamed(table: Table) -> Table:
    """An old name becomes the new one, whether it labels rows or heads a column."""
    names: dict[str, str] = getattr(table.options, "rename", {})
    if not names:
        return table
    columns, unused = dict(table.columns), set(names) - set(table.columns)
    series = as_list(getattr(table.options, "series", None) or [])
    for name, column in table.columns.items():
        is_code = name in series and (len(series) == 1 or getattr(table.options, "target", None))
        if (column.holds == "labels" or is_code) and (found := names.keys() & set(column.texts)):
            unused -= found
            cells = map_distinct(column.cells, lambda cell: names.get(as_text(cell), as_text(cell)), object)
            columns[name] = Column(cells, column.positions)
    for old in names.keys() & columns.keys():
        before = columns.pop(old)
        after = columns.get(names[old], before)
        cells = np.where(
            map_distinct(after.cells, lambda cell: is_missing(cell) or cell in ("0", 0)), before.cells, ""
        )
        columns[names[old]] = Column(np.where(cells == "", after.cells, cells), after.positions)
    if unused:
        labels = [text for name in table.holding("labels") for text in pd.unique(table.columns[name].texts)]
        raise InputError(
            _(
                "rename: {where} has no label or column {name!r}. Nearest: {near}.",
                where=table.where,
                name=min(unused),
                near=nearest_names(min(unused), [*table.columns, *labels[:5000]]),
            )
        )
    return replace(table, columns=columns)


def _counted(table: Table) -> Table:
    """With a column of ones to add up. If the target names a column, the rows that fill it in count."""
    name = getattr(table.options, "target", None) or COUNT
    own = table.columns.get(name, Column(np.ones(len(table.dates), object), table.lines * 0))
    ones = Column((own.cells != "").astype(float).astype(object), own.positions)
    # Taps to the minute are no timetable, and a few a day need not be days apart.
    step = min(getattr(table.options, "frequency", None) or Frequency.HOURLY, Frequency.HOURLY)
    dates = step.first_instants(step.numbers(table.dates))
    return replace(table, dates=dates, columns=table.columns | {name: ones})


def dated(
    table: Table,
    picks: dict[str, Pick],
    values: dict[str, np.ndarray],
    lone_dates: bool,
    options: FileOptions,
) -> tuple[pd.DatetimeIndex, Frequency, Callable[[np.ndarray], np.ndarray]]:
    """The periods that have a value, their frequency, and which of them each record is in, or else -1."""
    own = [pick.records[~np.isnan(values[name])] for name, pick in picks.items()]
    valued = np.unique(np.concatenate(own)) if len(own) > 1 else own[0]
    if not len(valued):
        raise InputError(_("{where}: {names} has no values.", where=table.where, names=listed(picks)))
    all_rows = table.dates[next(iter(picks.values())).records]
    # Of many series, most have the dates of the one before.
    key = table.dates[valued].tobytes(), all_rows.tobytes(), lone_dates, options
    if _LAST_DATED.get(table, [None])[0] != key:
        _LAST_DATED[table] = key, _periods(table, valued, all_rows, lone_dates, options)
    index, frequency, dates, row_of_date = _LAST_DATED[table][1]
    limits.enforce_shape(table.where, len(index), len(picks))

    def rows_of(records: np.ndarray) -> np.ndarray:
        position = np.searchsorted(dates, table.dates[records]).clip(max=len(dates) - 1)
        return np.where(dates[position] == table.dates[records], row_of_date[position], -1)

    return index.view(), frequency, rows_of


def _periods(
    table: Table, valued: np.ndarray, all_rows: np.ndarray, lone_dates: bool, options: FileOptions
) -> tuple[pd.DatetimeIndex, Frequency, np.ndarray, np.ndarray]:
    """With the distinct dates of the `valued` records, and the period of each."""
    # On the day that a gate opens, the other series tell how long its period is.
    is_new = getattr(options, "total", False) and not np.ptp(table.dates[valued])
    judged = table.records if is_new else valued
    frequency, labels = period_labels(
        table.dates[judged], lambda at: table.place(judged[at]), lone_dates, all_rows, options
    )
    labels = labels[valued] if is_new else labels
    dates, first = np.unique(table.dates[valued], return_index=True)
    index, row_of_date = np.unique(labels[first], return_inverse=True)
    if frequency == Frequency.WEEKLY and options.week_dated_by == "last_day":
        index = index - np.timedelta64(6, "D")
    return pd.DatetimeIndex(index).as_unit("us"), frequency, dates, row_of_date


def frame_of(table: Table, picks: dict[str, Pick], lone_dates: bool) -> tuple[pd.DataFrame, Frequency]:
    """A column for each pick, on the dates that have a value. `lone_dates` allows one far from the rest."""
    values = {name: table.numbers(pick.column, pick.records) for name, pick in picks.items()}
    index, frequency, rows_of = dated(table, picks, values, lone_dates, table.options)
    columns = np.full((len(index), len(picks)), np.nan)
    for at, (name, pick) in enumerate(picks.items()):
        rows = rows_of(pick.records)
        records, column, rows = pick.records[rows >= 0], values[name][rows >= 0], rows[rows >= 0]
        counts = np.bincount(rows, minlength=len(index))
        if counts.max() <= 1:
            columns[rows, at] = column
        elif (how := table.options.aggregate) is None:
            raise _repeated_date(table, records[rows == np.argmax(counts > 1)], frequency)
        elif how == "sum" or (how == "count" and pick.column == COUNT):
            # A sum that lacks a part is not the total.
            columns[:, at] = np.where(counts > 0, np.bincount(rows, column, len(index)), np.nan)
        elif how in ("mean", "count"):
            sums, valued = (
                np.bincount(rows, each, len(index)) for each in (np.nan_to_num(column), ~np.isnan(column))
            )
            np.divide(sums, valued, out=columns[:, at], where=valued > 0)
        else:
            by_date = pd.Series(column).groupby(rows).agg(how)
            columns[by_date.index, at] = by_date
    return pd.DataFrame(columns, index, list(picks)), frequency


def _repeated_date(table: Table, records: np.ndarray, frequency: Frequency) -> InputError:
    date = pd.Timestamp(table.dates[records[0]]).strftime(frequency.iso_format)
    other = table.position(records[1])
    names = [*table.holding("labels"), *code_columns(table)]
    labels = {name: pd.unique(table.columns[name].texts[records]) for name in names}
    differing = [
        f"{name} ({listed(map(shown, found), 3)})" for name, found in labels.items() if len(found) > 1
    ]
    if differing:
        return InputError(
            _(
                "{place} and {other}: the {period} {date} has {count:,} rows. They differ in {labels}. "
                "Set `where` to keep some rows, `aggregate` (sum, mean, ...) to combine them, or `series` "
                "to forecast each apart. If that is a part of the date, say so in `layout`.",
                place=table.place(records[0]),
                other=other,
                period=frequency.noun,
                date=date,
                count=len(records),
                labels=_(" and ").join(differing[:3]),
            )
        )
    return InputError(
        _(
            "{place} and {other}: the {period} {date} has {count:,} rows. Correct the date, or set "
            "`aggregate` (sum, mean, ...) to combine the rows.",
            place=table.place(records[0]),
            other=other,
            period=frequency.noun,
            date=date,
            count=len(records),
        )
    )
