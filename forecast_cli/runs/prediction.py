"""The tables that only a prediction has: its totals, each beside the scenario's, its pieces and last year's figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.backtest import spans
from forecast_cli.backtest.coverage import covered
from forecast_cli.backtest.forecasts import Columns, ModelForecasts
from forecast_cli.backtest.job import Job
from forecast_cli.config.lineup import LAST_YEARS_RULE
from forecast_cli.core.names import LAST_YEAR
from forecast_cli.core.notices import notice
from forecast_cli.core.spans import TO_DATE, Span, shares
from forecast_cli.core.stretches import stretches
from forecast_cli.data.findings import few_of_each
from forecast_cli.data.gaps import runs_text
from forecast_cli.models.last_year import LastYearsRule, have_a_year
from forecast_cli.runs.counted import counted
from forecast_cli.runs.long_tables import Tables, of_series, stacked
from forecast_cli.runs.periods import Ledger
from forecast_cli.runs.results import Manifest

BySeries = dict[str | None, ModelForecasts]
"""A prediction's one model, on each series that it finished."""

RANGE_COLUMNS = ["lower_80", "upper_80", "lower_95", "upper_95", "mean"]
SCENARIO_COLUMNS = {"forecast": "scenario"} | {
    name: f"scenario_{name}" for name in [*RANGE_COLUMNS, "chance_above", "chance_goal"]
}
_OF_TOTALS = [
    "start",
    "end",
    "periods",
    "forecast",
    *RANGE_COLUMNS,
    "last_year",
    "last_year_periods",
    "change",
    "above",
    "chance_above",
    "capacity",
    "chance_full",
    "peak",
    "at_peak",
    *SCENARIO_COLUMNS.values(),
    "days",
    "last_year_days",
    "holidays",
    "last_year_holidays",
]
RULE_COLUMN = "by_last_year"
OTHER_UNIT = 500
"""A goal this many times above or below the forecast was probably written in another unit."""
MOST_SKEW = 0.25
"""The share of a total that the sum of its periods' middle values may lack or add, before means are shown."""


def as_scenario(columns: Mapping) -> dict:
    """Return those of a forecast's columns that a scenario has too, under the scenario's names."""
    return {new: columns[old] for old, new in SCENARIO_COLUMNS.items() if old in columns}


def _does_not_add_up(model: ModelForecasts) -> bool:
    """Return whether the forecasts make a misleading total, as for coaches that come on one day in seven."""
    total = model.forecast[-1].sum()
    if np.isclose(total, model.mean[-1].sum(), rtol=MOST_SKEW) or (paths := model.paths()) is None:
        return False
    return not np.isclose(total, np.median(paths.sum(axis=1)), rtol=MOST_SKEW)


def by_last_years_rule(models: list[ModelForecasts]) -> tuple[Columns, list[ModelForecasts]]:
    """Return the rule's forecasts as a column of forecasts.csv, and its track record. Each needs a year of rows."""
    frequency, rules = models[0].fit.dataset.frequency, []
    if models[0].fit.entry.name == LAST_YEAR or not have_a_year(
        [each.origins[-1] for each in models], frequency
    ):
        return {}, []
    for model in models:
        fit = replace(model.fit, entry=LAST_YEARS_RULE)
        snapshot = fit.dataset.as_of(model.origins[-1], fit.plan.horizon)
        forecast = LastYearsRule().from_origins(snapshot, model.origins).point.clip(max=snapshot.capacity)
        rules.append(replace(model, fit=fit, forecast=forecast, quantiles=np.nan * forecast[:, None]))
    column = {RULE_COLUMN: np.concatenate([rule.forecast[-1] for rule in rules])}
    return column, rules if have_a_year([each.origins[0] for each in models], frequency) else []


def explanation(model: ModelForecasts) -> Columns:
    """Return rows of explain.csv: the pieces of each date's forecast, with their `change` in the target's unit."""
    pieces, dates = model.explained(), model.timeline.dates[model.rows[-1]]
    changes = np.ravel(list(pieces.values()), order="F")
    return {"date": dates.repeat(len(pieces)), "effect": np.tile(list(pieces), len(dates)), "change": changes}


def tables_of_totals(
    job: Job, models: BySeries, what_if: BySeries, manifest: Manifest
) -> tuple[Tables, dict[str | None, Columns]]:
    """Return `totals`, `breaks` and `periods`, and each series' further columns of data.csv.

    `what_if` has the same models under a scenario, if there is one. The manifest gains `totals_add`, and warnings.
    """
    past, shows_means = counted(job), any(map(_does_not_add_up, models.values()))
    manifest.totals_add = "means" if shows_means else "forecasts"

    def ledger_of(model: ModelForecasts) -> Ledger:
        """Return the ledger of a model's series: its past, then its forecasts or, for sparse counts, their means."""
        coming = model.mean[-1] if shows_means and np.isfinite(model.mean[-1]).all() else model.forecast[-1]
        return Ledger(model.fit.dataset, past[model.fit.dataset.series], coming, model)

    ledgers = list(map(ledger_of, models.values()))
    # What a part counted before it ended is in the network's total.
    ledgers += [
        Ledger(part, past[part.series], np.zeros(manifest.horizon)) for part in job.left_out if job.sums
    ]
    tables, labels, by_date, warnings = {}, [], {}, []
    for ledger in ledgers:
        dataset = ledger.dataset
        series, goals, limit = dataset.series, spans.goals_of(dataset, job.config), job.limit_of(dataset)
        asked, own_labels = zip(*_asked(ledger, job), strict=True)
        labels += own_labels
        columns = ledger.table(asked, goals, limit)
        if series in what_if:
            columns |= as_scenario(ledger_of(what_if[series]).table(asked, goals, limit))
        tables[series], by_date[series] = {"series": series, **columns}, _by_date(ledger)
        if ledger.model:
            said = [*_odd_goals(columns), *_doubts(ledger, asked, job)]
            warnings += [of_series(series, text) for text in said]
    manifest.warnings += few_of_each(warnings)
    rows = stacked(tables).join(pd.DataFrame(labels))
    has_ended = rows["series"].isin([part.series for part in job.left_out])
    is_relevant = (rows["table"] == "periods") & (rows[["so_far", "last_year", "previous"]] > 0).any(axis=1)
    return _files(rows[~has_ended | is_relevant]), by_date


def _asked(ledger: Ledger, job: Job) -> Iterator[tuple[Span, dict[str, Any]]]:
    """Yield each span to add up, with its `table` and what it is to a briefing."""
    dataset, horizon = ledger.dataset, ledger.horizon()
    yield horizon, {"table": "totals"}
    for span in ledger.breaks:
        if span.stop > horizon.start:
            is_whole = span.start >= ledger.edges[0] and span.stop <= horizon.stop
            own = span if is_whole else replace(span, stop=min(span.stop, horizon.stop), kind="days")
            yield own, {"table": "breaks"}
    for span, role in sorted(covered(dataset, job.config, len(ledger.values) - len(dataset)).items()):
        if ledger.edges[0] < span.stop <= horizon.stop:
            yield span, {"table": "periods"} | role


def _files(rows: pd.DataFrame) -> Tables:
    """Return the one table as totals.csv, breaks.csv and periods.csv. The first two are dated by their rows."""
    by_rows = rows.assign(
        start=rows["first"], end=rows["last"], holiday=rows["period"], whole=rows["kind"] == "holiday"
    )
    by_rows["so_far"] = rows["so_far"].where(rows["days_to_come"] < rows["days"])
    views = {
        "totals": by_rows.filter(["series", *_OF_TOTALS]),
        "breaks": by_rows.filter(["series", "holiday", *_OF_TOTALS, "whole", "so_far"]),
        "periods": rows.drop(columns=["first", "last", "periods", "last_year_periods", "change", "table"]),
    }
    return {
        name: views[name].loc[own].reset_index(drop=True)
        for name, own in rows.groupby("table").groups.items()
    }


def _by_date(ledger: Ledger) -> Columns:
    """Return what a total counts for each date where that is not the actual value, and last year's comparable value."""
    past, target = ledger.counted.values, ledger.dataset.target.to_numpy()
    unknown = np.nan * ledger.values[len(past) :]
    return {
        "estimate": np.append(np.where(np.isclose(past, target), np.nan, past), unknown),
        "last_year": np.append(target, unknown)[ledger.comparable.clip(-1)],  # The last row stands for none.
    }


def _doubts(ledger: Ledger, asked: Sequence[Span], job: Job) -> Iterator[str]:
    """Yield warnings on what has been counted so far. A network's sums leave them to their parts."""
    dataset = ledger.dataset
    frequency, dates = dataset.frequency, dataset.target.index
    if dataset.series in job.sums:
        return
    weights = shares(
        [span.start for span in asked], [span.stop for span in asked], ledger.edges[: len(dates) + 1]
    )
    if gaps := stretches(weights.any(axis=0) & ledger.counted.gaps):
        yield notice(
            "estimated_gaps",
            "The figure so far includes estimates for dates that have no value: {spans}.",
            spans=runs_text(dates, gaps, frequency),
        )
    if not job.sums and (early := [span for span in asked if span.start < ledger.edges[0]]):
        yield notice(
            "period_begun_late",
            "The data begins on {date}, so {period} is counted only from there.",
            date=frequency.written(dates[0]),
            period=early[0].name.removesuffix(TO_DATE),
        )


def _odd_goals(columns: Columns) -> Iterator[str]:
    """Yield a warning for each goal that is out of all proportion to its forecast."""
    for period, forecast, goal in zip(
        columns["period"], columns["forecast"], columns.get("goal", ()), strict=False
    ):
        if goal < forecast / OTHER_UNIT or goal > forecast * OTHER_UNIT:
            yield notice(
                "goal_in_other_unit",
                "The goal for {period} is {goal:,.0f}, and the forecast {forecast:,.0f}. "
                "Write a goal in the data's own unit.",
                period=period,
                goal=goal,
                forecast=forecast,
            )
