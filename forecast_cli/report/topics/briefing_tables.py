"""A briefing's tables and its chart. All their figures are rows of the one table of periods."""

from itertools import repeat

import numpy as np
import pandas as pd

from forecast_cli.core.names import TOTAL
from forecast_cli.core.spans import DAY
from forecast_cli.core.text import _
from forecast_cli.report import charts, colours
from forecast_cli.report.counts import Cell, count, myriad, rounded_to_sum
from forecast_cli.report.document import Chart, Line, Plot
from forecast_cli.report.labels import weekday_name
from forecast_cli.report.run import Run
from forecast_cli.report.tables.columns import changes, occasions
from forecast_cli.report.tables.formats import between, percent
from forecast_cli.report.tables.table import Columns, Table, filled
from forecast_cli.report.topics.periods import YEAR, Period, differ_in_length, during, name_of

MOST_PARTS = 10
"""The rest share one row."""
MOVED_HOLIDAYS = 3
"""Days of holiday that a month must gain or lose for its row to say so."""


class _Figures:
    """Writes one table's amounts in one unit: 万 for a Chinese reader, where they are large enough."""

    def __init__(self, run: Run, typical: float, are_summed: bool) -> None:
        self.run, self.are_summed = run, are_summed
        self.unit = "万" if myriad(typical, run.name_of() + run.unit) else ""

    def column(self, values: pd.Series, has_total: bool = True) -> list[str]:
        """Return the values as cells. If the last is their total, they are rounded so that it is their sum."""
        scaled = values.to_numpy(float) / (1e4 if self.unit else 1)
        decimals = 2 if self.unit else self.run.finest_decimals
        parts = np.flatnonzero(np.isfinite(scaled[:-1]))
        if has_total and self.are_summed and len(parts) > 1 and np.isfinite(scaled[-1]):
            # The total and the largest part stand in sentences too, so the second largest takes up the difference.
            second, largest = parts[np.argsort(scaled[parts], kind="stable")[-2:]]
            scaled[[largest, -1]] = [round(float(scaled[at]), decimals) for at in (largest, -1)]
            scaled[second] += scaled[-1] - scaled[parts].sum()
            scaled[parts] = rounded_to_sum(scaled[None, parts], decimals)[0]
        return [count(value, decimals, is_grouped=not self.unit) for value in scaled]

    def table(self, columns: Columns, caption: str, totals: list[int]) -> Table:
        """Return the table, with its unit in its caption and its rows of totals in bold."""
        return Table(
            filled(columns),
            self.run.in_unit(caption[:1].upper() + caption[1:], self.unit),
            bold=[(row, 0) for row in totals],
        )


def by_series(run: Run, ended: Period, focus: Period) -> Table | None:
    """Return each part's figure, share and changes in the period that has ended, and its forecast."""
    if not run.many:
        return None
    rows = run.totals(span=ended.span).set_index("series")[["forecast", "last_year", "previous"]]
    coming = run.totals(span=focus.span).set_index("series")
    rows["coming"] = coming["forecast"].reindex(rows.index, fill_value=0)
    parts = rows.drop(run.sums, errors="ignore").sort_values("forecast", ascending=False)
    shown, whole = parts.head(MOST_PARTS + (len(parts) == MOST_PARTS + 1)), np.nan
    if run.has_total:
        if len(parts) > len(shown):
            shown.loc[_("Others")] = parts[len(shown) :].sum(skipna=False)
        shown.loc[_("Total")], whole = rows.loc[TOTAL], rows["forecast"][TOTAL]
    values = shown["forecast"]
    figures = _Figures(run, values.median(), run.has_total)
    columns = {
        _("name"): list(shown.index),
        run.dates_between(ended.start, ended.stop): figures.column(values),
    }
    columns[_("share")] = list(map(percent, values / whole))
    columns[_("on last year")] = changes(run, values, shown["last_year"])
    if differ_in_length(run, ended.days, ended.last_year_days) and ended.last_year_days:
        per_day = shown["last_year"] / ended.last_year_days
        columns[_("change per day")] = changes(run, values / ended.days, per_day)
    if ended.kind != "year":
        columns[_("on the {period} before", period=_(ended.kind))] = changes(run, values, shown["previous"])
    if focus.days_to_come:
        columns[_("forecast: {period}", period=name_of(run, focus, is_short=True))] = figures.column(
            shown["coming"]
        )
        peaks = during(focus, run.forecasts).groupby("series")["forecast"].max()
        loads = (peaks / coming["capacity"]).reindex(shown.index)
        columns[_("highest load")] = [percent(load, ".0") for load in loads]
    return figures.table(columns, _("In detail"), [len(shown) - 1] * run.has_total)


def by_date(run: Run, periods: list[Period]) -> Table | None:
    """Return the days or months of these periods, each period followed by its total."""
    inside = [pieces_of(run, row) for row in periods]
    if len(inside[0]) < 2:
        return None
    figures = _Figures(run, inside[0]["forecast"].median(), not run.data.rates)
    blocks = [
        pd.DataFrame(_block(figures, *each), dtype=object) for each in zip(inside, periods, strict=True)
    ]
    name = (
        name_of(run, periods[0])
        if len(periods) == 1
        else run.dates_between(periods[0].start, periods[-1].stop)
    )
    caption = _("{period}, by {step}", period=name, step=_(inside[0]["kind"].iloc[0]))
    totals = np.cumsum(list(map(len, blocks))) - 1
    return figures.table(pd.concat(blocks).fillna("").to_dict("list"), caption, list(totals))


def pieces_of(run: Run, period: Period) -> pd.DataFrame:
    """Return the leading series' rows for the days or months of a period."""
    rows = run.totals(run.lead, is_piece=True)
    return rows[(rows["start"] >= period.start) & (rows["stop"] <= period.stop)]


def _block(figures: _Figures, pieces: pd.DataFrame, period: Period) -> Columns:
    """Return the columns of one period's pieces, and then of its total."""
    run, are_days = figures.run, pieces["kind"].iloc[0] == "day"
    rows = run.totals().loc[[*pieces.index, period.Index]]
    dates, remarks = _days(run, pieces["start"]) if are_days else _months(run, pieces)
    if period.days_to_come:
        counted = np.where(pieces["days_to_come"], "", _("counted"))
        remarks = [" ".join(each).strip() for each in zip(remarks, counted, strict=True)]
    columns: Columns = {_("date"): [*dates, _("average") if run.data.rates else _("Total")]}
    columns[_("remark")] = [*remarks, ""]
    columns[_heading(pieces["days_to_come"])] = figures.column(rows["forecast"])
    ends = rows[["lower_80", "upper_80"]].where(rows["days_to_come"] > 0, axis="index")
    columns[_("likely range")] = list(map(between, *(figures.column(ends[end], False) for end in ends)))
    # A day that last year's holiday lacked is compared with nothing. Even so, last year's month or Spring Festival
    # may be other days than those that the days meet, and then its total is not theirs.
    is_extra = (np.arange(len(rows)) >= period.last_year_days) & (rows["kind"] == "day")
    last_year = rows["last_year"].mask(is_extra & (period.kind == "holiday"))
    if not (np.isclose(last_year.iloc[:-1].sum(), period.last_year) or run.data.rates):
        last_year.iloc[-1 if period.kind == "holiday" else 0 :] = np.nan
    columns[_("last year")] = figures.column(last_year)
    columns[_("on last year")] = changes(run, rows["forecast"], last_year)
    if are_days and run.frequency.within_day:
        columns[_("peak time")] = [*pieces["peak"].dt.strftime("%H:%M"), ""]
        columns[_("at that peak")] = [*figures.column(pieces["at_peak"], False), ""]
    elif are_days and not run.data.rates:
        columns[_("of capacity")] = [
            percent(each, ".0") for each in rows["forecast"] / rows["days"] / rows["capacity"]
        ]
    if are_days and len(booked := run.of_lead("bookings")):
        on_hand = booked.set_index("date")["on_hand"].reindex(pieces["start"])
        whole = on_hand.agg("mean" if run.data.rates else "sum", skipna=False)
        columns[_("on hand")] = figures.column(pd.Series([*on_hand, whole]))
    if period.days_to_come:
        columns[_("scenario")] = figures.column(rows["scenario"])
    return columns


def _heading(days_to_come: pd.Series) -> str:
    """Return what a column of figures is called, by whether all, some or none of its rows are still to come."""
    if days_to_come.all():
        return _("forecast")
    return _("actual or forecast") if days_to_come.any() else _("actual")


def _days(run: Run, days: pd.Series) -> tuple[list[str], list[str]]:
    """Return each day with its weekday, and what the calendar says of it."""
    names = [
        _("{weekday} {date}", weekday=weekday_name(day, True), date=run.dates_between(day, day + DAY))
        for day in days
    ]
    return list(map(Cell, names, days, repeat("yyyy-mm-dd"))), occasions(run, days, repeat(""))


def _moved_holiday(run: Run, month: Period) -> str:
    """Return a remark on a month or a longer period, if last year's is a forecast or had other holidays."""
    if month.stop - YEAR > run.now:
        return _("last year's is a forecast")
    now, then = month.holidays, month.last_year_holidays
    if not (abs(now - then) >= MOVED_HOLIDAYS and month.last_year > 0):
        return ""
    holidays, first, last = run.history()["holiday"], month.start, month.stop - DAY
    names = pd.concat([holidays[first:last], holidays[first - YEAR : last - YEAR]]).replace("", None).mode()
    return (
        _("{name}: {now:g} days off, {then:g} last year", name=names[0], now=now, then=then)
        if len(names)
        else ""
    )


def _months(run: Run, pieces: pd.DataFrame) -> tuple[list[str], list[str]]:
    """Return the name of each month or longer period, and any remark on it."""
    rows = list(pieces.itertuples())
    return [name_of(run, row) for row in rows], [_moved_holiday(run, row) for row in rows]


def chart(run: Run) -> Chart:
    """Return the days or months that have been counted and those to come, beside last year's."""
    rows = run.totals(run.lead, is_piece=True).set_index("start")
    is_past, step = rows["days_to_come"] == 0, rows["kind"].iloc[0]
    coming = rows[~is_past]
    is_own_period = rows["days"].iloc[-1] <= 1.1 * run.frequency.days
    limits = charts.limits(run, run.lead, coming.index) if is_own_period else []
    lines = [
        charts.last_year(rows["last_year"]),
        *limits,
        Line(_("actual"), rows["forecast"][is_past], colours.INK),
    ]
    lines += [charts.scenario(coming["scenario"]), Line(_("forecast"), coming["forecast"])]
    holidays = run.history()["holiday"].reindex(rows.index, fill_value="") if step == "day" else None
    plot = Plot(run.unit, rows.index, lines, charts.bands(coming, {80: _("likely range")}), holidays)
    return Chart(_("The trend by {step}", step=_(step)), {"": plot})
