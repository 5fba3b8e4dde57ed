"""The last rows of a target, which may have been filled in advance or cut off part of the way through."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import coded, notice
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _, ngettext
from forecast_cli.data.checks.part import Part, period_text
from forecast_cli.data.date_ranges import is_confirmed
from forecast_cli.data.read.raw import RawTable
from forecast_cli.data.spec import DatasetSpec

_EARLIEST_ZONE = pd.Timedelta(hours=14)
"""The file may come from anywhere, and the first clocks are this far ahead of UTC."""


def finished_rows(table: RawTable, rows: int, spec: DatasetSpec) -> tuple[int, list[str]]:
    """How many of the first `rows` are for periods that are over and filled in, with notes on the others."""
    values, dates, frequency = table.frame.to_numpy()[:rows, 0], table.frame.index[:rows], table.frequency
    kept, notes = rows, []
    is_recent = (pd.Timestamp.now() - dates[-1]).days <= frequency.days + 1
    if is_recent and (kept := _typed_rows(values, dates, table)) < rows:
        zeros = ngettext(
            "The last row is 0 for a time that has not ended, and is read as blank.",
            "The last {count:,} rows are 0 and run past the present, so they are read as blank.",
            rows - kept,
        )
        notes.append(coded("prefilled_zeros", zeros))
    if kept < 2:
        return kept, notes
    last = dates[kept - 1]
    if table.parts.is_log and frequency.within_day and spec.frequency and not spec.frequency.within_day:
        last, frequency = last.normalize(), Frequency.DAILY
        is_unfinished = _stops_early(table, last)
    else:
        is_unfinished = is_recent and _is_under_way(values[:kept], dates[:kept], frequency, spec)
    if not is_unfinished or is_confirmed(last, frequency, spec):
        return kept, notes
    note = notice(
        "unfinished_period",
        "The last {period}, {date}, is left out, since it seems to be unfinished. If it is whole, set "
        "`confirmed: {date}`.",
        period=frequency.noun,
        date=period_text(last, frequency),
    )
    return int(dates.searchsorted(last)), [*notes, note]


def _typed_rows(values: Array, dates: pd.DatetimeIndex, table: RawTable) -> int:
    """How many rows come before the zeros with which a sheet was filled in advance."""
    now, frequency = pd.Timestamp.now(), table.frequency
    starts, ends = frequency.starts(dates), frequency.ends(dates)
    is_future = starts > pd.Timestamp.now("UTC").tz_localize(None) + _EARLIEST_ZONE
    if len(wrong := np.flatnonzero(is_future & (values != 0))):
        raise InputError(
            _(
                "{where}: {name} is {value:,.10g} on {date}, which has not come yet. Correct the date or "
                "empty the cell. If those rows are plans, set `end` to the last real date.",
                where=table.where,
                name=table.frame.columns[0],
                value=values[wrong[0]],
                date=dates[wrong[0]].strftime(frequency.iso_format),
            )
        )
    typed, ended = int(np.flatnonzero(values).max(initial=-1)) + 1, int((ends <= now).sum())
    # Zeros that run on into the future are days not yet typed in, unless they have lasted as a closure does.
    is_prefilled = starts[-1] > now and ended - typed <= max(frequency.periods(31), 3)
    return typed if is_prefilled and typed else max(typed, ended)


def _is_under_way(values: Array, dates: pd.DatetimeIndex, frequency: Frequency, spec: DatasetSpec) -> bool:
    """By the clock. Today's figure may have been typed after closing, and a week may be dated by its end."""
    if frequency.ends(dates[-1:])[0] <= pd.Timestamp.now():
        return False
    may_be_ended = frequency == Frequency.WEEKLY and dates[-1].weekday() and not spec.week_dated_by
    if not (frequency.by_day or may_be_ended):
        return True
    lag = min(frequency.season, len(values) - 1) if frequency.by_day else 1
    return bool(values[-1] < 0.8 * np.median(values[-1 - lag :: -lag][:3]))


def _stops_early(table: RawTable, day: pd.Timestamp) -> bool:
    """Whether a log ends at a time after which most days, and most of this weekday, had many more rows."""
    assert table.parts.rows is not None
    times = pd.DatetimeIndex(table.parts.rows["time"])
    times = times[(times >= day - pd.Timedelta(weeks=8)) & (times < day + pd.Timedelta(days=1))]
    days = times.normalize()
    is_later = pd.Series(times - days > times.max() - day).groupby(days)
    busy = ((is_later.sum() >= 4) & (is_later.mean() > 0.1)).iloc[:-1]
    return bool(busy.mean() > 0.7 and not busy[busy.index.day_of_week == day.weekday()].mean() < 0.5)


def zero_warnings(part: Part) -> Iterator[str]:
    """Zeros at the end may be a closure or rows that were never filled in, and only the user can tell."""
    values, cycle = part.values, part.frequency.cycle
    start = int(np.flatnonzero(np.nan_to_num(values)).max(initial=-1)) + 1
    if values[-1] != 0 or not start or len(values) - start > part.frequency.periods(366):
        return
    earlier = pd.Series(values[:start]).iloc[-3 * cycle :]
    usual = earlier.groupby(earlier.index % cycle).median()
    zeros = start + np.flatnonzero(values[start:] == 0)
    expected = usual.reindex(zeros % cycle, fill_value=values[start - 1]).to_numpy()
    for row in zeros[expected >= max(part.least, 10)][:1]:
        if not part.is_confirmed(row):
            yield notice(
                "ends_with_zeros",
                "{name} is 0 from {date} to the end, so it is forecast as if it had closed. If those rows were "
                "never filled in, empty them; or else set `confirmed: {date}`.",
                name=part.name,
                date=part.date(row),
            )
