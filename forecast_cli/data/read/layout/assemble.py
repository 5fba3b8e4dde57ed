"""Whole dates, from the parts that several headings give."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.text import _
from forecast_cli.data.arrays import day_of
from forecast_cli.data.read.cells import folded
from forecast_cli.data.read.layout.form import Heading, Layout
from forecast_cli.data.read.layout.view import View
from forecast_cli.data.read.layout.years import calendar_years
from forecast_cli.data.spacing import DAY

_MINUTES_A_DAY = 1440
_ENDING = re.compile(r"\bend|_end|w/e|截[至止]|结束")


def assembled_dates(
    view: View, layout: Layout, per_record: Callable[[Heading, np.ndarray], np.ndarray], per_row: int
) -> np.ndarray:
    """Return the date of each record, with NaT where the calendar has no such day or week.

    `per_record` spreads a heading's line over the records, of which `per_row` share a row.
    """
    parts: dict[str, np.ndarray] = {}
    years: tuple = ()
    # A line that is named for a part comes before one that only mentions it.
    for heading in layout.dates:
        line = heading.line
        years = years if "year" in parts else line.years
        parts = {part: per_record(heading, values) for part, values in line.parts.items()} | parts
        if "hour" in line.parts:
            step = per_row if heading.runs_down else 1
    dates, month = parts.get("date"), parts.get("month", parts.get("quarter"))
    if dates is None or (month is not None and "day" not in parts):
        year = parts["year"] if dates is None else pd.DatetimeIndex(dates).year.to_numpy()
        if month is not None and years and len(year):
            year = calendar_years(view.grid, year, month, years, view.options.year_named_by)
        months_in = 0 if month is None or "week" in parts else month - 1
        dates = (12 * (year - 1970) + months_in).astype("datetime64[M]")
    starts = dates = dates.astype("datetime64[s]")
    if "week" in parts and not {"date", "day"} <= parts.keys():  # A week belongs to the year of its Thursday.
        thursdays = np.busday_offset(day_of(starts), parts["week"] - 1, "forward", "Thu")
        dates = (thursdays - 3).astype(dates.dtype)
        dates[thursdays.astype("datetime64[Y]") != starts.astype("datetime64[Y]")] = None
    if "day" in parts:
        starts, dates = dates, dates + (parts["day"] - 1) * DAY
        if (starts == starts.astype("datetime64[M]")).all() and parts["day"].max(initial=0) <= 31:
            dates[dates.astype("datetime64[M]") != starts] = None
    if "weekday" in parts and len(dates):
        dates = _days_of_weeks(view, layout, dates, parts["weekday"])
    if "hour" in parts:
        minutes = _minutes_from_midnight(parts["hour"], dates, step) + parts.get("minute", 0)
        dates = dates + minutes.astype("timedelta64[m]")
    return dates


def _days_of_weeks(view: View, layout: Layout, weeks: np.ndarray, weekdays: np.ndarray) -> np.ndarray:
    """Return the date of each weekday in its week, which holds its date and begins on Monday or as its headings do."""
    own = (day_of(weeks).astype(int) + 3) % 7  # Day 0 is a Thursday.
    order = pd.unique(weekdays[weeks == pd.Series(weeks).mode()[0]])
    into = (own - (order[0] if (np.diff(order) % 7 == 1).all() else 0)) % 7
    names = (folded(heading.caption()) for heading in layout.dates_down)
    if dated_by := view.options.week_dated_by or (any(map(_ENDING.search, names)) and "last_day"):
        into = np.full_like(own, 6 * (dated_by == "last_day"))
    elif (into == 6).any():
        raise refusal(
            "week_in_doubt",
            "{where} dates each week by a {weekday}, which may come before its other days or after them. "
            "Set `week_dated_by` to first_day or last_day.",
            where=view.grid.where,
            weekday=_(pd.Timestamp(weeks[into == 6][0]).day_name()),
        )
    return weeks + ((weekdays - own + into) % 7 - into) * DAY


def _minutes_from_midnight(minutes: np.ndarray, days: np.ndarray, step: int) -> np.ndarray:
    """Return when each period starts, in minutes from its date's midnight.

    Hours 1 to 24 are named by their ends, and a timetable's hours past midnight lie in the next day.
    """
    order = pd.unique(minutes)
    if order.max(initial=0) == _MINUTES_A_DAY == order.min() * len(order):
        return minutes - order.min()
    falls = -np.diff(order)
    if np.sum(falls > 0) == 1 and falls.max() >= 22 * 60 and order[-1] < order[0]:
        is_past_midnight = minutes < order[0]
        first = is_past_midnight.argmax()
        return minutes + _MINUTES_A_DAY * is_past_midnight * (days[first] == days[first - step])
    return minutes
