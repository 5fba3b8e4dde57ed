"""A stretch in which a file goes by a longer period than the rest: days that turn into weeks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.periods import Frequency
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import listed
from forecast_cli.data.findings import Finding, note
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.flow import Flow

_COARSER = [Frequency.named(name) for name in ("hourly", "daily", "weekly", "monthly", "quarterly", "yearly")]
_FEWEST = 4
"""Rows in a stretch. Fewer may be that far apart by chance."""


class _Stretch(NamedTuple):
    """Rows that go by a longer period than the rest."""

    frequency: Frequency
    rows: slice


def _coarser(dates: pd.DatetimeIndex, frequency: Frequency) -> Iterator[_Stretch]:
    """Yield each run of dates that are evenly a longer period apart, with that period."""
    steps = np.diff(dates.to_numpy()) / np.timedelta64(1, "D")
    for coarser in (each for each in _COARSER if frequency < each):
        # Months and longer periods vary in length.
        for start, stop in stretches(
            np.abs(steps - coarser.days) < (2.5 if coarser.unit == "month" else 1e-6)
        ):
            if stop + 1 - start >= max(_FEWEST, coarser.periods(3)):
                yield _Stretch(coarser, slice(start, stop + 1))


def require_one_frequency(flow: Flow, where: str) -> None:
    """Raise an error if a stretch of the target has totals of longer periods, or if it ends in such rows.

    A place that opens only on Saturdays for a season passes.
    """
    frequency, is_valued = flow.frequency, ~np.isnan(flow.values)
    if is_valued.all():
        return
    values, dates = flow.values[is_valued], flow.dates[is_valued]
    found = list(_coarser(dates, frequency))
    for coarser, rows in found:
        ratio = coarser.days / frequency.days
        near = 2 * max(round(ratio), frequency.season)
        around = pd.Series([*values[: rows.start][-near:], *values[rows.stop :][:near]], dtype=float)
        # The one day of the week that stays open is often the busiest.
        usual = around.quantile(0.8) if frequency.by_day else around.mean()
        # A rate of growth has no totals.
        are_totals = values.min() >= 0 and np.median(values[rows][:_FEWEST]) > ratio**0.45 * usual > 0
        if are_totals or (frequency.by_day and rows.stop == len(values) and len(found) == 1):
            first, last = dates[rows][[0, -1]].strftime(frequency.iso_format)
            raise refusal(
                "mixed_frequency",
                "{where}: {name} is {frequency}, but from {first} to {last} it has one row for each "
                "{period}. Keep one frequency, with `start`, `end` or `exclude`. If it was closed between "
                "those rows, write 0 there.",
                where=where,
                name=flow.name,
                frequency=frequency.adjective,
                first=first,
                last=last,
                period=coarser.noun,
            )


def held_once_published(
    frame: pd.DataFrame, frequency: Frequency, table: Table
) -> tuple[pd.DataFrame, list[Finding]]:
    """Return keywords in which each value of a coarser stretch holds from the end of its period, and notes on those.

    A week's searches, read as those of its first day, would be known six days early.
    """
    if frequency.unit != "day":
        return frame, []
    alike: dict[bytes, list[str]] = {}
    for name, is_valued in zip(frame, frame.notna().to_numpy().T, strict=True):
        alike.setdefault(is_valued.tobytes(), []).append(name)
    notes = []
    for names in alike.values():
        dates = frame[names[0]].dropna().index
        if found := list(_coarser(dates, frequency)):
            held = _held(frame.loc[dates, names], found, frequency, table.options.week_dated_by == "last_day")
            frame = pd.concat([frame.drop(columns=names), held], axis=1, sort=True)[frame.columns].dropna(
                how="all"
            )
            notes += [
                note(
                    "coarser_values",
                    "{where} is {frequency}, but from {first:%Y-%m-%d} to {last:%Y-%m-%d} it has one value for "
                    "each {period} of {names}. There, models see the newest one that was published by then.",
                    where=table.where,
                    frequency=frequency.adjective,
                    first=dates[rows][0],
                    last=dates[rows][-1],
                    period=coarser.noun,
                    names=listed(names, 4),
                )
                for coarser, rows in found
            ]
    return frame, notes


def _held(
    frame: pd.DataFrame, found: list[_Stretch], frequency: Frequency, dated_by_last_day: bool
) -> pd.DataFrame:
    """Return the columns with each stretch filled, period by period, by the newest value published by then."""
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
