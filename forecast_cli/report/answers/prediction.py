"""A prediction in plain words: how many, when the peak is, against last year, and how sure."""

import pandas as pd

from forecast_cli.core.names import TOTAL
from forecast_cli.core.text import _, listed
from forecast_cli.report.answers.misses import miss
from forecast_cli.report.labels import weekday_name
from forecast_cli.report.tables.formats import chance, higher_or_lower, percent
from forecast_cli.report.view import View, expected


def sentences(view: View) -> list[str]:
    """They are about the total, the only series, or else the largest."""
    if not view.models:
        return [_("There is no forecast.")]
    rows, total = view.table("forecasts", series=view.lead), view.totals(view.lead)
    return [
        *_how_many(view, rows, total),
        _peak(view, rows),
        _against_last_year(view, rows, total),
        _largest_break(view),
        *_risks(view),
        *_scenario(view, total),
        _largest_part(view),
        _track_record(view),
    ]


def _with_range(view: View, value: float, row: pd.Series) -> str:
    value_text, lower, upper = (
        view.amount(each, view.lead) for each in [value, *row.reindex(["lower_80", "upper_80"])]
    )
    if not lower:
        return value_text
    return _("{value} (80% range: {lower} to {upper})", value=value_text, lower=lower, upper=upper)


def _how_many(view: View, rows: pd.DataFrame, total: pd.DataFrame) -> list[str]:
    fields = {"target": view.name_of(view.lead), "span": view.span(rows["date"])}
    if len(rows) == 1:
        value = _with_range(view, rows["forecast"].iloc[0], rows.iloc[0])
        lines = [_("For {span}, {target} is forecast at {value}.", value=value, **fields)]
    else:
        amount = expected(total).iloc[0]
        lines = [
            _(
                "Over {span}, {target} is forecast to total {value}, and to average {average} per {period}.",
                value=_with_range(view, amount, total.iloc[0]),
                average=view.amount(amount / len(rows), view.lead),
                period=view.frequency.noun,
                **fields,
            )
        ]
    if view.many and not view.has_total:
        lines.append(
            _("It is the largest of the {count:,} series that were forecast.", count=len(view.by_size))
        )
    return lines


def _peak(view: View, rows: pd.DataFrame) -> str:
    if rows["forecast"].nunique() < 2:
        return ""
    row = rows.loc[rows["forecast"].idxmax()]
    fields = {"date": view.date_text(row["date"]), "value": _with_range(view, row["forecast"], row)}
    if view.by_day:
        return _("The peak is {weekday} {date}, at {value}.", weekday=weekday_name(row["date"]), **fields)
    return _("The peak is {date}, at {value}.", **fields)


def _against_last_year(view: View, rows: pd.DataFrame, total: pd.DataFrame) -> str:
    row, back = total.iloc[0], view.year_back(view.lead)
    if pd.notna(row.get("change")):
        history = view.history(view.lead)
        then = history.iloc[-len(rows) - back :][: len(rows)]
        line = _(
            "The total is {change} than a year before, when {span} had {value}.",
            change=higher_or_lower(row["change"]),
            span=view.span(then.index),
            value=view.amount(row["last_year"], view.lead),
        )
        # A holiday that has moved into the span, or out of it, may be the whole difference.
        now, before = (
            span.index[span["holiday"] != ""].normalize().nunique()
            for span in (history.tail(len(rows)), then)
        )
        if view.by_day and now != before:
            line += " " + _("Days of holiday: {now} now, and {before} then.", now=now, before=before)
        return line
    first = rows.head(back)
    before = view.last_year(view.lead)[first["date"]].sum(skipna=False)
    if len(rows) > back and before > 0:
        return _(
            "{span} is forecast at {amount}: {change} than the year before, which had {value}.",
            amount=view.amount(expected(first).sum(), view.lead),
            span=view.span(first["date"]),
            change=higher_or_lower(expected(first).sum() / before - 1),
            value=view.amount(before, view.lead),
        )
    return ""


def _largest_break(view: View) -> str:
    if (breaks := view.table("breaks", series=view.lead)).empty:
        return ""
    amounts = expected(breaks)
    row = breaks.loc[amounts.idxmax()]
    fields = {
        "holiday": row["holiday"],
        "length": view.frequency.counted(row["periods"]),
        "start": view.date_text(row["start"]),
        "value": _with_range(view, amounts.max(), row),
    }
    if row["whole"]:
        total = _("{holiday} ({length} from {start}) totals {value}.", **fields)
    else:
        total = _("{holiday} ({length} of it from {start}) totals {value}.", **fields)
    if pd.isna(row.get("change")):
        return total
    fields = {"change": higher_or_lower(row["change"]), "value": view.amount(row["last_year"], view.lead)}
    if row["last_year_periods"] == row["periods"]:
        return f"{total} " + _("That is {change} than last year's {value}.", **fields)
    length = view.frequency.counted(int(row["last_year_periods"]))
    return f"{total} " + _(
        "Per day, that is {change} than last year's {value} in {length}.", length=length, **fields
    )


def _risks(view: View) -> list[str]:
    """Of the leading series, and of the one that is likeliest to pass its limit."""
    totals = view.totals()
    if "chance_above" not in totals or totals["chance_above"].isna().all():
        return []
    totals = totals.dropna(subset="chance_above").sort_values("chance_above", ascending=False, kind="stable")
    if view.many:
        totals = totals[(totals["series"] == view.lead) | (totals.index == totals.index[0])]
    lines = []
    for row in totals.to_dict("records"):
        series = row.get("series")
        periods = view.table("forecasts", series=series)
        likeliest = periods.loc[periods["chance_above"].idxmax()]
        line = _(
            "The chance that {target} passes {limit} in at least one {period} is {chance}.",
            target=view.name_of(series),
            limit=view.amounts([row["above"]], series)[0],
            period=view.frequency.noun,
            chance=chance(row["chance_above"]),
        )
        if len(periods) > 1 and likeliest["chance_above"] >= 0.01:
            date, share = view.date_text(likeliest["date"]), chance(likeliest["chance_above"])
            line += " " + _("It is likeliest on {date}, at {chance}.", date=date, chance=share)
        lines.append(line)
    return lines


def _scenario(view: View, total: pd.DataFrame) -> list[str]:
    if "scenario_mean" not in total or pd.isna(value := total["scenario_mean"].iloc[0]):
        return []
    gap = value - expected(total).iloc[0]
    fields = {"target": view.name_of(view.lead), "value": view.amount(value, view.lead)}
    fields["gap"] = view.amount(abs(gap), view.lead)
    if gap > 0:
        lines = [_("Under the scenario, {target} totals {value}: {gap} more than the baseline.", **fields)]
    elif gap < 0:
        lines = [_("Under the scenario, {target} totals {value}: {gap} less than the baseline.", **fields)]
    else:
        lines = [_("The scenario leaves {target} as it is.", **fields)]
    if not (assumed := view.table("scenario", basis="assumed")).empty:
        changes = [f"{row.name} {100 * row.change:+g}%" for row in assumed.itertuples()]
        lines.append(
            _(
                "These changes are your assumption, not a forecast: {changes}.",
                changes=listed(dict.fromkeys(changes), 4),
            )
        )
    return [" ".join(lines)]


def _largest_part(view: View) -> str:
    if not view.has_total or len(view.by_size) < 2:
        return ""
    part, whole = (expected(view.totals(name)).iloc[0] for name in (view.by_size[1], TOTAL))
    if not whole > 0:
        return ""
    return _(
        "The largest part is {series}, with {share} of the total.",
        series=view.by_size[1],
        share=percent(part / whole, ".0"),
    )


def _track_record(view: View) -> str:
    if not (size := miss(view, view.main, view.lead)):
        return ""
    return _(
        "In a backtest on the latest data, {model} missed by {miss} per {period} on average.",
        model=view.main,
        miss=size,
        period=view.frequency.noun,
    )
