"""A stretch in which a file goes by a longer period than the rest: days that turn into weeks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.periods import Frequency
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.date_ranges import within
from forecast_cli.data.spec import DatasetSpec

_STEPS = {
    Frequency.HOURLY: (1 / 24, 1 / 24),
    Frequency.DAILY: (1, 1),
    Frequency.WEEKLY: (7, 7),
    Frequency.MONTHLY: (28, 31),
    Frequency.QUARTERLY: (89, 92),
    Frequency.YEARLY: (365, 366),
}
"""The least and most days from one date to the next, where none is missing."""
_FEWEST = 4
"""Rows in a stretch. Fewer may be that far apart by chance."""


class _Stretch(NamedTuple):
    frequency: Frequency
    rows: slice


def _coarser(dates: pd.DatetimeIndex, frequency: Frequency) -> Iterator[_Stretch]:
    steps = np.diff(dates.to_numpy()) / np.timedelta64(1, "D")
    longest = steps.max(initial=0)
    for coarser, (least, most) in _STEPS.items():
        if longest >= least and frequency < coarser and (fits := (least <= steps) & (steps <= most)).any():
            for start, stop in stretches(fits):
                if stop + 1 - start >= max(_FEWEST, coarser.periods(3)):
                    yield _Stretch(coarser, slice(start, stop + 1))


def require_one_frequency(values: pd.Series, frequency: Frequency, spec: DatasetSpec, where: str) -> None:
    """A place may open only on Saturdays for a season. Totals, or a file that ends so, are something else."""
    if not any(_coarser(values.index, frequency)):
        return
    values = _used(values, frequency, spec)
    found = list(_coarser(values.index, frequency))
    for coarser, rows in found:
        own, ratio = values.iloc[rows], coarser.days / frequency.days
        near = 2 * max(round(ratio), frequency.season)
        # The one day of the week that stays open is often the busiest.
        around = pd.concat(
            [values.iloc[max(rows.start - near, 0) : rows.start], values.iloc[rows.stop :][:near]]
        )
        usual = around.quantile(0.8) if frequency.by_day else around.mean()
        # A rate of growth has no totals.
        are_totals = values.min() >= 0 and own.iloc[:_FEWEST].median() > ratio**0.45 * usual > 0
        if are_totals or (frequency.by_day and rows.stop == len(values) and len(found) == 1):
            raise InputError(
                _(
                    "{where}: {name} is {frequency}, but from {first} to {last} it has one row for each "
                    "{period}. Keep one frequency, with `start`, `end` or `exclude`. If it was closed between "
                    "those rows, write 0 there.",
                    where=where,
                    name=values.name,
                    frequency=frequency.adjective,
                    first=own.index[0].strftime(frequency.iso_format),
                    last=own.index[-1].strftime(frequency.iso_format),
                    period=coarser.noun,
                )
            )


def _used(values: pd.Series, frequency: Frequency, spec: DatasetSpec) -> pd.Series:
    used = within(values.index, frequency, spec.start, spec.end) & values.notna().to_numpy()
    for span in spec.exclude:
        used &= ~within(values.index, frequency, *span)
    return values[used]


def held_once_published(
    frame: pd.DataFrame, frequency: Frequency, dated_by_last_day: bool, where: str
) -> tuple[pd.DataFrame, list[str]]:
    """A week's searches, read as those of its first day, would be known six days early. Also gives notes."""
    if frequency.unit != "day":
        return frame, []
    filled, alike = frame.notna().to_numpy(), dict[bytes, list[int]]()
    for at in range(frame.shape[1]):
        alike.setdefault(filled[:, at].tobytes(), []).append(at)
    parts, notes = [], []
    for columns in alike.values():
        dates = frame.index[filled[:, columns[0]]]
        if found := list(_coarser(dates, frequency)):
            parts.append(_held(frame.iloc[:, columns].loc[dates], found, frequency, dated_by_last_day))
            notes += [
                notice(
                    "coarser_values",
                    "{where} is {frequency}, but from {first:%Y-%m-%d} to {last:%Y-%m-%d} it has one value for "
                    "each {period} of {names}. There, models see the newest one that was published by then.",
                    where=where,
                    frequency=frequency.adjective,
                    first=dates[rows][0],
                    last=dates[rows][-1],
                    period=coarser.noun,
                    names=listed(parts[-1].columns, 4),
                )
                for coarser, rows in found[:3]
            ]
    if not parts:
        return frame, []
    rest = frame.drop(columns=[name for part in parts for name in part])
    return pd.concat([rest, *parts], axis=1, sort=True)[frame.columns].dropna(how="all"), notes


def _held(
    frame: pd.DataFrame, found: list[_Stretch], frequency: Frequency, dated_by_last_day: bool
) -> pd.DataFrame:
    dates, held = frame.index, frame
    for coarser, rows in found:
        own = frame.iloc[rows]
        published = coarser.ends(own.index)
        if coarser == Frequency.WEEKLY and dated_by_last_day:
            published = own.index + pd.Timedelta(days=1)
        if rows.stop < len(frame):
            last = dates[rows.stop] - pd.Timedelta(days=1)
        else:
            last = published[-1] + pd.Timedelta(days=coarser.days - frequency.days - 1)
        span = pd.date_range(own.index[0], last, freq=frequency.offset(dates[0]), unit=dates.unit)
        newest = own.set_axis(published).reindex(frequency.ends(span), method="ffill").set_axis(span)
        held = pd.concat([held.drop(span, errors="ignore"), newest]).sort_index()
    return held
