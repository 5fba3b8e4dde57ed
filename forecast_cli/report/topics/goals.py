"""What a user asks of a period: whether its goal will be met, what it risks, and what a scenario makes of it."""

import math

import pandas as pd

from forecast_cli.core.spans import DAY
from forecast_cli.core.text import N_, _, listed
from forecast_cli.report.labels import sentence
from forecast_cli.report.run import Run
from forecast_cli.report.tables.formats import chance, percent
from forecast_cli.report.topics.periods import Period, during, name_of

MOST_GOALS = 3


def goals(run: Run) -> list[str]:
    """Return a few sentences on each of the first goals."""
    rows = run.in_order(run.totals(table="periods").dropna(subset="goal"))
    return [_goal(run, row) for row in rows.head(MOST_GOALS).itertuples()]


def _goal(run: Run, row: Period) -> str:
    """Return the sentences on one goal: whether it was met, or else its chance and the pace that it needs."""
    series, is_rate = row.series, run.is_rate(row.series)
    fields = {
        "period": name_of(run, row),
        "target": run.name_of(series),
        "goal": run.amount(row.goal, series),
    }
    if row.so_far >= row.goal and not (is_rate and row.days_to_come):
        return _("For {period}, {target} has already reached the goal of {goal}.", **fields)
    if not row.days_to_come:
        return _("For {period}, {target} fell short of the goal of {goal}.", **fields)
    said = [_("For {period}, the goal for {target} is {goal}", **fields)]
    if row.so_far > 0 and not is_rate:
        said.append(_("of which {share} is done", share=percent(row.so_far / row.goal)))
    if (lacking := row.goal - row.forecast) > 0:
        said.append(_("the forecast is {gap} short", gap=run.difference_of(lacking, series)))
    if share := chance(row.chance_goal):
        said.append(_("and the chance of reaching it is {chance}", chance=share))
    pace = N_("The rest of it must average {needed}.") if is_rate else N_("It needs {needed} a day.")
    return f"{sentence(*said, *_under_scenario(row, 'chance_goal'))} {_(pace, needed=run.amount(row.pace, series))}"


def _under_scenario(row: Period, column: str) -> list[str]:
    """Return the clause that gives the scenario's own chance, if there is a scenario."""
    share = chance(getattr(row, f"scenario_{column}", math.nan))
    return [_("or {chance} under the scenario", chance=share)] if share else []


def risks(run: Run, span: int) -> list[str]:
    """Return the chances of passing the limit and of being full: of the leading series, and of the likeliest."""
    lines, totals = [], run.totals(span=span)
    for limit, column in {"above": "chance_above", "capacity": "chance_full"}.items():
        if column in totals and len(rows := totals.dropna(subset=column)):
            likeliest = rows.filter(regex=f"{column}$").max(axis="columns").idxmax()
            chosen = rows[(rows.index == likeliest) | (rows["series"] == run.lead)]
            lines += [_risk(run, row, limit, column) for _at, row in chosen.iterrows()]
    return lines


def _risk(run: Run, row: Period, limit: str, column: str) -> str:
    """Return the sentence on one series' chance of passing a limit, or of being full."""
    series = row.series
    rows = during(row, run.table("forecasts", series))
    fields = {"target": run.name_of(series), "period": run.frequency.noun, "chance": chance(row[column])}
    fields |= {"limit": run.amount(row[limit], series), "dates": run.span(rows["date"])}
    if limit == "above":
        said = [
            _(
                "Over {dates}, the chance that {target} passes {limit} in at least one {period} is {chance}",
                **fields,
            )
        ]
    else:
        mean, peak = rows["forecast"].agg(["mean", "max"]) / row.capacity
        load = _(
            "Against a capacity of {limit}, {target} should be {mean} full on average, and {peak} at the peak",
            mean=percent(mean),
            peak=percent(peak, ".0"),
            **fields,
        )
        said = [load, _("and the chance of at least one {period} at capacity is {chance}", **fields)]
    said += _under_scenario(row, column)
    if len(rows) > 1 and rows[column].max() >= 0.01:
        said.append(_("most likely on {date}", date=run.date_in_words(rows["date"][rows[column].idxmax()])))
    return sentence(*said)


def scenario(run: Run, row: Period) -> str:
    """Return the sentence on a period's total under the scenario, which opens with what that assumes."""
    if pd.isna(value := row.scenario):
        return ""
    assumed = []
    for each in run.table("scenario", basis="assumed").itertuples():
        fields = {"name": each.name, "dates": run.dates_between(each.date, each.end + DAY)}
        if pd.isna(each.change):
            assumed.append(_("{name} brings {dates} to {value}", value=run.amount(each.value), **fields))
        else:
            change = _(
                N_("down {size}") if each.change < 0 else N_("up {size}"), size=f"{abs(100 * each.change):g}%"
            )
            assumed.append(_("{name} takes {dates} {change}", change=change, **fields))
    said = [_("Supposing {changes}", changes=listed(assumed, 4)) if assumed else _("Under the scenario")]
    value_text = run.with_range(value, row, "scenario_")
    said.append(_("{period} comes to {value}", period=name_of(run, row), value=value_text))
    if change := run.change(value, row.forecast):
        said.append(_("{change} on the baseline", change=change))
    return sentence(*said)
