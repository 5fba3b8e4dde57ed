"""A prediction's totals as tables, and the main one as it adds up over time."""

import pandas as pd

from forecast_cli.core.spans import OF_MONTHS, Span
from forecast_cli.core.text import _, pgettext
from forecast_cli.report import charts, colours
from forecast_cli.report.document import Chart, Line, Plot
from forecast_cli.report.labels import range_label
from forecast_cli.report.run import Run
from forecast_cli.report.run_tables import BRIEF_ROWS
from forecast_cli.report.tables.columns import (
    OF_SCENARIO,
    Headings,
    Layout,
    changes,
    frame_of,
)
from forecast_cli.report.tables.table import Table
from forecast_cli.report.topics.periods import Period, differ_in_length, holiday_name, main_period, name_of


def asked(run: Run) -> Table | None:
    """Return the totals of the periods that were asked for."""
    return _table(run, "periods", _("So far, and to come"), _("Summary"))


def horizon(run: Run) -> Table | None:
    """Return the total of the whole forecast, unless it would be one more beside periods of much the same size."""
    if len(run.totals(table="periods")):
        return None
    rows = run.totals(table="totals")
    return _table(run, "totals", run.dates_between(rows["start"].min(), rows["stop"].max()), _("Summary"))


def breaks(run: Run) -> Table | None:
    """Return the total of each holiday break."""
    return _table(run, "breaks", _("Holiday totals"))


def _table(run: Run, which: str, caption: str, sheet: str = "") -> Table | None:
    """Return the table of the `periods`, the `breaks` or the horizon's `totals`, with the columns that apply."""
    if (every := run.totals(table=which)).empty:
        return None
    rows = run.first_rows(every)
    is_under_way = rows["so_far"].notna() & (rows["so_far"] > 0).any()
    is_uneven = differ_in_length(run, rows["days"], rows["last_year_days"]) & rows["last_year"].notna()
    has_peak = (rows["at_peak"] > 0) & (rows["days"] > 1.5 * run.frequency.days)
    # A cell that says nothing is left empty, and an empty column is left out.
    where_shown = {
        ("so_far", "to_come"): is_under_way,
        ("estimated",): rows["estimated"] > 0,
        ("lower_80", "upper_80"): rows["days_to_come"] != 0,
        ("days", "last_year_days"): is_uneven,
        ("peak", "at_peak"): has_peak,
        ("above",): rows["table"] == "totals",
    }
    rows = rows.assign(
        **{name: rows[name].where(shown) for names, shown in where_shown.items() for name in names}
    )
    names: Headings = {_("period"): "period"}
    if which == "breaks":
        names = {
            _("holiday"): map(holiday_name, rows.itertuples()),
            _("from"): map(run.day_text, rows["start"]),
        }
    sums = {_("so far"): "so_far", _("of it estimated"): "estimated", _("to come"): "to_come"}
    sums[_("average") if run.data.is_rate else _("total")] = "forecast"
    peaks: Headings = {
        _("peak"): [_peak_cell(run, row) for row in rows.itertuples()],
        _("at the peak"): "at_peak",
    }
    aims = {_("limit"): "above", _("goal"): "goal", _("needed per day"): "pace"}
    chances = {_("ever above it"): "chance_above", _("ever full"): "chance_full", _("chance"): "chance_goal"}
    layout: Layout = [
        "series",
        names,
        sums,
        "range_80",
        "last_year",
        _on_last_year(run, rows),
        peaks,
        aims,
        chances,
    ]
    return Table(
        frame_of(run, rows, [*layout, *OF_SCENARIO]),
        run.in_unit(caption),
        brief=BRIEF_ROWS if which == "totals" else run.brief_rows(rows),
        file=f"{which}.csv",
        rows=len(every),
        sheet=sheet,
    )


def _on_last_year(run: Run, rows: pd.DataFrame) -> Headings:
    """Return the columns that compare each total with last year's and, if their lengths differ, its daily mean."""
    now, then = rows["forecast"], rows["last_year"]
    return {
        pgettext("on last year", "change"): changes(run, now, then),
        _("change per day"): changes(run, now / rows["days"], then / rows["last_year_days"]),
        _("days"): "days",
        _("days last year"): "last_year_days",
    }


def _peak_cell(run: Run, row: Period) -> str:
    """Return the date of a peak: an hour within a day, and else a day or longer."""
    return "" if pd.isna(row.peak) else (run.date_text if row.kind == "day" else run.day_text)(row.peak)


def chart(run: Run) -> Chart | None:
    """Return the main period's running total, beside last year's and any goal."""
    if run.totals(table="periods").empty:
        return None
    title = _("{period}, added up", period=name_of(run, main_period(run)))
    return charts.of_each(run, title, _running_total)


def _running_total(run: Run, series: str) -> Plot | None:
    """Return the main period of one series as it adds up, unless it has only one date."""
    row, data = main_period(run, series), run.table("data", series).set_index("date")
    past = data.get("estimate", data["actual"]).fillna(data["actual"])
    coming = run.table("forecasts", series).set_index("date")

    def running(column: str, span: Span) -> pd.Series:
        """Return the cumulative sum over the span, or a rate's running mean: of the past, and then of this column."""
        weights = pd.Series(span.shares(data.index, run.frequency), data.index)
        sums = (past.fillna(coming[column]) * weights).cumsum() / (
            weights.cumsum() if run.is_rate(series) else 1
        )
        return sums[weights > 0]

    span = Span(row.start, row.stop, "")
    whole = running("forecast", span)
    dates, origin = whole.index, coming["origin"].iloc[0]
    if len(dates) < 2:
        return None
    lines = [
        Line(_("so far"), whole[:origin], colours.INK),
        Line(_("goal"), pd.Series(row.goal, dates), colours.MARKED, "dot"),
    ]
    if row.kind in OF_MONTHS and pd.notna(row.last_year):
        before = running("forecast", span.a_year_before()).tail(len(dates))
        lines.insert(0, charts.last_year(before.set_axis(dates[-len(before) :])))
    if "scenario" in coming:
        lines.append(charts.scenario(running("scenario", span)[origin:]))
    lines.append(Line(_("forecast"), whole[origin:]))
    bands = charts.bands(pd.DataFrame([row], dates[-1:]), {80: range_label(80)})
    return Plot(run.axis(series), dates, lines, bands)
