"""Whole dates, from the parts that several headings give."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.text import _
from forecast_cli.data.read.cells import folded
from forecast_cli.data.read.layout.form import Heading, Layout
from forecast_cli.data.read.layout.view import View
from forecast_cli.data.read.layout.years import calendar_years

_DAY = np.timedelta64(1, "D")
_MINUTES_A_DAY = 1440
_ENDING = re.compile(r"\bend|_end|w/e|截[至止]|结束")


def assembled_dates(
    view: View, layout: Layout, per_record: Callable[[Heading, np.ndarray], np.ndarray], per_row: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the date of each record, and whether the calendar has that day or week.

    `per_record` spreads a heading's line over the records, of which `per_row` share a row.
    """
    parts: dict[str, np.ndarray] = {}
    years: tuple = ()
    # A line that is named for a part comes before one that only mentions it.
    for heading in layout.dates:
        line = view.line(heading)
        years = years if "year" in parts else line.years
        parts = {part: per_record(heading, values) for part, values in line.parts.items()} | parts
        if heading.role in ("hour", "time"):
            step = per_row if heading.runs_down else 1
    month = parts.get("month", parts.get("quarter"))
    dates = parts.get("date")
    if dates is None or (month is not None and "day" not in parts):
        year = parts["year"] if dates is None else dates.astype("datetime64[Y]").astype(int) + 1970
        if month is not None and (years or dates is not None):
            year = calendar_years(view.grid, year, month, years, view.options)
        months_in = 0 if month is None or "week" in parts else month - 1
        dates = (12 * (year - 1970) + months_in).astype("datetime64[M]")
    dates, exists = dates.astype("datetime64[s]"), np.ones(len(dates), bool)
    if "week" in parts and not {"date", "day"} <= parts.keys():
        fourth = dates.astype("datetime64[D]").astype(int) + 3  # 4 January lies in week 1.
        mondays = (fourth - (fourth + 3) % 7 + 7 * (parts["week"] - 1)).astype("datetime64[D]")
        exists = (mondays + 3).astype("datetime64[Y]") == dates.astype("datetime64[Y]")
        dates = mondays.astype(dates.dtype)
    if "day" in parts:
        starts, dates = dates, dates + (parts["day"] - 1) * _DAY
        if (starts == starts.astype("datetime64[M]")).all() and parts["day"].max(initial=0) <= 31:
            exists &= dates.astype("datetime64[M]") == starts
    if "weekday" in parts and len(dates):
        dates = _days_of_weeks(view, layout, dates, parts["weekday"])
    if "minute" in parts:
        minutes = _minutes_from_midnight(parts["minute"], dates, step) + parts.get("past", 0)
        dates = dates + minutes * np.timedelta64(1, "m")
    return dates, exists


def _days_of_weeks(view: View, layout: Layout, weeks: np.ndarray, weekdays: np.ndarray) -> np.ndarray:
    """Return the date of each weekday in its week, which holds its date and begins on Monday or as its headings do."""
    own = pd.DatetimeIndex(weeks).day_of_week.to_numpy()
    order = pd.unique(weekdays[weeks == pd.Series(weeks).mode()[0]])
    into = (own - (order[0] if (np.diff(order) % 7 == 1).all() else 0)) % 7
    names = (folded(view.name_of(heading)) for heading in layout.dates_down)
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
    return weeks + ((weekdays - own + into) % 7 - into) * _DAY


def _minutes_from_midnight(minutes: np.ndarray, days: np.ndarray, step: int) -> np.ndarray:
    """Return when each period starts, in minutes from its date's midnight.

    Hours 1 to 24 are named by their ends, and a timetable's hours past midnight lie in the next day.
    """
    order = pd.unique(minutes)
    if len(order) > 1 and order.max() == _MINUTES_A_DAY and order.min() * len(order) == _MINUTES_A_DAY:
        return minutes - order.min()
    falls = np.flatnonzero(np.diff(order) < 0)
    if len(falls) == 1 and order[-1] < order[0] and order[falls[0]] - order[falls[0] + 1] >= 22 * 60:
        first = int(np.argmax(minutes < order[0]))
        return minutes + _MINUTES_A_DAY * (minutes < order[0]) * (days[first] == days[first - step])
    return minutes
