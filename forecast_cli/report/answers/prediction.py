"""A prediction in plain words: how many, when the peak is, against last year, and how sure."""

import pandas as pd

from forecast_cli.core.names import TOTAL
from forecast_cli.core.text import _, listed
from forecast_cli.report import bookings, coming
from forecast_cli.report.answers.misses import miss
from forecast_cli.report.labels import weekday_name
from forecast_cli.report.questions import changes, network, periods
from forecast_cli.report.run import Run, expected
from forecast_cli.report.tables.formats import chance, higher_or_lower, percent


def sentences(run: Run) -> list[str]:
    """They are about the total, the only series, or else the largest."""
    if not run.models:
        return [_("There is no forecast.")]
    rows, total = run.table("forecasts", series=run.lead), coming.totals(run, run.lead)
    in_all = (
        []
        if periods.is_the_horizon(run)
        else [_how_many(run, rows, total), _against_last_year(run, rows, total)]
    )
    return [
        *periods.sentences(run),
        *changes.sentences(run),
        *in_all,
        _among_others(run),
        _peak(run, rows),
        bookings.on_hand(run),
        _largest_break(run),
        *_risks(run),
        *_scenario(run, total),
        network.sentence(run) or _largest_part(run),
        _track_record(run),
    ]


def _how_many(run: Run, rows: pd.DataFrame, total: pd.DataFrame) -> str:
    fields = {"target": run.name_of(run.lead), "span": run.span(rows["date"])}
    if len(rows) == 1:
        value = run.with_range(rows["forecast"].iloc[0], rows.iloc[0])
        return _("For {span}, {target} is forecast at {value}.", value=value, **fields)
    amount = expected(total).iloc[0]
    fields["value"] = run.with_range(amount, total.iloc[0])
    if run.is_rate(run.lead):
        return _("Over {span}, {target} is forecast to average {value}.", **fields)
    return _(
        "Over {span}, {target} is forecast to total {value}, and to average {average} per {period}.",
        average=run.amount(amount / len(rows), run.lead),
        period=run.frequency.noun,
        **fields,
    )


def _among_others(run: Run) -> str:
    if not run.many or run.has_total:
        return ""
    return _("It is the largest of the {count:,} series that were forecast.", count=len(run.by_size))


def _peak(run: Run, rows: pd.DataFrame) -> str:
    if rows["forecast"].nunique() < 2:
        return ""
    row = rows.loc[rows["forecast"].idxmax()]
    fields = {"date": run.date_text(row["date"]), "value": run.with_range(row["forecast"], row)}
    if run.frequency.by_day:
        return _("The peak is {weekday} {date}, at {value}.", weekday=weekday_name(row["date"]), **fields)
    return _("The peak is {date}, at {value}.", **fields)


def _against_last_year(run: Run, rows: pd.DataFrame, total: pd.DataFrame) -> str:
    row, back = total.iloc[0], coming.year_back(run, run.lead)
    if pd.notna(row.get("change")):
        history = run.history(run.lead)
        then = history.iloc[-len(rows) - back :][: len(rows)]
        line = _(
            "That is {change} than a year before, when {span} had {value}.",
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
    if len(rows) > back and before > 0 and not run.is_rate(run.lead):
        return _(
            "{span} is forecast at {amount}: {change} than the year before, which had {value}.",
            amount=run.amount(expected(first).sum(), run.lead),
            span=run.span(first["date"]),
            change=higher_or_lower(expected(first).sum() / before - 1),
            value=run.amount(before, run.lead),
        )
    return ""


def _largest_break(run: Run) -> str:
    """One that is under way comes before any other."""
    if (breaks := run.table("breaks", series=run.lead)).empty:
        return ""
    amounts, is_under_way = expected(breaks), pd.notna(breaks.iloc[0].get("so_far"))
    row = breaks.iloc[0] if is_under_way else breaks.loc[amounts.idxmax()]
    fields = {
        "holiday": row["holiday"],
        "length": run.frequency.counted(row["periods"]),
        "start": run.date_text(row["start"]),
        "value": run.with_range(amounts[row.name], row),
    }
    if run.is_rate(run.lead):
        lines = [_("{holiday} ({length} from {start}) averages {value}.", **fields)]
    elif row["whole"]:
        lines = [_("{holiday} ({length} from {start}) totals {value}.", **fields)]
    else:
        lines = [_("{holiday} ({length} of it from {start}) totals {value}.", **fields)]
    if pd.notna(row.get("change")):
        lines.append(_break_against_last_year(run, row))
    if is_under_way and not run.is_rate(run.lead):
        lines.append(_("It is under way, with {so_far} so far.", so_far=run.amount(row["so_far"], run.lead)))
    if pd.notna(row.get("peak")) and row["start"].normalize() < row["end"].normalize():
        day = {"weekday": weekday_name(row["peak"]), "date": f"{row['peak']:%Y-%m-%d}"}
        lines.append(
            _("Its peak is {weekday} {date}, at {value}.", value=run.amount(row["at_peak"], run.lead), **day)
        )
    return " ".join(lines)


def _break_against_last_year(run: Run, row: pd.Series) -> str:
    fields = {"change": higher_or_lower(row["change"]), "value": run.amount(row["last_year"], run.lead)}
    if row["last_year_periods"] == row["periods"] or run.is_rate(run.lead):
        return _("That is {change} than last year's {value}.", **fields)
    length = run.frequency.counted(int(row["last_year_periods"]))
    return _("Per day, that is {change} than last year's {value} in {length}.", length=length, **fields)


def _risks(run: Run) -> list[str]:
    """Of the leading series, and of the one that is likeliest to pass its limit."""
    totals = coming.totals(run)
    if "chance_above" not in totals or totals["chance_above"].isna().all():
        return []
    risk = totals.filter(["chance_above", "scenario_chance_above"]).max(axis="columns").dropna()
    totals = totals.loc[risk.sort_values(ascending=False, kind="stable").index]
    if run.many:
        totals = totals[(totals["series"] == run.lead) | (totals.index == totals.index[0])]
    lines = []
    for row in totals.to_dict("records"):
        series = row.get("series")
        rows = run.table("forecasts", series=series)
        line = _(
            "The chance that {target} passes {limit} in at least one {period} is {chance}.",
            target=run.name_of(series),
            limit=run.with_unit(run.amounts([row["above"]], series)[0]),
            period=run.frequency.noun,
            chance=chance(row["chance_above"]),
        )
        said = [line, _likeliest(run, rows, "chance_above")]
        if share := chance(row.get("scenario_chance_above")):
            said.append(_("Under the scenario, the chance is {chance}.", chance=share))
            if rows["scenario_chance_above"].max() != rows["chance_above"].max():
                said.append(_likeliest(run, rows, "scenario_chance_above"))
        lines.append(" ".join(filter(None, said)))
    return lines


def _likeliest(run: Run, rows: pd.DataFrame, column: str) -> str:
    row = rows.loc[rows[column].idxmax()]
    if len(rows) == 1 or row[column] < 0.01:
        return ""
    return _(
        "It is likeliest on {date}, at {chance}.", date=run.date_text(row["date"]), chance=chance(row[column])
    )


def _scenario(run: Run, total: pd.DataFrame) -> list[str]:
    if "scenario" not in total or pd.isna(value := expected(total, "scenario").iloc[0]):
        return []
    gap = round(value, run.decimals(run.lead)) - round(expected(total).iloc[0], run.decimals(run.lead))
    fields = {"target": run.name_of(run.lead), "value": run.with_range(value, total.iloc[0], "scenario_")}
    fields["gap"] = run.amount(abs(gap), run.lead)
    if gap > 0:
        lines = [_("Under the scenario, {target} comes to {value}: {gap} more than the baseline.", **fields)]
    elif gap < 0:
        lines = [_("Under the scenario, {target} comes to {value}: {gap} less than the baseline.", **fields)]
    else:
        lines = [_("The scenario leaves {target} as it is.", **fields)]
    if not (assumed := run.table("scenario", basis="assumed")).empty:
        said = [
            f"{row.name} "
            + (run.amount(row.value, run.lead) if pd.isna(row.change) else f"{100 * row.change:+g}%")
            for row in assumed.itertuples()
        ]
        lines.append(
            _(
                "These changes are your assumption, not a forecast: {changes}.",
                changes=listed(dict.fromkeys(said), 4),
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
