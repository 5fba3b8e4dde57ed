"""The tables that only a prediction has: its totals, each beside the scenario's."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from forecast_cli.backtest import spans
from forecast_cli.backtest.forecasts import ModelForecasts
from forecast_cli.backtest.job import Job
from forecast_cli.core.notices import about, notice
from forecast_cli.core.spans import DAY, Span
from forecast_cli.core.stretches import stretches
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.gaps import runs_text
from forecast_cli.runs.counted import Counted
from forecast_cli.runs.explain import explanation
from forecast_cli.runs.totals import Row, Totals

_OF_A_SCENARIO = ["lower_80", "upper_80", "lower_95", "upper_95", "mean", "chance_above", "chance_goal"]
SCENARIO_COLUMNS = {"forecast": "scenario"} | {name: f"scenario_{name}" for name in _OF_A_SCENARIO}
MOST_WARNINGS = 5
OTHER_UNIT = 500
"""A goal this many times above or below the forecast was probably written in another unit."""


def as_scenario(row: Mapping) -> dict:
    return {new: row[old] for old, new in SCENARIO_COLUMNS.items() if old in row}


def prediction_tables(
    job: Job, models: list[ModelForecasts], what_if: list[ModelForecasts], counted: dict[str | None, Counted]
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The tables, and warnings on them. `what_if` has the same models under a scenario, if there is one."""
    rows: dict[str, list[Row]] = {"totals": [], "breaks": [], "periods": []}
    warnings = []
    for place, model in enumerate(models):
        dataset = model.fit.dataset
        periods, totals = (
            _periods(dataset, job, model.fit.plan.horizon),
            Totals(model, counted[dataset.series]),
        )
        own = _rows(totals, job, periods)
        other = _rows(Totals(what_if[place], totals.counted), job, periods) if what_if else {}
        label: Row = {} if dataset.series is None else {"series": dataset.series}
        for name, found in own.items():
            rows[name] += [
                label | row | (as_scenario(other[name][at]) if other else {}) for at, row in enumerate(found)
            ]
        under_way = [Span.of_days(row["start"], row["end"], row["holiday"]) for row in own["breaks"][:1]]
        said = [*_odd_goals(own["periods"])]
        if dataset.series not in job.sums:
            said += _doubts(totals, [*periods, *under_way], is_part=bool(job.sums))
        warnings += (
            [about(dataset.series, text, [dataset.series]) for text in said] if dataset.series else said
        )
    if job.hierarchy and rows["periods"]:
        rows["periods"] += _of_ended_parts(job, rows["periods"], counted)
    if len(warnings) > MOST_WARNINGS:
        more = notice(
            "more_gaps",
            "{count:,} more series have such gaps; periods.csv gives each estimate.",
            count=len(warnings) - MOST_WARNINGS,
        )
        warnings[MOST_WARNINGS:] = [more]
    tables = {name: pd.DataFrame(found) for name, found in rows.items()} | {"explain": explanation(models)}
    return {name: table for name, table in tables.items() if table is not None and len(table)}, warnings


def _periods(dataset: Dataset, job: Job, horizon: int) -> dict[Span, float | None]:
    """Those that the forecast covers to their end, each with the series' goal."""
    if not (job.config.by or job.config.goals):
        return {}
    goals = spans.goals_of(dataset, job.config)
    asked = {*spans.touched(dataset, job.config, horizon), *spans.of_goals(dataset, job.config)}
    return {
        span: goals.get(span) for span in sorted(asked) if spans.periods_through(span, dataset) <= horizon
    }


def _rows(totals: Totals, job: Job, periods: dict[Span, float | None]) -> dict[str, list[dict]]:
    return {
        "totals": [totals.of_horizon(job.limit_of(totals.dataset))],
        "breaks": totals.of_breaks(),
        "periods": [totals.of_period(span, goal) for span, goal in periods.items()],
    }


def _of_ended_parts(job: Job, periods: list[Row], counted: dict[str | None, Counted]) -> list[Row]:
    """What they counted before they ended is in the network's total."""
    found: list[Row] = []
    for row in (row for row in periods if row["series"] == periods[0]["series"]):
        span = Span(row["start"], row["end"] + DAY, "")
        for part in job.left_out:
            if so_far := span.shares(part.target.index, part.frequency) @ counted[part.series].values:
                shared = {key: row[key] for key in ("period", "start", "end", "days_to_come")}
                found.append(
                    shared | {"series": part.series, "so_far": so_far, "to_come": 0.0, "forecast": so_far}
                )
    return found


def _doubts(totals: Totals, periods: list[Span], is_part: bool) -> list[str]:
    """Warnings on what has been counted so far."""
    dataset, lines = totals.dataset, []
    frequency, dates = dataset.frequency, dataset.target.index
    inside = np.sum([np.zeros(len(totals.dates)), *map(totals.weights, periods)], axis=0)[: len(dataset)] > 0
    if gaps := stretches(inside & totals.counted.is_gap):
        lines.append(
            notice(
                "estimated_gaps",
                "The figure so far includes estimates for dates that have no value: {spans}.",
                spans=runs_text(dates, gaps, frequency),
            )
        )
    if not is_part and (early := [span for span in periods if span.start < frequency.starts(dates)[0]]):
        lines.append(
            notice(
                "period_begun_late",
                "The data begins on {date}, so {period} is counted only from there.",
                date=frequency.written(dates[0]),
                period=early[0].name,
            )
        )
    return lines


def _odd_goals(periods: list[dict]) -> list[str]:
    return [
        notice(
            "goal_in_other_unit",
            "The goal for {period} is {goal:,.0f}, and the forecast {forecast:,.0f}. "
            "Write a goal in the data's own unit.",
            period=row["period"],
            goal=row["goal"],
            forecast=row["forecast"],
        )
        for row in periods
        if "goal" in row and not row["forecast"] / OTHER_UNIT <= row["goal"] <= row["forecast"] * OTHER_UNIT
    ]
