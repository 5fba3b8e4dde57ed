"""How issued predictions did. It is about the total, the only series, or else the largest."""

import pandas as pd

from forecast_cli.core.names import BASELINE, LAST_YEAR, SCENARIO
from forecast_cli.core.text import N_, _, listed
from forecast_cli.report.counts import percent
from forecast_cli.report.labels import (
    model_label,
    one_or_span,
    paragraph,
    period_label,
    plural_noun,
    sentence,
)
from forecast_cli.report.run import Run
from forecast_cli.report.run_tables import BRIEF_ROWS
from forecast_cli.report.tables.columns import COVERAGE, Layout, changes, listing
from forecast_cli.report.tables.formats import higher_or_lower
from forecast_cli.report.tables.table import Columns, Table, filled
from forecast_cli.report.topics import abnormal, network
from forecast_cli.report.topics.misses import (
    against_rule,
    miss,
    weighed_miss,
    with_mae_over_mean,
    worst_first,
)

MOST_STEPS = 14
MOST_WORST, BRIEF_WORST = 10, 5
_SCORES = ["mae", "mae_over_mean", "bias", *COVERAGE]


def sentences(run: Run) -> list[str]:
    """Return a review's answer, which leads with a total. It is of the newest prediction's model."""
    rows = run.of_lead("forecasts", model=run.main)
    if rows.empty:
        return [_("{model} has no forecast of {target} to score.", model=run.main, target=run.name_of())]
    by_period = _(
        "Over {span}, the forecasts of {target} missed by {miss} per {period} on average.",
        span=run.span(rows["date"]),
        miss=miss(run, run.main),
        period=run.frequency.noun,
        target=run.name_of(),
    )
    rule = against_rule(run, run.main, LAST_YEAR) or against_rule(run, run.main, BASELINE)
    return [
        _total(run, rows),
        paragraph(by_period, rule),
        *_alarms(run),
        _scenario(run),
        _coverage(rows),
        _worst(run, rows),
        abnormal.sentence(run),
        _parts(run),
        network.sentence(run),
    ]


def _totals(run: Run, series: str = "") -> pd.DataFrame:
    """Return the holidays and the other periods that have come in, each once, named under `period`."""
    breaks, periods = run.table("breaks", series), run.table("periods", series)
    if (rows := pd.concat([breaks.rename(columns={"holiday": "period"}), periods], ignore_index=True)).empty:
        return rows
    return rows.assign(day=rows["start"].dt.normalize()).drop_duplicates(["series", "period", "day"])


def _total(run: Run, rows: pd.DataFrame) -> str:
    """Return the headline: the largest holiday, else the latest period, else all dates as last forecast."""
    totals, holidays = _totals(run, run.lead), len(run.of_lead("breaks"))
    if len(totals):
        row = totals.loc[totals["actual"][:holidays].idxmax() if holidays else totals["end"].idxmax()]
        name = period_label(row.period)
    else:
        newest = rows.sort_values("origin").drop_duplicates("date", keep="last")
        row = newest[["actual", "forecast"]].agg("mean" if run.is_rate() else "sum")
        name = run.span(rows["date"])
    said = [
        _(
            "For {period}, {target} came to {actual}",
            period=name,
            target=run.name_of(),
            actual=run.amount(row.actual),
        ),
        _("and the forecast was {value}", value=run.with_range(row.forecast, row)),
    ]
    if row.actual > 0:
        said.append(_("{change} than what came", change=higher_or_lower(row.forecast / row.actual - 1)))
    return sentence(*said)


def _alarms(run: Run) -> list[str]:
    """Return the sentences on whether recent errors are larger than the backtest's."""
    row = run.of_lead("recent").iloc[0]
    usual = run.error_text(row.expected_mae)
    said = [N_("They average {miss}, against {usual} in the backtest.")] if usual else []
    if row.unusual:
        verdict = N_("Recent errors, {span}, are outside what the backtest led one to expect.")
        if row.outside_95 > 0:
            said.append(N_("{share} of the values fell outside the 95% range."))
        said.append(N_("Check the data, and look for a change that the calendar lacks."))
    elif usual or pd.notna(row.outside_95):
        verdict = N_("Recent errors, {span}, are within what the backtest led one to expect.")
    else:
        verdict = N_("The prediction has no backtest and no ranges to judge its errors by.")
    fields = {
        "span": run.span([row.start, row.end]),
        "miss": run.error_text(row.mae),
        "share": percent(row.outside_95, ".0"),
    }
    lead = paragraph(*(_(words, usual=usual, **fields) for words in [verdict, *said]))
    others = listed(
        (name for name in run.in_order(run.table("recent", unusual=True))["series"] if name != run.lead), 5
    )
    return [lead, others and _("Recent errors are unexpectedly large for {series}.", series=others)]


def _scenario(run: Run) -> str:
    """Return the sentence on whether the scenario lowered the error.

    It is judged on the dates that it moved, since all others would only thin the difference.
    """
    planned = run.of_lead("forecasts", model=SCENARIO)
    if planned.empty or (moved := planned.query("forecast != baseline")).empty:
        return ""
    own, base = ((moved["actual"] - moved[column]).abs().mean() for column in ("forecast", "baseline"))
    words = (
        N_(
            "Your scenario helped: on the {length} that it moved, it missed by {own} "
            "on average, and the baseline by {base}."
        )
        if own < base
        else N_(
            "Your scenario did not help: on the {length} that it moved, it missed by {own} "
            "on average, and the baseline by {base}."
        )
    )
    return _(
        words,
        length=run.frequency.counted(moved["date"].nunique()),
        own=run.amount(own),
        base=run.amount(base),
    )


def _coverage(rows: pd.DataFrame) -> str:
    """Return the sentence on how many of the actual values the 80% range held, if there was one."""
    if "lower_80" not in rows or (rows := rows.dropna(subset="lower_80")).empty:
        return ""
    held = rows["actual"].between(rows["lower_80"], rows["upper_80"])
    return _(
        "The 80% range held {held:,} of {count:,} values ({share}).",
        held=held.sum(),
        count=len(held),
        share=percent(held.mean(), ".0"),
    )


def _worst(run: Run, rows: pd.DataFrame) -> str:
    """Return the sentence on the forecast with the largest absolute error."""
    row = worst_first(rows).iloc[0]
    return _(
        "The worst was {date}: {forecast} was forecast, and {actual} came.",
        date=run.date_in_words(row.date),
        forecast=run.amount(row.forecast),
        actual=run.amount(row.actual),
    )


def _parts(run: Run) -> str:
    """Return the sentence on the error over many series, weighed by their sizes."""
    if not run.many or not (share := weighed_miss(run, run.table("forecasts", model=run.main))):
        return ""
    return _(
        "Weighed by size, the {count:,} series were missed by {share}.", count=len(run.parts), share=share
    )


def totals(run: Run) -> Table | None:
    """Return the table of each series' holidays and other periods, as they were forecast and as they came."""
    if (every := _totals(run)).empty:
        return None
    rows = run.first_rows(every)  # Those that the table shows.
    errors = {_("error"): changes(run, rows["forecast"], rows["actual"])}
    layout: Layout = [
        "series",
        "period",
        "start",
        "origin",
        "actual",
        "forecast",
        errors,
        "range_80",
        "scenario",
    ]
    return listing(run, every, layout, _("Totals"), brief=run.brief_rows(rows), file="breaks.csv")


def summary(run: Run) -> Table:
    """Return the table of each model's scores."""
    rows = with_mae_over_mean(run, run.of_lead("metrics"), run.main)
    note = _(
        "Bias is the forecast less the actual value. The baselines had only the data of the day of issue."
    )
    caption = _("Issued forecasts of {target}", target=run.name_of())
    return listing(run, rows, ["model", {_("values"): "n"}, *_SCORES], caption, notes=[note], brief=len(rows))


def by_step(run: Run) -> Table | None:
    """Return the errors by step. Many steps are pooled: in whole weeks or days, so that each row has all weekdays."""
    rows = run.of_lead("forecasts")
    if (steps := rows["step"].max()) < 2:
        return None
    width, season = -(-steps // MOST_STEPS), run.frequency.season
    if run.frequency.by_day and width > 1 and steps > 2 * season:
        width = season * -(-width // season)
    error, group = rows["forecast"] - rows["actual"], (rows["step"] - 1) // width
    ends = rows.groupby(group)["step"].agg(["min", "max"]).astype(str)
    heading = _("{periods} ahead", periods=plural_noun(run.frequency))
    columns: Columns = {heading: map(one_or_span, ends["min"], ends["max"])}
    for model in rows["model"].unique():
        own = error.where(rows["model"] == model)
        columns[model_label(model)] = map(run.error_text, own.abs().groupby(group).mean())
        if model == run.main:
            columns[_("its bias")] = [run.error_text(each, signed=True) for each in own.groupby(group).mean()]
    return Table(filled(columns), _("MAE by how far ahead it was forecast"), brief=MOST_STEPS)


def worst(run: Run) -> Table:
    """Return the table of the dates with the largest misses."""
    rows = worst_first(run.of_lead("forecasts", model=run.main)).drop_duplicates("date").head(MOST_WORST)
    layout: Layout = ["date", "origin", "actual", "forecast", {_("error"): "error"}, "range_80"]
    return listing(run, rows, layout, _("The worst misses"), brief=BRIEF_WORST)


def by_series(run: Run) -> Table | None:
    """Return the table of the main model's scores on each series, beside the baselines' and its own backtest's."""
    if not run.many:
        return None
    rows = with_mae_over_mean(run, run.table("metrics", model=run.main), run.main)
    errors = run.table("metrics").pivot(index="series", columns="model", values="mae").add_suffix("_mae")
    rows = rows.join(errors, on="series").merge(run.table("recent")[["series", "expected_mae", "unusual"]])
    rules = {_("MAE of {model}", model=name): f"{name}_mae" for name in (LAST_YEAR, BASELINE)}
    recent = {_("backtest's MAE"): "expected_mae", _("recent errors"): "unusual"}
    layout: Layout = ["series", {_("values"): "n"}, *_SCORES, rules, recent]
    caption = _("{model} by series, from the largest", model=run.main)
    return listing(run, rows, layout, caption, brief=BRIEF_ROWS, file="metrics.csv")
