"""One raw target on its final dates: cut to its span, made each period's own, and summed."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import NO_DATES
from forecast_cli.core.text import _
from forecast_cli.data.checks.ending import finished_rows
from forecast_cli.data.checks.series import check_series
from forecast_cli.data.completeness import PartialSums, never_whole
from forecast_cli.data.cumulative import steps_within_year
from forecast_cli.data.date_ranges import within
from forecast_cli.data.errors import OutsideSpan
from forecast_cli.data.gaps import span_text
from forecast_cli.data.read.raw import RawTable
from forecast_cli.data.resampling import Clock, averaged, summed
from forecast_cli.data.spec import DatasetSpec


@dataclass(frozen=True)
class Target:
    values: pd.Series
    clock: Clock
    first: int
    """The number of its first period."""
    partial_sums: PartialSums | None
    withheld: pd.DatetimeIndex
    """The gaps that `exclude` or `cumulative` made."""
    notes: list[str]
    warnings: list[str]


def frequency_for(table: RawTable, spec: DatasetSpec) -> Frequency:
    """The frequency to forecast at. With `aggregate` alone, minutes become hours."""
    return spec.frequency or (max(table.frequency, Frequency.HOURLY) if spec.aggregate else table.frequency)


def target_from(table: RawTable, spec: DatasetSpec, checked: bool, has_real_dates: bool) -> Target:
    name, frequency = table.frame.columns[0], frequency_for(table, spec)
    uneven = frequency.within_day and frequency.multiple % table.frequency.multiple
    if frequency < table.frequency or uneven:
        raise InputError(
            _(
                "frequency: {name} is {frequency}, and cannot be made {wanted}.",
                name=name,
                frequency=table.frequency.adjective,
                wanted=frequency.adjective,
            )
        )
    dates, own = table.frame.index, Clock.of(table.frame.index, table.frequency)
    rows, notes = int(within(dates, table.frequency, None, spec.end).sum()), list[str]()
    if rows and checked and has_real_dates:
        rows, notes = finished_rows(table, rows, spec)
    if not within(dates[:rows], table.frequency, spec.start, None).any():
        raise OutsideSpan(_nothing_left(table, frequency))
    values, partial_sums = _own_periods(table, rows, own, spec)
    warnings = check_series(values, table, own, spec) if checked else []
    clock = own if frequency == table.frequency else Clock(frequency)
    if clock != own and table.is_rate:
        dated = values.set_axis(own.starts(values.index.to_numpy())).dropna().to_frame()
        values, partial_sums = averaged(dated, own.frequency, clock).iloc[:, 0].dropna(), None
    elif clock != own or spec.aggregate == "count":
        values, partial_sums = _summed(
            values, partial_sums, own, clock, table.parts.is_log, spec.aggregate == "count"
        )
    elif values.hasnans:
        values = values.dropna()
    if spec.exclude:
        every = np.arange(*own.numbers(dates[[0, -1]].to_numpy()) + np.array([0, 1]))
        left_out = own.ending_in(every[_is_excluded(_dates(every, own, dates[0]), own, spec)], clock)
        values = values.drop(left_out, errors="ignore")
    if partial_sums is not None:
        partial_sums = partial_sums.assign(value=values.reindex(partial_sums.index)).dropna(subset="value")
        values = values.drop(partial_sums.index[never_whole(partial_sums)])
    if values.empty:
        raise InputError(_nothing_left(table, frequency))

    first, last = values.index[[0, -1]]
    every = np.arange(first, last + 1)
    index = _dates(every, clock, dates[0] if clock == own else None)
    if partial_sums is not None:
        partial_sums = partial_sums.assign(
            since=partial_sums["since"] - first, until=partial_sums["until"] - first
        )
        partial_sums = partial_sums.set_axis(partial_sums.index - first) if len(partial_sums) else None
    target = pd.Series(_spread(values, every), index, name=name)
    is_withheld = spec.cumulative == "year" or _is_excluded(index, clock, spec)
    is_withheld = np.isnan(target.to_numpy()) & np.asarray(is_withheld, bool)
    withheld = index[is_withheld] if is_withheld.any() else NO_DATES
    return Target(target, clock, first, partial_sums, withheld, notes, warnings)


def _own_periods(
    table: RawTable, rows: int, own: Clock, spec: DatasetSpec
) -> tuple[pd.Series, PartialSums | None]:
    """The first `rows` values by period number, from `start` on."""
    dates, partial_sums = table.frame.index[:rows], table.parts.partial_sums
    values = pd.Series(table.frame.to_numpy()[:rows, 0], own.numbers(dates.to_numpy()))
    if partial_sums is not None:
        # What `end` hides has not been seen.
        last = values.index[-1]
        partial_sums = partial_sums.loc[:last]
        partial_sums = partial_sums.assign(
            **{key: partial_sums[key].mask(partial_sums[key] > last, np.inf) for key in ("since", "until")}
        )
    if spec.cumulative == "year":
        is_whole = ~values.index.isin([] if partial_sums is None else partial_sums.index)
        values, partial_sums = (
            steps_within_year(values[is_whole], dates[is_whole], own.frequency).reindex(values.index),
            None,
        )
    if spec.start:
        inside = within(dates, own.frequency, spec.start, None)
        values, dates = values[inside], dates[inside]
    if spec.exclude:
        values = values.mask(_is_excluded(dates, own, spec))
    return values, partial_sums


def _summed(
    values: pd.Series,
    partial_sums: PartialSums | None,
    own: Clock,
    clock: Clock,
    is_log: bool,
    is_count: bool,
) -> tuple[pd.Series, PartialSums | None]:
    """Hours are made into days first, since a day may do without a quiet hour but a week needs every day."""
    steps = [own, clock]
    if own.frequency < Frequency.DAILY < clock.frequency:
        steps.insert(1, Clock(Frequency.DAILY))
    for finer, coarser in pairwise(steps):
        if is_count and not finer.frequency.within_day:
            values = _with_zeros(values)
        if finer != coarser:
            values, partial_sums = summed(
                values, partial_sums, finer, coarser, is_log and finer.frequency.within_day
            )
            values = values.dropna()
    return (_with_zeros(values) if is_count else values).dropna(), partial_sums


def _with_zeros(counts: pd.Series) -> pd.Series:
    return (
        counts.reindex(range(counts.index[0], counts.index[-1] + 1), fill_value=0.0)
        if len(counts)
        else counts
    )


def _spread(values: pd.Series, every: np.ndarray) -> np.ndarray:
    spread = np.full(len(every), np.nan)
    spread[values.index.to_numpy() - every[0]] = values.to_numpy()
    return spread


def _dates(every: np.ndarray, clock: Clock, like: pd.Timestamp | None) -> pd.DatetimeIndex:
    """The labels of a run of periods. Month ends stay month ends if `like` is one."""
    start = pd.Timestamp(clock.starts(every[:1])[0])
    return _date_range(start, len(every), clock.frequency.offset(like or start))


@lru_cache(maxsize=1024)
def _date_range(start: pd.Timestamp, periods: int, offset: Any) -> pd.DatetimeIndex:
    """pandas makes months one at a time, and many series have the same ones."""
    return pd.date_range(start, periods=periods, freq=offset, unit="us")


def _is_excluded(dates: pd.DatetimeIndex, own: Clock, spec: DatasetSpec) -> np.ndarray:
    return np.any([within(dates, own.frequency, *span) for span in spec.exclude], axis=0)


def _nothing_left(table: RawTable, frequency: Frequency) -> str:
    return _(
        "{name} covers {span}, and no whole {period} of it is left. Check `start`, `end`, `exclude` and "
        "`frequency`.",
        name=table.frame.columns[0],
        span=span_text(table.frame.index, table.frequency),
        period=frequency.noun,
    )
