"""A stretch in which a file goes by a longer period than the rest: days that turn into weeks."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import listed
from forecast_cli.data.gaps import long_runs
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.flow import Flow
from forecast_cli.data.series.reading import Reading
from forecast_cli.data.spacing import DAY

_COARSER = [Frequency.named(name) for name in ("hourly", "daily", "weekly", "monthly", "quarterly", "yearly")]
_FEWEST = 4
"""Rows in a stretch. Fewer may be that far apart by chance."""


def _coarser(dates: pd.DatetimeIndex, frequency: Frequency) -> Iterator[tuple[Frequency, slice]]:
    """Yield each longer period by which a run of the dates is evenly apart, with the rows of that run."""
    steps = np.diff(dates) / DAY
    for coarser in _COARSER:
        # Months and longer periods vary in length.
        is_one_apart = np.abs(steps - coarser.days) < (2.5 if coarser.unit == "month" else 1e-6)
        if frequency < coarser:
            for start, stop in long_runs(is_one_apart, max(_FEWEST, coarser.periods(3)) - 1):
                yield coarser, slice(start, stop + 1)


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
    given: pd.DataFrame, frequency: Frequency, table: Table, reading: Reading
) -> pd.DataFrame:
    """Return daily or weekly keywords in which each value of a coarser stretch holds from the end of its period.

    A week's searches, read as those of its first day, would be known six days early.
    """
    frame, alike = given, defaultdict(list)
    for name, is_valued in zip(given, given.notna().to_numpy().T, strict=True):
        alike[is_valued.tobytes()].append(name)
    for names in alike.values():
        dates = given[names[0]].dropna().index
        for coarser, rows in _coarser(dates, frequency):
            own = dates[rows]
            is_dated_by_end = coarser == Frequency.WEEKLY and table.options.week_dated_by == "last_day"
            published = own + DAY if is_dated_by_end else coarser.ends(own)
            # It lasts until the finer rows begin again, or else until the next value is due.
            stop = [*dates[rows.stop :], published[-1] + pd.Timedelta(days=coarser.days - frequency.days)][0]
            span = pd.date_range(own[0], stop - DAY, freq=frequency.offset(own[0]), unit=own.unit)
            held = given.loc[own, names].set_axis(published).reindex(frequency.ends(span), method="ffill")
            frame = frame.reindex(frame.index.union(span))
            frame.loc[span, names] = held.to_numpy()
            reading.note(
                "coarser_values",
                "{where} is {frequency}, but from {first:%Y-%m-%d} to {last:%Y-%m-%d} it has one value for "
                "each {period} of {names}. There, models see the newest one that was published by then.",
                where=table.where,
                frequency=frequency.adjective,
                first=own[0],
                last=own[-1],
                period=coarser.noun,
                names=listed(names, 4),
            )
    return frame.dropna(how="all")
