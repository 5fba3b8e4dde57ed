"""Rows that hold many periods side by side, and hours that stand apart from their dates."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.data import limits
from forecast_cli.data.read.cells import Cell, each, folded, shown
from forecast_cli.data.read.numbers import is_missing, number
from forecast_cli.data.read.pieces import dated, day_number, is_piece, month_of
from forecast_cli.data.read.spellings import months_named, read_cell
from forecast_cli.data.read.table import Column, Table
from forecast_cli.data.read.years import first_month

VALUE = "value"
"""The name of the one number column of an unfolded table."""
_HOUR = re.compile(
    r"(?:(?:hour|hr|h)[ _]?)?([0-9]{1,2})(?:[时点時點시h]台?|[:h]([0-9]{2})(?::[0-9]{2})?)? ?([ap]m)?"
    r"(?: ?[-~–] ?[0-9:]+ ?(?:[时点時點시h]|[ap]m)?)?(?:시간대)? ?(?:(이전|以?前)|이후|以?[後后降])?"
)


def _hour(cell: Cell) -> float:
    if not (found := _HOUR.fullmatch(folded(cell))) or int(found[1]) > 24:
        return np.nan
    hour = int(found[1]) % 12 + 12 * (found[3] == "pm") if found[3] else int(found[1])
    return hour + int(found[2] or 0) / 60 - bool(found[4])


def _period_columns(table: Table) -> tuple[str, dict[str, int]]:
    """The unit of the columns that are periods within a row, and each one's offset."""
    days = {name: day_number(name) - 1 for name in table.columns if day_number(name)}
    worded = all(not name.isdigit() for name in days)
    if len(days) >= (7 if worded else 28) and sorted(days.values()) == list(range(len(days))):
        # Stations numbered 1 to 30 on daily rows are no days of a month.
        steps = np.diff(np.unique(table.dates)) / np.timedelta64(1, "D")
        if not len(steps) or steps.min() >= min(len(days), 28):
            return "D", days
    if hours := _hour_columns(table):
        return "m", hours
    pieces = [name for name in list(table.columns)[:400] if is_piece(name)]
    by_year = (table.dates == table.dates.astype("datetime64[Y]")).all()
    if not by_year or len(pieces) < 3:
        months = {name: month_of(name) - 1 for name in pieces if months_named(dated(name)) == 1}
        return ("M", months) if len(months) == 12 else ("", {})
    return "Y", dict.fromkeys(pieces, 0)


def _hour_columns(table: Table) -> dict[str, int]:
    """In minutes from the row's midnight. A config that names a number column wants it as it stands."""
    hours = {name: hour for name in table.columns if not np.isnan(hour := _hour(name))}
    if len(hours) < 6 or (table.dates != table.dates.astype("datetime64[D]")).any():
        return {}
    named = {*map(folded, table.options.column_names())} - {*map(folded, table.options.where)}
    named -= {folded(str(getattr(table.options, "series", "")))}
    if getattr(table.options, "series", None) == "all" or named & {*map(folded, table.holding("numbers"))}:
        return {}
    starts = np.array(list(hours.values()))
    steps = np.diff(starts) % 24
    # Stations are numbered too, though not from 0 to 23.
    if (
        np.ptp(steps) > 1e-6
        or not 0 < steps[0] <= 1
        or (all(map(str.isdigit, hours)) and (len(hours), starts.min()) != (24, 0))
    ):
        return {}
    # 1 to 24 name each hour by its end. A timetable's hours past midnight lie in the next day.
    first = 0 if starts[-1] == 24 and len(hours) * steps[0] > 23.99 else starts[0]
    return {name: round(60 * (first + at * steps[0])) for at, name in enumerate(hours)}


def _in_years(years: np.ndarray, pieces: list[str]) -> np.ndarray:
    """The dates of these months, quarters, weeks or days in each year; NaT for those that a year lacks."""
    months = [month_of(piece) for piece in pieces]
    later = np.array(months) < first_month(months)
    distinct, rows = np.unique(years.astype("datetime64[Y]").astype(int) + 1970, return_inverse=True)
    dates = [[read_cell(dated(p, y + n)) for p, n in zip(pieces, later, strict=True)] for y in distinct]
    return np.array(dates, "datetime64[s]")[rows].ravel()


def is_folded(table: Table) -> bool:
    return bool(_period_columns(table)[1])


def unfolded(table: Table) -> Table:
    """A row for each of the hours, days (第1天, 第2天, ...) or months (1月, 2月, ...) that stood side by side."""
    unit, offsets = _period_columns(table)
    if not offsets:
        return table
    # A station may be labelled by a number.
    keys = [*table.holding("labels"), *table.options.where, getattr(table.options, "series", None)]
    labels = [name for name in table.columns if name in keys and name not in offsets]
    others = [name for name in table.measures if name not in offsets and name not in labels]
    limits.enforce_shape(table.where, len(table.dates) * len(offsets), len(labels) + 1)
    records = np.repeat(np.arange(len(table.dates)), len(offsets))
    starts = table.dates[records]
    if unit == "Y":
        dates = _in_years(table.dates, list(offsets))
    else:
        dates = starts.astype(f"datetime64[{unit}]") + np.tile(list(offsets.values()), len(table.dates))
    cells = np.column_stack([table.columns[name].cells for name in offsets]).ravel()
    wide = replace(
        table,
        dates=dates.astype("datetime64[s]"),
        columns={
            name: Column(table.columns[name].cells[records], table.columns[name].position) for name in labels
        }
        | {VALUE: Column(cells, table.columns[next(iter(offsets))].position)},
        lines=table.lines[records],
        headings=np.tile(np.array(list(offsets), dtype=object), len(table.dates)),
        ignored=(*table.ignored, *(_("column {column}", column=name) for name in others)),
    )
    kept = ~each(cells, is_missing)
    months = starts.astype("datetime64[M]")
    if unit == "Y" or (unit == "D" and 28 <= len(offsets) <= 31 and (starts == months).all()):
        overflow = kept & (np.isnat(dates) if unit == "Y" else dates.astype("datetime64[M]") != months)
        if len(wrong := np.flatnonzero(overflow & (each(cells, number, float) != 0))):
            at = int(wrong[0])
            raise InputError(
                _(
                    "{place}: {month} has no such day, yet it holds {cell}.",
                    place=wide.place(at, VALUE),
                    month=months[at].astype("datetime64[Y]") if unit == "Y" else months[at],
                    cell=shown(cells[at]),
                )
            )
        kept &= ~overflow
    return wide.keep(np.flatnonzero(kept))


def with_hours(table: Table) -> Table:
    """Adds a column of hours to dates that repeat."""
    for name, column in table.columns.items():
        if (
            re.fullmatch(r"小[时時]|[时時]([间間段刻]|間帯)?|시간|hour|hr|time", folded(name))
            and pd.Index(table.dates).has_duplicates
        ):
            hours = each(column.cells, _hour, float)
            if not np.isnan(hours).any() and (table.dates == table.dates.astype("datetime64[D]")).all():
                dates = table.dates + np.round(hours * 3600).astype("timedelta64[s]")
                return replace(
                    table, dates=dates, columns={n: c for n, c in table.columns.items() if n != name}
                )
    return table
