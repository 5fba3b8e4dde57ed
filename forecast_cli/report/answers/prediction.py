"""A prediction in plain words: how many, when the peak is, against last year, and how sure."""

import pandas as pd

from forecast_cli.core.names import TOTAL
from forecast_cli.core.text import _, listed
from forecast_cli.report import coming
from forecast_cli.report.answers.misses import miss
from forecast_cli.report.labels import weekday_name
from forecast_cli.report.run import Run, expected
from forecast_cli.report.tables.formats import chance, higher_or_lower, percent


def sentences(run: Run) -> list[str]:
    """They are about the total, the only series, or else the largest."""
    if not run.models:
        return [_("There is no forecast.")]
    rows, total = run.table("forecasts", series=run.lead), coming.totals(run, run.lead)
    return [
        *_how_many(run, rows, total),
        _peak(run, rows),
        _against_last_year(run, rows, total),
        _largest_break(run),
        *_risks(run),
        *_scenario(run, total),
        _largest_part(run),
        _track_record(run),
    ]


def _with_range(run: Run, value: float, row: pd.Series) -> str:
    value_text, lower, upper = (
        run.amount(each, run.lead) for each in [value, *row.reindex(["lower_80", "upper_80"])]
    )
    if not lower:
        return value_text
    return _("{value} (80% range: {lower} to {upper})", value=value_text, lower=lower, upper=upper)


def _how_many(run: Run, rows: pd.DataFrame, total: pd.DataFrame) -> list[str]:
    fields = {"target": run.name_of(run.lead), "span": run.span(rows["date"])}
    if len(rows) == 1:
        value = _with_range(run, rows["forecast"].iloc[0], rows.iloc[0])
        lines = [_("For {span}, {target} is forecast at {value}.", value=value, **fields)]
    elif run.data.is_rate:
        value = _with_range(run, expected(total).iloc[0], total.iloc[0])
        lines = [_("Over {span}, {target} is forecast to average {value}.", value=value, **fields)]
    else:
        amount = expected(total).iloc[0]
        lines = [
            _(
                "Over {span}, {target} is forecast to total {value}, and to average {average} per {period}.",
                value=_with_range(run, amount, total.iloc[0]),
                average=run.amount(amount / len(rows), run.lead),
                period=run.frequency.noun,
                **fields,
            )
        ]
    if run.many and not run.has_total:
        lines.append(
            _("It is the largest of the {count:,} series that were forecast.", count=len(run.by_size))
        )
    return lines


def _peak(run: Run, rows: pd.DataFrame) -> str:
    if rows["forecast"].nunique() < 2:
        return ""
    row = rows.loc[rows["forecast"].idxmax()]
    fields = {"date": run.date_text(row["date"]), "value": _with_range(run, row["forecast"], row)}
    if run.frequency.by_day:
        return _("The peak is {weekday} {date}, at {value}.", weekday=weekday_name(row["date"]), **fields)
    return _("The peak is {date}, at {value}.", **fields)


def _against_last_year(run: Run, rows: pd.DataFrame, total: pd.DataFrame) -> str:
    row, back = total.iloc[0], coming.year_back(run, run.lead)
    if pd.notna(row.get("change")):
        history = run.history(run.lead)
        then = history.iloc[-len(rows) - back :][: len(rows)]
        line = _(
            "The total is {change} than a year before, when {span} had {value}.",
            change=higher_or_lower(row["change"]),
            span=run.span(then.index),
            value=run.amount(row["last_year"], run.lead),
        )
        # A holiday that has moved into the span, or out of it, may be the whole difference.
        now, before = (
            span.index[span["holiday"] != ""].normalize().nunique()
            for span in (history.tail(len(rows)), then)
        )
        if run.frequency.by_day and now != before:
            line += " " + _("Days of holiday: {now} now, and {before} then.", now=now, before=before)
        return line
    first = rows.head(back)
    before = coming.last_year(run, run.lead)[first["date"]].sum(skipna=False)
    if len(rows) > back and before > 0:
        return _(
            "{span} is forecast at {amount}: {change} than the year before, which had {value}.",
            amount=run.amount(expected(first).sum(), run.lead),
            span=run.span(first["date"]),
            change=higher_or_lower(expected(first).sum() / before - 1),
            value=run.amount(before, run.lead),
        )
    return ""


def _largest_break(run: Run) -> str:
    if (breaks := run.table("breaks", series=run.lead)).empty:
        return ""
    amounts = expected(breaks)
    row = breaks.loc[amounts.idxmax()]
    fields = {
        "holiday": row["holiday"],
        "length": run.frequency.counted(row["periods"]),
        "start": run.date_text(row["start"]),
        "value": _with_range(run, amounts.max(), row),
    }
    if row["whole"]:
        total = _("{holiday} ({length} from {start}) totals {value}.", **fields)
    else:
        total = _("{holiday} ({length} of it from {start}) totals {value}.", **fields)
    if pd.isna(row.get("change")):
        return total
    fields = {"change": higher_or_lower(row["change"]), "value": run.amount(row["last_year"], run.lead)}
    if row["last_year_periods"] == row["periods"]:
        return f"{total} " + _("That is {change} than last year's {value}.", **fields)
    length = run.frequency.counted(int(row["last_year_periods"]))
    return f"{total} " + _(
        "Per day, that is {change} than last year's {value} in {length}.", length=length, **fields
    )


def _risks(run: Run) -> list[str]:
    """Of the leading series, and of the one that is likeliest to pass its limit."""
    totals = coming.totals(run)
    if "chance_above" not in totals or totals["chance_above"].isna().all():
        return []
    totals = totals.dropna(subset="chance_above").sort_values("chance_above", ascending=False, kind="stable")
    if run.many:
        totals = totals[(totals["series"] == run.lead) | (totals.index == totals.index[0])]
    lines = []
    for row in totals.to_dict("records"):
        series = row.get("series")
        periods = run.table("forecasts", series=series)
        likeliest = periods.loc[periods["chance_above"].idxmax()]
        line = _(
            "The chance that {target} passes {limit} in at least one {period} is {chance}.",
            target=run.name_of(series),
            limit=run.amounts([row["above"]], series)[0],
            period=run.frequency.noun,
            chance=chance(row["chance_above"]),
        )
        if len(periods) > 1 and likeliest["chance_above"] >= 0.01:
            date, share = run.date_text(likeliest["date"]), chance(likeliest["chance_above"])
            line += " " + _("It is likeliest on {date}, at {chance}.", date=date, chance=share)
        lines.append(line)
    return lines


def _scenario(run: Run, total: pd.DataFrame) -> list[str]:
    if "scenario_mean" not in total or pd.isna(value := total["scenario_mean"].iloc[0]):
        return []
    gap = value - expected(total).iloc[0]
    fields = {"target": run.name_of(run.lead), "value": run.amount(value, run.lead)}
    fields["gap"] = run.amount(abs(gap), run.lead)
    if gap > 0:
        lines = [_("Under the scenario, {target} totals {value}: {gap} more than the baseline.", **fields)]
    elif gap < 0:
        lines = [_("Under the scenario, {target} totals {value}: {gap} less than the baseline.", **fields)]
    else:
        lines = [_("The scenario leaves {target} as it is.", **fields)]
    if not (assumed := run.table("scenario", basis="assumed")).empty:
        changes = [f"{row.name} {100 * row.change:+g}%" for row in assumed.itertuples()]
        lines.append(
            _(
                "These changes are your assumption, not a forecast: {changes}.",
                changes=listed(dict.fromkeys(changes), 4),
            )
        )
    return [" ".join(lines)]


def _largest_part(run: Run) -> str:
    if not run.has_total or not run.parts:
        return ""
    part, whole = (expected(coming.totals(run, name)).iloc[0] for name in (run.parts[0], TOTAL))
    if not whole > 0:
        return ""
    return _(
        "The largest part is {series}, with {share} of the total.",
        series=run.parts[0],
        share=percent(part / whole, ".0"),
    )


def _track_record(run: Run) -> str:
    if not (size := miss(run, run.main, run.lead)):
        return ""
    return _(
        "In a backtest on the latest data, {model} missed by {miss} per {period} on average.",
        model=run.main,
        miss=size,
        period=run.frequency.noun,
    )
