"""The tables of a prediction: the coming periods, their totals, and what lies behind them."""

import numpy as np
import pandas as pd

from forecast_cli.core.text import N_, _, listed, pgettext
from forecast_cli.report import coming
from forecast_cli.report.counts import count, rounded_to_sum
from forecast_cli.report.labels import date_cell, effect_label, from_to, plural_noun
from forecast_cli.report.run import Run, expected
from forecast_cli.report.tables.columns import adding_up, amounts, names, ranges, when
from forecast_cli.report.tables.formats import chance, percent
from forecast_cli.report.tables.scores import EVERY_ROW
from forecast_cli.report.tables.table import Columns, Table, filled

BRIEF_SERIES = 30
BRIEF_DATES = 14
"""Where the question was about longer periods."""
MEANS = N_(
    "Totals are expected values. A single period's forecast is its middle value, so the periods need not "
    "add up to exactly the total."
)
_BASES = {
    "assumed": N_("your assumption"),
    "learnt": N_("the model, from past dates"),
    "closed": N_("what a closed day counts"),
    "outside": N_("nothing: it is outside the forecast"),
}


def brief(run: Run, rows: pd.DataFrame) -> int:
    """Of a network, the terminal shows the rows of the total."""
    return min(int((rows["series"] == run.lead).sum()), EVERY_ROW) if run.has_total else EVERY_ROW


def _caption(run: Run) -> str:
    target = run.data.target if run.is_named else run.subject(len(run.parts))
    return run.in_unit(_("Forecast of {target} by {model}", target=target, model=run.main))


def _under_scenario(run: Run, rows: pd.DataFrame, column: str) -> Columns:
    (band,) = ranges(run, rows, 80, prefix="scenario_").values()
    return {
        _("scenario"): amounts(run, rows, column),
        _("its 80% range"): band,
        _("its risk"): list(map(chance, rows.get("scenario_chance_above", ()))),
    }


def periods(run: Run, most: int) -> Table | None:
    if (every := run.table("forecasts")).empty:
        return None
    rows = run.in_order(adding_up(run, every, "date", "forecast", "scenario")).head(most)
    groups = rows.groupby("series", sort=False)["date"] if run.many else [(None, rows["date"])]
    rows = rows.assign(last_year=np.concatenate([coming.last_year(run, name)[days] for name, days in groups]))
    columns = names(run, rows) | when(run, rows) | {_("forecast"): amounts(run, rows, "forecast")}
    columns |= ranges(run, rows, 80, 95) | {
        _("last year"): amounts(run, rows, "last_year"),
        _("above the limit"): list(map(chance, rows.get("chance_above", ()))),
    }
    columns |= _under_scenario(run, rows, "scenario")
    return Table(
        filled(columns),
        _caption(run),
        brief=BRIEF_DATES if "periods" in run.results.tables else brief(run, rows),
        file="forecasts.csv",
        rows=len(every),
        sheet=_("Ranges"),
    )


def across(run: Run, column: str, sheet: str, most: int) -> Table | None:
    """Dates down, and series across."""
    if column not in (rows := run.table("forecasts")) or len(rows) > most:
        return None
    rows = adding_up(run, rows, "date", column) if run.many else rows.assign(series="")
    wide = rows.pivot(index="date", columns="series", values=column)
    columns = when(run, wide.index.to_frame())
    if column == "scenario":
        days, occasions = wide.index.normalize(), list(columns[_("calendar")])
        for row in run.table("scenario").itertuples():
            for place in np.flatnonzero((days >= row.date.normalize()) & (days <= row.end)):
                occasions[place] = listed(filter(None, [occasions[place], row.name]))
        columns[_("calendar")] = occasions
    values = {
        run.label(name) or run.data.target: run.amounts(wide[name], name or None)
        for name in run.by_size or [""]
    }
    caption = _("The forecast under the scenario") if column == "scenario" else _caption(run)
    frame = pd.concat([filled(columns), filled(values)], axis="columns")
    return Table(frame, caption, sheet=sheet, is_rearranged=True)


def _totals(run: Run, rows: pd.DataFrame) -> Columns:
    heading = _("average") if run.data.is_rate else _("total")
    return (
        {heading: amounts(run, rows, "forecast")}
        | ranges(run, rows, 80)
        | {
            _("last year"): amounts(run, rows, "last_year"),
            pgettext("on last year", "change"): [
                percent(change, "+z.1") for change in rows.get("change", ())
            ],
        }
    )


def _in_order(run: Run, totals: pd.DataFrame) -> pd.DataFrame:
    totals = totals.assign(
        **{name: expected(totals, name) for name in ("forecast", "scenario") if name in totals}
    )
    return run.in_order(adding_up(run, totals, "start", "forecast", "scenario"))


def by_series(run: Run) -> Table | None:
    if not run.models:
        return None
    rows, every = _in_order(run, coming.totals(run)), run.table("forecasts")
    columns = names(run, rows) | _totals(run, rows)
    if run.manifest.horizon > 1:
        peaks = run.in_order(every.loc[every.groupby("series" if run.many else "model")["forecast"].idxmax()])
        columns[_("peak")] = [run.date_text(row.date) if row.forecast else "" for row in peaks.itertuples()]
        columns[_("at the peak")] = amounts(run, peaks, "forecast")
    columns[_("limit")] = amounts(run, rows, "above")
    columns[_("ever above it")] = list(map(chance, rows.get("chance_above", ())))
    columns |= _under_scenario(run, rows, "scenario")
    caption = (
        _("Totals by series, {span}", span=run.span(every["date"])) if run.many else run.span(every["date"])
    )
    return Table(
        filled(columns),
        run.in_unit(caption),
        [_(MEANS)],
        brief=BRIEF_SERIES * run.many,
        file="totals.csv",
        sheet=_("Summary"),
    )


def breaks(run: Run) -> Table | None:
    if (rows := run.table("breaks")).empty:
        return None
    rows, noun, notes = _in_order(run, rows), plural_noun(run.frequency), []
    columns = names(run, rows) | {
        _("holiday"): [
            name if whole else _("{holiday} (part)", holiday=name)
            for name, whole in rows[["holiday", "whole"]].to_numpy()
        ],
        _("from"): list(map(run.date_text, rows["start"])),
        noun: list(map(count, rows["periods"])),
    }
    columns |= {_("so far"): amounts(run, rows, "so_far")} | _totals(run, rows)
    columns[_("peak day")] = [date_cell(day, run.frequency.DAILY) for day in rows.get("peak", ())]
    columns |= _under_scenario(run, rows, "scenario")
    if not rows["whole"].all():
        notes.append(
            _("(part): the break reaches outside the forecast, and only the part inside is counted.")
        )
    lengths = rows.get("last_year_periods", rows["periods"])
    if (lengths.fillna(rows["periods"]) != rows["periods"]).any():
        columns[_("{periods} last year", periods=noun)] = list(map(count, lengths))
        notes.append(_("Where last year's break had another length, the change is per day."))
    return Table(
        filled(columns), run.in_unit(_("Holiday totals")), notes, brief=brief(run, rows), file="breaks.csv"
    )


def why(run: Run) -> Table | None:
    if (pieces := coming.pieces(run, run.lead)).empty:
        return None
    rounded = rounded_to_sum(pieces.to_numpy(), run.cell_decimals(run.lead))
    columns: Columns = {_("date"): list(map(run.date_text, pieces.index))}
    for effect, values in zip(pieces, rounded.T, strict=True):
        columns[effect_label(effect)] = run.amounts(
            np.where(values, values, np.nan), run.lead, effect != "level"
        )
    columns[_("forecast")] = run.amounts(forecast := rounded.sum(axis=1), run.lead)
    caption = _("What makes up the forecast of {target}", target=run.name_of(run.lead))
    return Table(filled(columns), run.in_unit(caption), brief=3, priority=forecast, file="explain.csv")


def scenario(run: Run) -> Table | None:
    if (rows := run.table("scenario")).empty:
        return None
    spans = zip(rows["date"].dt.strftime("%Y-%m-%d"), rows["end"].dt.strftime("%Y-%m-%d"), strict=True)
    columns = {
        _("date"): [first if first == last else from_to(first, last) for first, last in spans],
        _("name"): list(rows["name"]),
        _("series"): [run.label(name) if name else "" for name in rows["series"].fillna("")],
        _("change"): [percent(change, "+z.1") for change in rows["change"]],
        _("value"): run.amounts(rows.get("value", ()), run.lead),
        _("rests on"): [_(_BASES[basis]) for basis in rows["basis"]],
    }
    return Table(
        filled(columns), _("The scenario"), brief=BRIEF_SERIES, file="scenario.csv", sheet=_("Assumptions")
    )
