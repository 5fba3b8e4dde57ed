"""The total of a period, past or coming: what it is called, and how it compares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.spans import DAY, TO_DATE, Span
from forecast_cli.core.text import N_, _
from forecast_cli.report.labels import dates_in_words, paragraph, period_label, sentence
from forecast_cli.report.run import Run

Period = Any
"""A row of `Run.totals`: one series in one period, with its columns as attributes."""
YEAR = pd.DateOffset(years=1)
A_QUARTER = 92
_SO_FAR = {"month": N_("the month so far ({dates})"), "year": N_("the year so far ({dates})")}
_WEEKS = [
    N_("last week ({dates})"),
    N_("this week ({dates})"),
    N_("the coming week ({dates})"),
    N_("next week ({dates})"),
]
"""The last that has ended, one under way, one that begins with the forecast, and one that begins later."""


def main_period(run: Run, series: str = "") -> Period:
    """Return the total that a prediction leads with.

    It is the first that was asked for and has not ended, one with a goal before any other, or else the horizon's.
    """
    rows, goals = run.totals(series or run.lead), run.totals(run.lead).dropna(subset="goal")["span"]
    rank = 4 * (rows["table"] == "periods") + 2 * (rows["days_to_come"] > 0) + rows["span"].isin(goals)
    # Among days, the longer period that was also asked for says more.
    return rows.loc[(rank + 0.5 * (rows["table"] == "totals") - 0.5 * (rows["kind"] == "day")).idxmax()]


def name_of(run: Run, row: Period, is_short: bool = False) -> str:
    """Return what a sentence calls a period: a month or a year, a holiday with its dates, or else its dates."""
    dates, kind = run.dates_between(max(row.start, run.beginning), row.stop), row.kind
    if row.start < run.beginning:
        return _("{dates}, since the data begins", dates=dates)
    if row.period.endswith(TO_DATE):
        return _(_SO_FAR[kind], dates=dates)
    days_ahead = (row.stop - run.now) / DAY
    if kind == "week" and run.is_briefing and not is_short and -7 < days_ahead < 14:
        return _(_WEEKS[np.searchsorted([0, 6.99, 7], days_ahead)], dates=dates)
    if row.table == "totals" or kind in ("day", "week"):
        return dates
    if kind == "month" and run.is_briefing:
        return dates_in_words(row.start, row.start, Frequency.MONTHLY, is_plain=True)
    if Span.typed(row.period):
        return period_label(row.period)
    return row.period if is_short else _("{holiday} ({dates})", holiday=holiday_name(row), dates=dates)


def holiday_name(row: Period) -> str:
    """Return a break's name, marked if only the part of it inside the forecast is counted."""
    return row.period if row.is_whole else _("{holiday} (part)", holiday=row.period)


def outcome(run: Run, row: Period) -> str:
    """Return the sentences that give a period's total and daily mean, and compare them."""
    is_past, is_rate = row.days_to_come == 0, run.is_rate()
    value = run.amount(row.forecast) if is_past else run.with_range(row.forecast, row)
    if is_past:
        opening = (
            N_("For {period}, {target} averaged {value}")
            if is_rate
            else N_("For {period}, {target} came to {value}")
        )
    elif run.is_briefing:
        opening = N_("For {period}, {target} should reach {value}")
    elif is_rate:
        opening = N_("For {period}, {target} is forecast to average {value}")
    else:
        opening = N_("For {period}, {target} is forecast to total {value}")
    total = [_(opening, period=name_of(run, row), target=run.name_of(), value=value)]
    daily = [_("That is {value} a day", value=run.amount_again(row.forecast / row.days))]
    for words, earlier, days in _comparisons(run, row):
        total.append(_(words, change=run.change(row.forecast, earlier), period=_(row.kind)))
        if differ_in_length(run, row.days, days):
            change = _(words, change=run.change(row.forecast / row.days, earlier / days), period=_(row.kind))
            daily.append(
                _("{change} ({days:g} days against {then:g})", change=change, days=row.days, then=days)
            )
    has_days = run.frequency.by_day and row.days > 1 and not is_rate
    lines = [sentence(*total), sentence(*daily) * bool(has_days), _holidays(row)]
    if row.so_far > 0 and not (is_past or is_rate):
        words = N_("Of the total, {so_far} has been counted, and {to_come} is to come.")
        lines.append(_(words, so_far=run.amount(row.so_far), to_come=run.amount(row.to_come)))
    return paragraph(*lines)


def _comparisons(run: Run, row: Period) -> Iterator[tuple[str, float, float]]:
    """Yield the words, total and days of what a period is compared with. A briefing has the period before too."""
    if row.last_year > 0:
        is_forecast = row.stop - YEAR > run.now
        words = (
            N_("{change} on the forecast for a year before") if is_forecast else N_("{change} on last year")
        )
        yield words, row.last_year, row.last_year_days
    if run.is_briefing and row.previous > 0 and row.kind != "year" and row.start <= run.now:
        yield N_("{change} on the {period} before"), row.previous, row.previous_days


def differ_in_length(run: Run, days: Any, then: Any) -> Any:
    """Return whether totals of so many days need their daily means compared too. A leap day in a year does not."""
    return (abs(days - then) > 0.01 * days) & run.frequency.by_day & (not run.data.rates)


def _holidays(row: Period) -> str:
    """Return a sentence if a holiday has moved into the period or out of it, which may be the whole change."""
    now, then = row.holidays, row.last_year_holidays
    if not (abs(now - then) >= 1 and row.last_year > 0 and now < row.days <= A_QUARTER):
        return ""
    return _("Days of holiday: {now:g}, against {then:g} last year.", now=now, then=then)


def peak(run: Run, row: Period) -> str:
    """Return the sentence on a period's highest day or longer period, unless it has only one."""
    if not (row.at_peak > 0 and row.days > 1.5 * max(run.frequency.days, 1)):
        return ""
    was = N_("The peak was {date}, at {value}.")
    words = was if row.peak < run.now else N_("The peak is expected on {date}, at {value}.")
    return _(words, date=run.day_with_weekday(row.peak), value=run.amount(row.at_peak))


def during(period: Period, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows whose dates lie in the period."""
    return rows[rows["date"].between(period.start, period.stop, "left")]
