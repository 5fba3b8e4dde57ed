"""How issued predictions did, in plain words."""

import pandas as pd

from forecast_cli.core.names import BASELINE, SCENARIO
from forecast_cli.core.text import _, listed
from forecast_cli.report.answers.misses import miss, weighed_miss
from forecast_cli.report.questions import abnormal, network
from forecast_cli.report.run import Run, expected
from forecast_cli.report.tables.formats import higher_or_lower, percent


def sentences(run: Run) -> list[str]:
    """Of the newest prediction's model, and of the total, the only series, or else the largest."""
    rows = run.table("forecasts", series=run.lead, model=run.main)
    if rows.empty:
        return [
            _(
                "{model} has no forecast of {target} to score.",
                model=run.main,
                target=run.name_of(run.lead),
            )
        ]
    headline = _(
        "Over {span}, the forecasts of {target} missed by {miss} per {period} on average.",
        span=run.span(rows["date"]),
        target=run.name_of(run.lead),
        miss=miss(run, run.main, run.lead),
        period=run.frequency.noun,
    )
    return [
        headline,
        *_alarms(run),
        _bias(rows),
        _baseline(run, rows),
        _scenario(run),
        _coverage(rows),
        _worst(run, rows),
        abnormal.sentence(run),
        _holiday(run),
        _parts(run),
        network.sentence(run),
    ]


def _alarms(run: Run) -> list[str]:
    recent = run.table("recent")
    row = run.table("recent", series=run.lead).iloc[0]
    span, usual = run.span(row[["start", "end"]]), run.error_text(row["expected_mae"], run.lead)
    facts = []
    if usual:
        size = run.error_text(row["mae"], run.lead)
        facts.append(_("They average {miss}, against {usual} in the backtest.", miss=size, usual=usual))
    if row["unusual"]:
        if row["outside_95"] > 0:
            share = percent(row["outside_95"], ".0")
            facts.append(_("{share} of the values fell outside the 95% range.", share=share))
        verdict = _("Recent errors, {span}, are outside what the backtest led one to expect.", span=span)
        facts.append(_("Check the data, and look for a change that the calendar lacks."))
    elif usual or pd.notna(row["outside_95"]):
        verdict = _("Recent errors, {span}, are within what the backtest led one to expect.", span=span)
    else:
        verdict = _("The prediction has no backtest and no ranges to judge its errors by.")
    lines = [" ".join([verdict, *facts])]
    if run.many:
        unusual = set(recent["series"][recent["unusual"]]) - {run.lead}
        if names := [name for name in run.by_size if name in unusual]:
            lines.append(_("Recent errors are unexpectedly large for {series}.", series=listed(names, 5)))
    return lines


def _bias(rows: pd.DataFrame) -> str:
    if not (actual := rows["actual"].sum()) > 0:
        return ""
    change = higher_or_lower(expected(rows).sum() / actual - 1)
    return _("Taken together, the forecasts were {change} than what came.", change=change)


def _baseline(run: Run, rows: pd.DataFrame) -> str:
    naive = run.table("forecasts", series=run.lead, model=BASELINE)
    both = rows.merge(naive[["origin", "date", "forecast"]], on=["origin", "date"], suffixes=("", "_naive"))
    own, theirs = ((both["actual"] - both[column]).abs().mean() for column in ("forecast", "forecast_naive"))
    if run.main == BASELINE or not theirs > 0:
        return ""
    return _(
        "Their error is {change} than that of seasonal naive, which repeats the value of {season} before.",
        change=higher_or_lower(own / theirs - 1),
        season=run.frequency.counted(run.frequency.season),
    )


def _scenario(run: Run) -> str:
    """On the dates that it moved, since all others would only thin the difference."""
    planned = run.table("forecasts", series=run.lead, model=SCENARIO)
    if planned.empty or (moved := planned.query("forecast != baseline")).empty:
        return ""
    own, base = ((moved["actual"] - moved[column]).abs().mean() for column in ("forecast", "baseline"))
    fields = {"length": run.frequency.counted(moved["date"].nunique())}
    fields |= {"own": run.amount(own, run.lead), "base": run.amount(base, run.lead)}
    if own < base:
        return _(
            "Your scenario helped: on the {length} that it moved, it missed by {own} "
            "on average, and the baseline by {base}.",
            **fields,
        )
    return _(
        "Your scenario did not help: on the {length} that it moved, it missed by {own} "
        "on average, and the baseline by {base}.",
        **fields,
    )


def _holiday(run: Run) -> str:
    """The largest, as it was first forecast."""
    if (rows := run.table("breaks", series=run.lead)).empty:
        return ""
    row = rows.loc[rows["actual"].idxmax()]
    return _(
        "{holiday} came to {actual}. It was forecast at {value}.",
        holiday=row["holiday"],
        actual=run.amount(row["actual"], run.lead),
        value=run.with_range(expected(rows)[row.name], row),
    )


def _coverage(rows: pd.DataFrame) -> str:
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
    row = rows.loc[(rows["actual"] - rows["forecast"]).abs().idxmax()]
    return _(
        "The worst was {date}: {forecast} was forecast, and {actual} came.",
        date=run.date_text(row["date"]),
        forecast=run.amount(row["forecast"], run.lead),
        actual=run.amount(row["actual"], run.lead),
    )


def _parts(run: Run) -> str:
    if not run.many or not (share := weighed_miss(run, run.main)):
        return ""
    count = len(run.parts)
    return _("Weighed by size, the {count:,} series were missed by {share}.", count=count, share=share)
