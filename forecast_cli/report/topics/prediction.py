"""A prediction: how many, when the peak is and how sure that is, with each coming period and what lies behind it."""

import numpy as np
import pandas as pd

from forecast_cli.core.names import LAST_YEAR
from forecast_cli.core.text import N_, _, listed
from forecast_cli.report import charts, colours
from forecast_cli.report.counts import rounded_to_sum
from forecast_cli.report.document import Chart, Line, Plot
from forecast_cli.report.labels import effect_label, one_or_span, paragraph
from forecast_cli.report.run import Run
from forecast_cli.report.run_tables import BRIEF_ROWS, MOST_ROWS
from forecast_cli.report.tables.columns import (
    OF_SCENARIO,
    Headings,
    Layout,
    frame_of,
    listing,
    when,
)
from forecast_cli.report.tables.scores import EVERY_ROW
from forecast_cli.report.tables.table import Columns, Table, filled
from forecast_cli.report.topics import bookings, changes, goals, network, periods
from forecast_cli.report.topics.misses import against_rule, miss
from forecast_cli.report.topics.periods import Period

BRIEF_DATES = 14
"""Where the question was about longer periods."""
MEANS = N_(
    "Some counts are sparse, and their middle values would not add up. So each figure here is the mean, "
    "which forecasts.csv has under `mean`."
)
_BASES = {
    "assumed": N_("your assumption"),
    "learnt": N_("the model, from past dates"),
    "closed": N_("what a closed day counts"),
    "outside": N_("nothing: it is outside the forecast"),
}


def sentences(run: Run) -> list[str]:
    """Return a prediction's answer. It is about the total, the only series, or else the largest."""
    if not run.models:
        return [_("There is no forecast.")]
    main = periods.main_period(run)
    horizon = run.totals(run.lead, table="totals").iloc[0]
    outcome = [periods.outcome(run, main), *goals.goals(run), *changes.sentences(run), _among_others(run)]
    details = [_peak(run), bookings.on_hand(run, horizon), _largest_break(run, main, horizon)]
    risks = [*goals.risks(run, horizon.span), goals.scenario(run, main)]
    return [
        *outcome,
        *details,
        *risks,
        network.sentence(run) or network.shares(run, main, 1),
        _track_record(run),
    ]


def _among_others(run: Run) -> str:
    """Return the sentence that the answer is about the largest of many series, where they have no total."""
    if not run.many or run.has_total:
        return ""
    return _("It is the largest of the {count:,} series that were forecast.", count=len(run.by_size))


def _peak(run: Run) -> str:
    """Return the sentence on the highest period of the whole forecast, with its range."""
    rows = run.of_lead("forecasts")
    if rows["forecast"].nunique() < 2:
        return ""
    row = rows.loc[rows["forecast"].idxmax()]
    words = N_("The peak is expected on {date}, at {value}.")
    return _(words, date=run.day_with_weekday(row.date), value=run.with_range(row.forecast, row))


def _largest_break(run: Run, main: Period, horizon: Period) -> str:
    """Return the sentences on the break that is under way, or else the largest, unless the headline is about it."""
    if (breaks := run.totals(run.lead, table="breaks")).empty:
        return ""
    row = breaks.loc[breaks["forecast"].mask(breaks["so_far"].notna(), np.inf).idxmax()]
    is_said = (row.start, row.stop) == (main.start, main.stop)
    return paragraph(
        "" if is_said else periods.outcome(run, row),
        "" if row.peak == horizon.peak else periods.peak(run, row),
    )


def _track_record(run: Run) -> str:
    """Return the sentences on the model's MAE in its backtest, and on how that compares with last year's rule."""
    if not (size := miss(run, run.main)):
        return ""
    line = _(
        "In a backtest on the latest data, {model} missed by {miss} per {period} on average.",
        model=run.main,
        miss=size,
        period=run.frequency.noun,
    )
    return paragraph(line, against_rule(run, run.main, LAST_YEAR))


def _caption(run: Run) -> str:
    """Return the caption that says what was forecast, and by which model."""
    target = run.data.target if run.is_named else run.subject(len(run.parts))
    return _("Forecast of {target} by {model}", target=target, model=run.main)


def by_date(run: Run) -> Table:
    """Return a row for each series and date, with its ranges and last year's comparable day."""
    last_year = run.table("data").filter(["series", "date", "last_year"])
    chances = {_("above the limit"): "chance_above", _("full"): "chance_full"}
    layout: Layout = [
        "series",
        "date",
        "forecast",
        "range_80",
        "range_95",
        "last_year",
        chances,
        *OF_SCENARIO,
    ]
    most = BRIEF_DATES if "periods" in run.results.tables else EVERY_ROW
    return listing(
        run,
        run.forecasts.merge(last_year, how="left"),
        layout,
        _caption(run),
        notes=[_(MEANS)] * (run.manifest.totals_add == "means"),
        brief=run.brief_rows(run.forecasts, most),
        file="forecasts.csv",
        sheet=_("Ranges"),
    )


def across(run: Run) -> list[Table]:
    """Return the forecast and any scenario with dates down and series across. Only a workbook has them."""
    if run.writer != "workbook" or len(rows := run.forecasts) > MOST_ROWS["workbook"]:
        return []
    wide = rows.pivot(index="date", columns="series", values=list(rows.filter(["forecast", "scenario"])))
    dates = when(run, wide.index.to_frame().assign(series=""))

    def table(column: str, caption: str, sheet: str) -> Table:
        """Return one column of the forecasts as a table, with dates down and series across."""
        values = {
            run.label(name) or run.data.target: run.amounts(wide[column, name], name) for name in run.by_size
        }
        return Table(pd.concat([filled(dates), filled(values)], axis="columns"), caption, sheet=sheet)

    forecast = table("forecast", run.in_unit(_caption(run)), _("Forecast"))
    if "scenario" not in rows:
        return [forecast]
    days, occasions = wide.index.normalize(), dates[_("calendar")]
    for row in run.table("scenario").itertuples():
        for place in np.flatnonzero((days >= row.date.normalize()) & (days <= row.end)):
            occasions[place] = listed(filter(None, [occasions[place], row.name]))
    return [forecast, table("scenario", _("The forecast under the scenario"), _("Scenario"))]


def _pieces(run: Run, series: str) -> pd.DataFrame:
    """Return a row per date, and a column for each effect that does anything. The level makes up the figure shown."""
    if (rows := run.table("explain", series)).empty:
        return rows
    wide = rows.pivot(index="date", columns="effect", values="change")[rows["effect"].unique()].fillna(0)
    wide["level"] += run.table("forecasts", series)["forecast"].to_numpy() - wide.sum(axis="columns")
    return wide.loc[:, (wide != 0).any() | (wide.columns == "level")]


def why(run: Run) -> Table | None:
    """Return the pieces that add up to each forecast of the leading series."""
    if (pieces := _pieces(run, run.lead)).empty:
        return None
    rounded = rounded_to_sum(pieces.to_numpy(), run.cell_decimals())
    columns: Columns = {_("date"): map(run.date_text, pieces.index)}
    for effect, values in zip(pieces, rounded.T, strict=True):
        columns[effect_label(effect)] = run.amounts(
            np.where(values, values, np.nan), signed=effect != "level"
        )
    columns[_("forecast")] = run.amounts(forecast := rounded.sum(axis=1))
    caption = _("What makes up the forecast of {target}", target=run.name_of())
    return Table(filled(columns), run.in_unit(caption), brief=3, priority=forecast, file="explain.csv")


def why_chart(run: Run) -> Chart | None:
    """Return the effects as stacked bars, without the level."""
    return charts.of_each(
        run, _("Why"), _bars, _("What each effect adds to the ordinary level, or takes from it.")
    )


def _bars(run: Run, series: str) -> Plot | None:
    """Return the plot of one series' effects as stacked bars, if it has any besides the level."""
    found = _pieces(run, series).drop(columns="level", errors="ignore")
    bars = [
        Line(effect_label(effect), found[effect], colours.colour(place), "bars")
        for place, effect in enumerate(found)
    ]
    return Plot(run.axis(series), found.index, bars) if bars else None


def scenario(run: Run) -> Table | None:
    """Return the scenario's rows, each with what its figure rests on."""
    if (rows := run.table("scenario")).empty:
        return None
    names: Headings = {
        _("date"): map(one_or_span, rows["date"].astype(str), rows["end"].astype(str)),
        _("name"): "name",
        _("series"): map(run.label, rows["series"].fillna("")),
    }
    basis = {
        _("value"): run.amounts(rows.get("value", ())),
        _("rests on"): [_(_BASES[each]) for each in rows["basis"]],
    }
    return Table(
        frame_of(run, rows, [names, "change", basis]),
        _("The scenario"),
        brief=BRIEF_ROWS,
        file="scenario.csv",
        sheet=_("Assumptions"),
    )
