"""The frequency of a set of dates, and dates that do not belong."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import N_, _
from forecast_cli.data import limits
from forecast_cli.data.file_spec import FileOptions

_STEPS = {
    Frequency.DAILY: (1, 4),
    Frequency.WEEKLY: (6, 8),
    Frequency.MONTHLY: (26, 35),
    Frequency.QUARTERLY: (85, 95),
    Frequency.YEARLY: (360, 370),
}
"""The least and most days from one date to the next."""
_DAY = np.timedelta64(1, "D")
EARLIEST, LATEST = np.datetime64("1800-01-01"), np.datetime64("2200-01-01")


def frequency_of(dates: np.ndarray) -> Frequency | None:
    distinct = np.unique(dates[~np.isnat(dates)])
    days = np.unique(distinct.astype("datetime64[D]"))
    if len(distinct) >= 1.5 * len(days) > 0:
        return _minutes(distinct) or Frequency.HOURLY
    if len(days) < 2:
        return None
    # The shorter steps are the series' own; the longer ones are gaps.
    step = np.sort(np.diff(days))[(len(days) - 2) // 4] / _DAY
    for frequency, (least, most) in _STEPS.items():
        if least <= step <= most:
            return frequency
    return None


def _minutes(distinct: np.ndarray) -> Frequency | None:
    """The usual step, if it is minutes that divide an hour and nearly all rows keep to it."""
    steps = np.diff(distinct) / np.timedelta64(1, "m")
    step = float(np.quantile(steps, 0.5, method="lower"))
    if step < 60 and step.is_integer() and 60 % step == 0 and np.mean(steps % step == 0) > 0.95:
        return Frequency("minute", int(step))
    return None


def _hours_apart(dates: np.ndarray) -> float:
    """The step of rows that evenly divide a day, or its opening hours, into periods of over an hour; else 0."""
    steps = np.diff(np.unique(dates)) / np.timedelta64(1, "h")
    step = float(np.quantile(steps, 0.5, method="lower"))
    return step if 1 < step <= 12 and np.mean(steps == step) > 0.6 and np.mean(steps < step) < 0.05 else 0


def _combined_by(distinct: np.ndarray, asked: Frequency | None) -> Frequency:
    """`aggregate` makes hours of times of day, unless `frequency` asks for less and the rows have it."""
    on_the_hour = (distinct == distinct.astype("datetime64[h]")).all()
    if asked is None or not asked < Frequency.HOURLY or on_the_hour:
        return Frequency.HOURLY
    own = _minutes(distinct)
    return own if own and asked < own else asked


def is_regular(dates: np.ndarray) -> bool:
    """Whether the dates fill most of a calendar. A mistyped one at either end does not count."""
    distinct = np.unique(dates[~np.isnat(dates)])
    frequency = frequency_of(distinct)
    # The days of one month, read in another order, are years.
    if frequency is None or frequency == Frequency.YEARLY:
        return False
    steps = np.diff(distinct) / _DAY / max(frequency, Frequency.HOURLY).days
    if len(steps) > 12:
        steps = steps[1:-1]
    return bool(steps.mean() < (3 if frequency.within_day else 1.6))


def period_labels(
    dates: np.ndarray,
    place: Callable[[int], str],
    lone_dates: bool,
    all_rows: np.ndarray,
    options: FileOptions,
) -> tuple[Frequency, np.ndarray]:
    """The frequency, and each date as the label of its period.

    `place` says where a date is, for errors. `all_rows` also has the dates of rows with no value.
    """

    def fault(date: np.datetime64, template: str, **fields: object) -> InputError:
        where = place(int(np.argmax(dates == date)))
        return InputError(_(template, place=where, date=date.astype("datetime64[D]"), **fields))

    distinct = np.unique(dates)
    for date in distinct[[0, -1]]:
        if not EARLIEST <= date < LATEST:
            raise fault(date, N_("{place}: {date} is centuries from today. Correct its year."))
    frequency = frequency_of(distinct)
    if len(distinct) == 1:
        raise fault(
            distinct[0], N_("{place}: {date} is the only date that has a value; a series needs more.")
        )
    if frequency is None:
        step = np.median(np.diff(distinct) / _DAY)
        raise fault(
            distinct[0],
            N_(
                "{place}: {date} and the dates after it are about {step:.0f} days apart. A series goes by "
                "minutes, hours, days, weeks, months, quarters or years. If the dates were misread, set "
                "`date_format`."
            ),
            step=step,
        )
    is_unasked = frequency.within_day and getattr(options, "frequency", frequency) is None
    if is_unasked and (hours := _hours_apart(all_rows)):
        raise fault(
            distinct[0],
            N_(
                "{place}: the rows are {hours:g} hours apart, and a series goes by hours or by days. Set "
                "`frequency: daily` to add them up, or `frequency: hourly` if nobody comes in between."
            ),
            hours=hours,
        )
    if frequency.within_day and options.aggregate:
        frequency = _combined_by(distinct, getattr(options, "frequency", None))
    if not lone_dates and (stray := _mistyped_date(distinct, frequency)) is not None:
        # Between empty rows of the dates around it, a lone value is no slip.
        beside = np.abs(np.unique(all_rows) - stray) / _DAY < 1.5 * frequency.days
        if beside.sum() < 3:
            raise fault(
                stray,
                N_(
                    "{place}: {date} lies far from all other dates. Correct its year or, if it is right, "
                    "set `start` or `end`."
                ),
            )
    count = int(np.ptp(frequency.numbers(distinct[[0, -1]]))) + 1
    advice = _("Check the years, or keep a shorter span.")
    limits.enforce(place(int(dates.argmax())), count, limits.PERIODS, frequency.counted(count), advice)

    days = dates.astype("datetime64[D]")
    if frequency == Frequency.WEEKLY:
        weekdays = days.astype(np.int64) % 7
        odd = weekdays != np.bincount(weekdays).argmax()
        if odd.any():
            raise fault(
                dates[odd][0],
                N_("{place}: {date} is on another weekday than the other weeks. Correct or delete the row."),
            )
        return frequency, days.astype("datetime64[s]")
    if frequency.by_day:
        return frequency, frequency.first_instants(frequency.numbers(dates))
    months = dates.astype("datetime64[M]")
    at_end = np.median((days - months) / _DAY) >= 24
    within = months.astype(np.int64) % frequency.multiple
    months = months - within + np.bincount(within).argmax()
    return frequency, ((months + 1) - _DAY if at_end else months).astype("datetime64[s]")


def _mistyped_date(distinct: np.ndarray, frequency: Frequency) -> np.datetime64 | None:
    """A date at either end whose year was probably mistyped."""
    gaps = np.diff(distinct) / _DAY
    few = min(3, len(distinct) // 4)
    for inwards in range(few):
        for date, gap in ((distinct[-1 - inwards], gaps[-1 - inwards]), (distinct[inwards], gaps[inwards])):
            if gap > max(300, 12 * frequency.days):
                return date
    # Closer by, a lone date gives itself away: in another year it would fill a hole.
    for date, gap in ((distinct[-1], gaps[-1]), (distinct[0], gaps[0])):
        if few and gap > (frequency.short_gap + 1.5) * frequency.days:
            for years in (-3, -2, -1, 1, 2, 3):
                moved = (pd.Timestamp(date) + pd.DateOffset(years=years)).to_datetime64()
                at = np.searchsorted(distinct, moved)
                hole = 0 < at < len(distinct) and distinct[at] != moved
                if hole and 1.5 < gaps[at - 1] / frequency.days < 2.5:
                    return date
    return None
