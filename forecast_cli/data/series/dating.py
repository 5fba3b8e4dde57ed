"""The clock that a variable's dates keep to, and the dates that do not belong."""

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import N_
from forecast_cli.data import limits
from forecast_cli.data.arrays import day_of
from forecast_cli.data.clock import Clock
from forecast_cli.data.read.table import Table
from forecast_cli.data.spacing import DAY, EARLIEST, LATEST, frequency_of, minutes_apart
from forecast_cli.data.spec import DatasetSpec

_FINEST_TIMETABLE = Frequency("minute", 5)
"""Times that lie closer than this are those of single events."""


def clock_of(
    table: Table, valued: np.ndarray, row_dates: np.ndarray, spec: DatasetSpec, is_target: bool
) -> Clock:
    """Return the clock of the `valued` records' dates, or raise an error that names a date which does not fit it.

    `row_dates` also has the dates of the rows that are blank.
    """
    distinct, firsts = np.unique(table.dates[valued], return_index=True)

    def about(at: int) -> dict[str, object]:
        """Return the place and the day of one of the distinct dates, as fields of a message."""
        return {"place": table.place(valued[firsts[at]]), "date": day_of(distinct[at])}

    for end in (0, -1):
        if not EARLIEST <= distinct[end] < LATEST:
            raise refusal(
                "far_date", "{place}: {date} is centuries from today. Correct its year.", **about(end)
            )
    if len(distinct) == 1:
        raise refusal(
            "one_date", "{place}: {date} is the only date that has a value; a series needs more.", **about(0)
        )
    frequency = frequency_of(distinct)
    if frequency is None:
        raise refusal(
            "no_frequency",
            "{place}: {date} and the dates after it are about {step:.0f} days apart. A series goes by "
            "minutes, hours, days, weeks, months, quarters or years. If the dates were misread, set "
            "`date_format`.",
            step=np.median(np.diff(distinct) / DAY),
            **about(0),
        )
    every_date = np.union1d(row_dates, distinct)
    if frequency.within_day and is_target and not spec.frequency and (hours := _hours_apart(every_date)):
        raise refusal(
            "hours_apart",
            "{place}: the rows are {hours:g} hours apart, and a series goes by hours or by days. Set "
            "`frequency: daily` to add them up, or `frequency: hourly` if nobody comes in between.",
            hours=hours,
            **about(0),
        )
    # A target's quarters are made into hours later, where it is known which of them to expect.
    keeps_timetable = is_target and spec.aggregate == "sum" and not frequency < _FINEST_TIMETABLE
    if frequency.within_day and table.options.aggregate and not keeps_timetable:
        frequency = _combined_by(distinct, spec.frequency)
    if not (spec.start or spec.end) and (stray := _stray_date(distinct, every_date, frequency)) is not None:
        raise refusal(
            "stray_date",
            "{place}: {date} lies far from all other dates. Correct its year or, if it is right, "
            "set `start` or `end`.",
            **about(stray),
        )
    count, advice = np.ptp(frequency.numbers(distinct)) + 1, N_("Check the years, or keep a shorter span.")
    limits.enforce(about(-1)["place"], count, limits.PERIODS, frequency.counted(count), advice)

    label = _usual_label(distinct, frequency)
    if frequency == Frequency.WEEKLY:
        for odd in np.flatnonzero(pd.DatetimeIndex(distinct).day_of_week != label.weekday()).tolist():
            raise refusal(
                "other_weekday",
                "{place}: {date} is on another weekday than the other weeks. Correct or delete the row.",
                **about(odd),
            )
        label += DAY * (table.options.week_dated_by == "last_day")
    return Clock(frequency, label)


def _usual_label(distinct: np.ndarray, frequency: Frequency) -> pd.Timestamp:
    """Return a date of 2001 on the usual weekday of these dates, or at their usual place in a longer period."""
    dates, new_year = pd.DatetimeIndex(distinct), Clock(frequency).label
    if frequency == Frequency.WEEKLY:
        return new_year + np.bincount(dates.day_of_week).argmax() * DAY
    if frequency.by_day:
        return new_year
    label = new_year.replace(month=np.bincount((dates.month - 1) % frequency.multiple).argmax() + 1)
    return label + pd.offsets.MonthEnd() if np.median(dates.day) >= 25 else label


def _hours_apart(distinct: np.ndarray) -> float:
    """Return the step of rows that evenly divide a day into periods of over an hour, or 0 if they do not."""
    steps = np.diff(distinct) / np.timedelta64(1, "h")
    step = float(np.quantile(steps, 0.5, method="lower"))
    return step if 1 < step <= 12 and np.mean(steps == step) > 0.6 and np.mean(steps < step) < 0.05 else 0


def _combined_by(distinct: np.ndarray, asked: Frequency | None) -> Frequency:
    """Return the period by which `aggregate` combines times of day: hours, or less if asked and the rows have it."""
    on_the_hour = (distinct == distinct.astype("datetime64[h]")).all()
    if asked is None or not asked < Frequency.HOURLY or on_the_hour:
        return Frequency.HOURLY
    return max(asked, minutes_apart(distinct) or asked)


def _stray_date(distinct: np.ndarray, every_date: np.ndarray, frequency: Frequency) -> int | None:
    """Return the position of a date near either end whose year was probably mistyped, or None."""
    gaps = np.diff(distinct) / DAY
    few = min(3, len(distinct) // 4)
    for at in [end for inwards in range(few) for end in (-1 - inwards, inwards)]:
        is_far = gaps[at] > max(300, 12 * frequency.days)
        is_lone = at in (0, -1) and gaps[at] > (frequency.short_gap + 1.5) * frequency.days
        if is_far or (is_lone and _would_fill_a_hole(distinct[at], distinct, frequency)):
            # Between empty rows of the dates around it, a lone value is no slip.
            is_beside = np.abs(every_date - distinct[at]) / DAY < 1.5 * frequency.days
            return at if is_beside.sum() < 3 else None
    return None


def _would_fill_a_hole(date: np.datetime64, distinct: np.ndarray, frequency: Frequency) -> bool:
    """Return whether the same date of a nearby year is the one period that is missing between two others."""
    is_hole = (np.diff(distinct) / DAY / frequency.days).round() == 2
    before, after = distinct[:-1][is_hole], distinct[1:][is_hole]
    moved = (pd.Timestamp(date) + pd.DateOffset(years=years) for years in range(-3, 4))
    return any(((before < other) & (other < after)).any() for other in moved)
