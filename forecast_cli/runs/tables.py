"""A job's outcomes as the tables of its run folder."""

import math

import pandas as pd

from forecast_cli.backtest.collect import collect, long_table
from forecast_cli.backtest.forecasts import Columns, ModelForecasts
from forecast_cli.backtest.job import Job
from forecast_cli.backtest.totals import reconciled
from forecast_cli.backtest.units import Outcome
from forecast_cli.config.dump import resolved
from forecast_cli.core.files import sha256
from forecast_cli.core.forecaster import sentences_in
from forecast_cli.core.notices import about, notice
from forecast_cli.core.text import _, listed
from forecast_cli.data.findings import few_of_each
from forecast_cli.runs.abnormal import abnormal
from forecast_cli.runs.long_tables import Tables, as_written, data_columns, labelled, of_series, stacked
from forecast_cli.runs.on_hand import booking_tables
from forecast_cli.runs.own_rows import unlearnt_events
from forecast_cli.runs.prediction import (
    RULE_COLUMN,
    SCENARIO_COLUMNS,
    as_scenario,
    by_last_years_rule,
    explanation,
    tables_of_totals,
)
from forecast_cli.runs.provenance import plugin_files
from forecast_cli.runs.results import Manifest, Results
from forecast_cli.runs.scenario import Scenario
from forecast_cli.runs.score_tables import finished_by_all, score_tables

MOST_MODEL_NOTES = 20
_FORECAST_COLUMNS = [
    "model",
    "repeat",
    "origin",
    "date",
    "step",
    "actual",
    "forecast",
    "lower_80",
    "upper_80",
    "lower_95",
    "upper_95",
    "series",
    "mean",
    "chance_above",
    "chance_full",
    *SCENARIO_COLUMNS.values(),
    RULE_COLUMN,
]


def tabulate(
    job: Job, outcomes: dict[str, Outcome], manifest: Manifest, scenario: Scenario | None = None
) -> Results:
    """Return the results of a backtest or a prediction, and complete its manifest's failures, notes and timings."""
    fits, is_prediction = job.fits(), job.kind == "predict"
    found = reconciled(job, collect(fits, outcomes, is_prediction))
    manifest.failures += found.failures
    manifest.notes += found.notes
    for fit in fits:
        key = f"fit:{fit.entry.name}"
        manifest.timings[key] = round(manifest.timings.get(key, 0) + outcomes[fit.key].seconds, 4)

    tables, by_date = _of_models(job, found.models, manifest, scenario) if found.models else ({}, {})
    tables = _of_data(job, by_date) | tables | found.details
    if "notes" in tables:
        manifest.notes += _model_notes(tables.pop("notes"))
    if (assumed := tables.pop("assumptions", None)) is not None and is_prediction:
        manifest.assumptions += map(
            of_series, labelled(assumed)["series"], sentences_in(assumed, "assumption")
        )
    if "components" in tables:
        tables["components"], name = _one_decomposition(tables["components"], job)
        manifest.notes.append(
            notice("components_of", "The components are those of {model}, at its last fit.", model=name)
        )
    results = results_of(job, manifest, tables)
    if scenario:
        name = f"scenario{scenario.path.suffix.lower()}"
        results.kept[name] = scenario.content
        manifest.record.hashes[f"source/{name}"] = sha256(scenario.content)
        if scenario.rows:
            results.tables["scenario"] = scenario.table()
    return results


def results_of(job: Job, manifest: Manifest, tables: Tables) -> Results:
    """Return these tables with all that it takes to run the job again."""
    return Results(
        manifest, resolved(job.config), as_written(tables, manifest), job.data.frame, plugin_files(job)
    )


def _of_models(
    job: Job, models: list[ModelForecasts], manifest: Manifest, scenario: Scenario | None
) -> tuple[Tables, dict[str | None, Columns]]:
    """Return the tables of forecasts, totals and scores, and each series' further columns of data.csv."""

    def scored(models: list[ModelForecasts]) -> pd.DataFrame:
        """Return the models' scored forecasts as one long table, with the chances of passing any limit."""
        return long_table(models, lambda model: model.scored_rows(job.limit_of(model.fit.dataset)))

    forecasts, training = scored(models), long_table(models, ModelForecasts.training_rows)
    tables: Tables = {}
    by_date: dict[str | None, Columns] = {}
    judged = {"test": forecasts}
    if job.kind == "predict":
        by_rule, rules = by_last_years_rule(models)
        judged = {"validation": long_table(models + rules, ModelForecasts.calibration_rows)}
        by_series, what_if = {model.fit.dataset.series: model for model in models}, {}
        if scenario:
            what_if = scenario.applied(by_series)
            manifest.warnings += scenario.warnings(by_series)
            forecasts = forecasts.assign(**as_scenario(scored(list(what_if.values()))))
        forecasts = forecasts.assign(**by_rule)
        manifest.warnings += unlearnt_events(job, scenario.rows if scenario else ())
        tables, by_date = tables_of_totals(job, by_series, what_if, manifest)
        tables |= booking_tables(by_series, job)
        tables["explain"] = stacked(
            {name: explanation(model) for name, model in by_series.items() if model.pieces}
        )
    split = job.config.split
    overlap = math.ceil(split.horizon / (split.step or split.horizon))
    tables |= score_tables({"train": training} | judged, job.entries, overlap, job.sums)
    tables["forecasts"] = forecasts.filter(_FORECAST_COLUMNS)
    tables["fitted"] = training[training["repeat"] == 0].filter(
        ["model", "series", "date", "actual", "forecast"]
    )
    main = next(entry.name for entry in job.entries if not entry.look_ahead)
    tables["abnormal"] = abnormal(forecasts, main, manifest.record.frequency)
    manifest.notes += _left_out_of_overall(forecasts, job) + _refused_intervals(models)
    return tables, by_date


def _of_data(job: Job, by_date: dict[str | None, Columns]) -> Tables:
    """Return the series as read, with any further columns, so that a run folder can be shown without its sources."""
    is_prediction, first = job.kind == "predict", job.plans[0][0]
    data = stacked(
        {
            each.series: data_columns(each, plan.horizon * is_prediction) | by_date.get(each.series, {})
            for each, plan in job.plans
        }
    )
    tables = {"data": data.dropna(axis=1, how="all"), "left_out": pd.DataFrame(job.data.left_out)}
    if first.series is None and not first.search.columns.empty:
        searches = first.search.iloc[: len(first)].rename_axis(index="date", columns="keyword")
        tables["searches"] = searches.unstack().reset_index(name="searches")
    return tables


def _left_out_of_overall(forecasts: pd.DataFrame, job: Job) -> list[str]:
    """Return a note if the overall scores do not cover every series."""
    common = len(finished_by_all(labelled(forecasts)))
    if common == len(job.plans):
        return []
    return [
        notice(
            "overall_scores",
            "Overall scores cover the {common} of {all} series that every model finished.",
            common=common,
            all=len(job.plans),
        )
    ]


def _refused_intervals(models: list[ModelForecasts]) -> list[str]:
    """Return a note for each reason why some models have no ranges."""
    refused: dict[str, dict[str, None]] = {}
    for model in models:
        if model.refusal:
            refused.setdefault(model.refusal, {})[model.fit.entry.name] = None
    return few_of_each(
        notice(
            "no_intervals_yet",
            "Intervals are left out for {models} until there are enough errors: {reason}.",
            models=listed(names, None),
            reason=reason,
        )
        for reason, names in refused.items()
    )


def _model_notes(notes: pd.DataFrame) -> list[str]:
    """Return each of the models' notes once, with whose it is. One on a small series must not read as one on all."""
    places: dict[str, list[int]] = {}
    for place, note in enumerate(sentences_in(notes, "note")):
        places.setdefault(note, []).append(place)
    lines, models, series = [], notes["model"].to_numpy(), labelled(notes)["series"].to_numpy()
    for note, rows in places.items():
        whose, own = listed(pd.unique(models[rows]), None), list(filter(None, pd.unique(series[rows])))
        lines.append(
            about(_("{model} on {series}", model=whose, series=listed(own, 3)) if own else whose, note, own)
        )
    if more := len(lines[MOST_MODEL_NOTES:]):
        lines[MOST_MODEL_NOTES:] = [
            notice("more_notes", "{count} more notes from models are left out.", count=more)
        ]
    return lines


def _one_decomposition(table: pd.DataFrame, job: Job) -> tuple[pd.DataFrame, str]:
    """Return the components of the first model, a leak-free one if there is any, and that model's name."""
    leaky = {entry.name for entry in job.entries if entry.look_ahead}
    model = min(table["model"].unique(), key=lambda name: name in leaky)
    return table[table["model"] == model].drop(columns="model").dropna(axis=1, how="all"), model
