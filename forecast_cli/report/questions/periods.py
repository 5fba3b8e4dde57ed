"""Where will the year end, and will the goal be met?"""

import pandas as pd

from forecast_cli.core.spans import DAY, Span
from forecast_cli.core.text import _, pgettext
from forecast_cli.report import charts, colours
from forecast_cli.report.document import Band, Block, Chart, Line, Plot
from forecast_cli.report.labels import period_label, range_label
from forecast_cli.report.run import Run, expected
from forecast_cli.report.tables.columns import adding_up, amounts, names, ranges
from forecast_cli.report.tables.formats import chance, higher_or_lower, percent
from forecast_cli.report.tables.table import Table, filled

MOST_GOALS = 3
BRIEF_ROWS = 30


def main_period(run: Run, series: str | None) -> pd.Series:
    """The first that has not ended. One for which the leading series has a goal goes before any other."""
    rows, of_lead = run.table("periods", series=series), run.table("periods", series=run.lead)
    with_goal = of_lead["period"][of_lead["goal"].notna()] if "goal" in of_lead else ()
    return rows.loc[(2 * (rows["days_to_come"] > 0) + rows["period"].isin(with_goal)).idxmax()]


def is_the_horizon(run: Run) -> bool:
    """Whether the main period is just the dates that are forecast, so that its sentence says their total."""
    if run.table("periods", series=run.lead).empty:
        return False
    row, dates = main_period(run, run.lead), pd.DatetimeIndex(run.table("forecasts", series=run.lead)["date"])
    return (row["start"], row["end"] + DAY) == (run.frequency.starts(dates)[0], run.frequency.ends(dates)[-1])


def sentences(run: Run) -> list[str]:
    if (rows := run.table("periods")).empty or run.table("periods", series=run.lead).empty:
        return []
    row = main_period(run, run.lead)
    goals = run.in_order(rows.dropna(subset="goal")) if "goal" in rows else rows[:0]
    return [_outcome(run, row), *(_goal(run, each) for _at, each in goals.head(MOST_GOALS).iterrows())]


def _outcome(run: Run, row: pd.Series) -> str:
    fields = {
        "period": period_label(row["period"]),
        "target": run.name_of(run.lead),
        "value": run.with_range(row["forecast"], row),
    }
    fields |= {key: run.amount(row[key], run.lead) for key in ("so_far", "to_come")}
    if not row["days_to_come"]:
        line = _("For {period}, {target} came to {so_far}.", **fields)
    elif run.is_rate(run.lead):
        line = _("For {period}, {target} is forecast to average {value}.", **fields)
    elif row["so_far"]:
        line = _(
            "For {period}, {target} is forecast to total {value}: {so_far} so far, and {to_come} to come.",
            **fields,
        )
    else:
        line = _("For {period}, {target} is forecast to total {value}.", **fields)
    if not row["last_year"] > 0:
        return line
    change, before = (
        higher_or_lower(row["forecast"] / row["last_year"] - 1),
        run.amount(row["last_year"], run.lead),
    )
    return f"{line} " + _("That is {change} than last year's {value}.", change=change, value=before)


def _goal(run: Run, row: pd.Series) -> str:
    series, is_rate = row.get("series"), run.is_rate(row.get("series"))
    fields = {
        "period": period_label(row["period"]),
        "target": run.name_of(series),
        "goal": run.amount(row["goal"], series),
    }
    if row["so_far"] >= row["goal"] and not (is_rate and row["days_to_come"]):
        return _("For {period}, {target} has already reached the goal of {goal}.", **fields)
    if not row["days_to_come"]:
        return _("For {period}, {target} fell short of the goal of {goal}.", **fields)
    lines = []
    if share := chance(row.get("chance_goal")):
        lines.append(
            _(
                "The chance that {target} reaches the goal of {goal} for {period} is {chance}.",
                chance=share,
                **fields,
            )
        )
    fields |= {"needed": run.amount(row["pace"], series), "date": f"{row['end']:%Y-%m-%d}"}
    fields["pace"] = run.amount(row["to_come"] / (1 if is_rate else row["days_to_come"]), series)
    lines.append(
        _("The goal needs an average of {needed} through {date}; the forecast is {pace}.", **fields)
        if is_rate
        else _("The goal needs {needed} a day through {date}; the forecast is {pace} a day.", **fields)
    )
    if share := chance(row.get("scenario_chance_goal")):
        lines.append(_("Under the scenario, the chance is {chance}.", chance=share))
    return " ".join(lines)


def blocks(run: Run, most: int) -> list[Block | None]:
    return [] if run.table("periods").empty else [_table(run, most), _chart(run)]


def _table(run: Run, most: int) -> Table:
    every = run.table("periods")
    rows = run.in_order(adding_up(run, every, "period", "so_far", "forecast", "scenario")).head(most)
    if not run.data.rates:  # So that each row adds up as it is shown.
        rounded = [[cell.value for cell in amounts(run, rows, key)] for key in ("forecast", "so_far")]  # type: ignore[attr-defined]
        rows = rows.assign(to_come=[whole - past for whole, past in zip(*rounded, strict=True)])
    changes = (rows["forecast"] / rows["last_year"] - 1).where(rows["last_year"] > 0)
    columns = names(run, rows) | {
        _("period"): list(rows["period"]),
        _("so far"): amounts(run, rows, "so_far"),
        _("of it estimated"): amounts(run, rows.replace({"estimated": {0: None}}), "estimated"),
        _("to come"): amounts(run, rows, "to_come"),
        _("average") if run.data.is_rate else _("total"): amounts(run, rows, "forecast"),
    }
    columns |= ranges(run, rows, 80) | {
        _("last year"): amounts(run, rows, "last_year"),
        pgettext("on last year", "change"): [percent(change, "+z.1") for change in changes],
        _("goal"): amounts(run, rows, "goal"),
        _("chance"): list(map(chance, rows.get("chance_goal", ()))),
        _("needed per day"): amounts(run, rows, "pace"),
        _("scenario"): amounts(run, rows, "scenario"),
        _("its chance"): list(map(chance, rows.get("scenario_chance_goal", ()))),
    }
    caption = run.in_unit(_("So far, and to come"))
    return Table(filled(columns), caption, brief=BRIEF_ROWS, file="periods.csv", rows=len(every))


def _chart(run: Run) -> Chart | None:
    chosen = [
        name for name in charts.sample(run, charts.MOST_EXPLAINED) if len(run.table("periods", series=name))
    ]
    plots = {run.label(series or ""): _running_total(run, series) for series in chosen}
    plots = {name: plot for name, plot in plots.items() if len(plot.dates) > 1}
    return (
        Chart(_("{period}, added up", period=period_label(main_period(run, chosen[0])["period"])), plots)
        if plots
        else None
    )


def _running_total(run: Run, series: str | None) -> Plot:
    row, data = main_period(run, series), run.table("data", series=series).set_index("date")
    past = data.get("estimate", data["actual"]).fillna(data["actual"])
    coming = run.table("forecasts", series=series).set_index("date")

    def running(values: pd.Series, span: Span) -> pd.Series:
        shares = pd.Series(span.shares(values.index, run.frequency), values.index)
        sums = (values * shares).cumsum() / (shares.cumsum() if run.is_rate(series) else 1)
        return sums[shares > 0]

    span = Span.typed(row["period"]) or Span(row["start"], row["end"] + DAY, "")
    whole = running(past.fillna(expected(coming)), span)
    dates, origin = whole.index, coming["origin"].iloc[0]
    lines = [Line(_("so far"), whole[:origin], colours.INK)]
    if span.name and pd.notna(row["last_year"]):
        before = running(past, span.a_year_before()).tail(len(dates))
        lines.insert(0, Line(_("last year"), before.set_axis(dates[-len(before) :]), colours.BASELINE, "dot"))
    if pd.notna(row.get("goal")):
        lines.append(Line(_("goal"), pd.Series(row["goal"], dates), colours.MARKED, "dot"))
    if "scenario_mean" in coming:
        other = running(past.fillna(coming["scenario_mean"]), span)
        lines.append(Line(_("scenario"), other[origin:], colours.PALETTE[1], "dash"))
    lines.append(Line(_("forecast"), whole[origin:], colours.PALETTE[0]))
    lower, upper = (pd.Series(row.get(end), dates[-1:], dtype=float) for end in ("lower_80", "upper_80"))
    bands = [Band(range_label(80), lower, upper, colours.PALETTE[0])] if lower.notna().all() else []
    return Plot(run.in_unit(run.name_of(series)), dates, [line for line in lines if len(line.values)], bands)
