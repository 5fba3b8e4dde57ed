"""Predictions, as they were issued, against the data that has come since. Nothing is fitted."""

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import RANGES
from forecast_cli.core.errors import InputError
from forecast_cli.core.names import BASELINE, LAST_YEAR, SCENARIO, TOTAL
from forecast_cli.core.notices import notice
from forecast_cli.core.periods import Frequency
from forecast_cli.core.spans import edges_of, shares
from forecast_cli.core.text import _, listed
from forecast_cli.data.dataset import Dataset
from forecast_cli.runs.abnormal import abnormal
from forecast_cli.runs.counted import counted_alone
from forecast_cli.runs.long_tables import Tables, data_table, labelled
from forecast_cli.runs.periods import issued_totals, total
from forecast_cli.runs.prediction import RANGE_COLUMNS, RULE_COLUMN, SCENARIO_COLUMNS
from forecast_cli.runs.results import Manifest, ModelRecord, Results
from forecast_cli.runs.score_tables import score_tables
from forecast_cli.runs.since import MOST_REVISED, revisions
from forecast_cli.scoring.metrics import mase_scale

_POINT = ["model", "repeat", "origin", "date", "step"]
_FORECAST = ["forecast", *RANGE_COLUMNS]
_KEY = ["series", "model", "origin", "date"]
TIMES_EXPECTED = 2
"""Recent errors of this many times those of the backtest may be unusual."""


def review_tables(
    predictions: dict[str, Results], datasets: list[Dataset], source: str, manifest: Manifest
) -> Tables:
    """Return a review's tables, and complete its manifest's models and notes.

    `predictions` go from the oldest, and `datasets` are what `source` holds now.
    """
    data, frequency = data_table(datasets), datasets[0].frequency
    for name, results in predictions.items():
        if results.manifest.record.frequency != frequency:
            raise InputError(_("{run} forecast other periods than the data has. Review it alone.", run=name))
        is_other = set(labelled(results.tables["forecasts"])["series"]).isdisjoint(data["series"])
        if is_other or revisions(results, data).abs().median() > MOST_REVISED:
            raise InputError(
                _(
                    "{run} forecast other data than is being read now: their series or their past values differ. "
                    "Review it alone, or name its config with --config.",
                    run=name,
                )
            )
    runs = list(predictions.values())
    issued = pd.concat(map(_issued, runs), ignore_index=True)
    if issued.query("is_issued").duplicated(_KEY).any():
        manifest.notes.append(
            notice(
                "forecast_twice",
                "Where a model forecast the same date twice from one origin, the later run is scored.",
            )
        )
    if lost := sorted(set(issued["series"]) - set(data["series"])):
        manifest.notes.append(
            notice("series_lost", "The data no longer has these series: {names}.", names=listed(lost))
        )
    came = (
        data.dropna(subset="actual")
        .reindex(columns=["series", "date", "actual", "holiday"], fill_value="")
        .fillna("")
    )
    rows = issued.drop_duplicates(_KEY, keep="last").merge(came)
    if rows.empty:
        raise InputError(
            _(
                "there is no new data yet: the forecast starts on {first}, and {source} ends on {last}. "
                "Review it once later rows are in the file, or name the config of a newer file with --config.",
                first=frequency.written(issued["date"].min()),
                source=source,
                last=frequency.written(came["date"].max()),
            )
        )

    known = [run.manifest.models[0] for run in reversed(runs)]
    known.append(ModelRecord(name=SCENARIO, type=SCENARIO, role="rival"))
    known += [ModelRecord(name=name, type=name, role="baseline") for name in (LAST_YEAR, BASELINE)]
    unlisted = set(rows["model"])
    for record in known:
        if record.name in unlisted:
            unlisted.remove(record.name)
            manifest.models.append(record)
    sums = {TOTAL}.union(*(run.manifest.record.subtotals for run in runs))
    rows["bias"] = rows["forecast"] - rows["actual"]
    tables = score_tables(
        {"issued": rows if datasets[0].series else rows.drop(columns="series")}, manifest.models, 1, sums
    )
    tables.pop("significance", None)  # Its test needs evenly spaced origins.
    for table in tables.values():
        table["bias"] = table.pop("bias")  # Last, so that the other columns stand where a backtest has them.
    tables["forecasts"] = rows.filter([*_POINT, "actual", *_FORECAST, "baseline", "series"])
    tables["recent"], tables["data"] = _recent(rows.query("is_issued"), frequency), data
    tables["abnormal"] = abnormal(rows, manifest.models[0].name, frequency)
    return tables | _totals(runs, datasets)


def _issued(results: Results) -> pd.DataFrame:
    """Return a prediction's rows, any scenario's, and those of the two rules from the data that it had then."""
    rows, season = labelled(results.tables["forecasts"]), results.manifest.record.frequency.season
    metrics = labelled(results.tables.get("metrics", pd.DataFrame(columns=["part", "mae"])))
    expected = metrics.query("part == 'validation'").groupby("series")["mae"].first().astype(float)
    data = labelled(results.tables["data"])
    past = data[data["date"] <= data["series"].map(rows.groupby("series")["origin"].max())]
    by_series = past.groupby("series")["actual"]
    scales = by_series.agg(lambda actual: mase_scale(actual.to_numpy(float), season))
    # The last value at each place in the season, counted back from the origin. A gap takes the season's before it.
    latest = past["actual"].groupby([past["series"], by_series.cumcount(ascending=False) % season]).last()
    naive = latest.reindex([rows["series"], -rows["step"] % season]).to_numpy()
    points = rows.filter([*_POINT, "series"]).assign(scale=rows["series"].map(scales), is_issued=False)
    found = [
        points.assign(**rows.filter(_FORECAST), expected_mae=rows["series"].map(expected), is_issued=True)
    ]
    if SCENARIO in rows:
        own = {name: rows[new] for name, new in SCENARIO_COLUMNS.items() if new in rows}
        # A later run from this origin may replace the forecast that the scenario began from.
        found.append(points.assign(model=SCENARIO, baseline=rows["forecast"], **own))
    if RULE_COLUMN in rows:
        found.append(points.assign(model=LAST_YEAR, forecast=rows[RULE_COLUMN]))
    if results.manifest.models[0].name != BASELINE:
        found.append(points.assign(model=BASELINE, forecast=naive).dropna(subset="forecast"))
    return pd.concat(found)


def _totals(predictions: list[Results], datasets: list[Dataset]) -> Tables:
    """Return the tables `periods` and `breaks`: each total that was issued and has since come in, once.

    The forecast that counts is the last one from before the period began, or else the first.
    """
    frequency = datasets[0].frequency
    totals = [labelled(issued_totals(run)).assign(origin=run.origin) for run in reversed(predictions)]
    rows = pd.concat(totals, ignore_index=True).query("table != 'totals' and is_whole")
    known_through = frequency.ends(pd.DatetimeIndex(rows["origin"]))
    rows = rows.assign(
        late=rows["start"] < known_through, apart=abs(rows["start"] - known_through), actual=np.nan
    )
    rows = rows[rows["stop"] > known_through].sort_values(["late", "apart"], kind="stable")
    rows = rows.drop_duplicates(["series", "table", "start", "stop"])
    for dataset in datasets:
        if len(own := rows[rows["series"] == (dataset.series or "")]):
            edges, counted = edges_of(dataset.target.index, frequency), counted_alone(dataset)
            weights = shares(own["start"], own["stop"], edges)
            has_come = (own["stop"] <= edges[-1]) & (weights @ counted.estimated == 0)
            rows.loc[own.index, "actual"] = np.where(
                has_come, total(weights, counted.values, dataset.is_rate), np.nan
            )
    rows = rows.dropna(subset="actual").sort_values("start", kind="stable", ignore_index=True)
    shown = ["origin", "start", "end", "periods", "actual", *_FORECAST, "scenario", "scenario_mean", "series"]
    return {
        name: own.filter(["holiday" if name == "breaks" else "period", *shown]).dropna(axis=1, how="all")
        for name, own in rows.groupby("table")
    }


def _recent(rows: pd.DataFrame, frequency: Frequency) -> pd.DataFrame:
    """Return a row per series: the newest forecasts of its latest periods, beside the backtest's errors."""
    periods = frequency.periods(7 if frequency.within_day else 14) if frequency.by_day else 6
    rows = rows.sort_values(["date", "origin"], kind="stable").drop_duplicates(
        ["series", "date"], keep="last"
    )
    rows = rows.groupby("series").tail(periods).reindex(columns=rows.columns.union(RANGE_COLUMNS))
    # Counts are whole and bounds are not, so a miss of under half a person is none.
    slack = 0.5 * (rows["actual"] % 1 == 0).groupby(rows["series"]).transform("all")
    points = rows[["bias", "expected_mae"]]
    points.insert(0, "mae", rows["bias"].abs())
    for level in RANGES:
        beyond = np.maximum(rows[f"lower_{level}"] - rows["actual"], rows["actual"] - rows[f"upper_{level}"])
        points[f"outside_{level}"] = np.heaviside(beyond - slack, 0)
    table = rows.groupby("series")["date"].agg(start="min", end="max", n="size")
    table = table.join(points.groupby(rows["series"]).mean())
    # Holidays miss by more than the backtest's mean, as their ranges foresee, so the size alone is no alarm.
    is_large = (table["mae"] > TIMES_EXPECTED * table["expected_mae"]) & (table["n"] >= 3)
    is_large &= table["outside_80"].fillna(1) >= 0.5
    often = np.maximum(1 / 3, np.minimum(2 / table["n"], 1))
    return table.assign(unusual=is_large | (table["outside_95"] >= often)).reset_index()
