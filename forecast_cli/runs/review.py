"""Predictions, as they were issued, against the data that has come since. Nothing is fitted."""

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.names import ALL_SERIES, BASELINE, SCENARIO, TOTAL
from forecast_cli.core.notices import notice
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed
from forecast_cli.runs.abnormal import abnormal
from forecast_cli.runs.prediction import SCENARIO_COLUMNS
from forecast_cli.runs.results import ModelRecord, Results
from forecast_cli.runs.score_tables import score_tables
from forecast_cli.scoring.metrics import mase_scale

_ISSUED = ["model", "repeat", "origin", "date", "step", "forecast"]
_ISSUED += ["lower_80", "upper_80", "lower_95", "upper_95", "mean"]
_KEY = ["series", "model", "origin", "date"]
REVISED_BY = 0.2
"""A past that typically differs by more than this share is another series, and no revision."""
TIMES_EXPECTED = 2


def review_tables(
    predictions: dict[str, Results], data: pd.DataFrame, frequency: Frequency, source: str
) -> tuple[dict[str, pd.DataFrame], list[ModelRecord], list[str]]:
    """The tables, the models and notes. `predictions` go from the oldest, and `data` is what `source` holds now."""
    many, data = "series" in data, labelled(data)
    for name, results in predictions.items():
        _require_same_past(name, labelled(results.tables["data"]), data)
    issued = pd.concat([_issued(results, frequency) for results in predictions.values()], ignore_index=True)
    rows = issued.drop_duplicates(_KEY, keep="last")
    notes = []
    if (issued[issued["is_issued"]].duplicated(_KEY)).any():
        notes.append(
            notice(
                "forecast_twice",
                "Where a model forecast the same date twice from one origin, the later run is scored.",
            )
        )
    if lost := sorted(set(rows["series"]) - set(data["series"])):
        notes.append(
            notice("series_lost", "The data no longer has these series: {names}.", names=listed(lost))
        )
    rows = rows.merge(data.filter(["series", "date", "actual", "holiday"]), on=["series", "date"])
    rows = rows.assign(holiday=rows["holiday"].fillna("") if "holiday" in rows else "").dropna(
        subset="actual"
    )
    if rows.empty:
        raise InputError(
            _(
                "there is no new data yet: the forecast starts on {first}, and {source} ends on {last}. "
                "Review it once later rows are in the file, or name the config of a newer file with --config.",
                first=frequency.written(issued["date"].min()),
                source=source,
                last=frequency.written(data.dropna(subset="actual")["date"].max()),
            )
        )

    newest_first = [results.manifest.models[0] for results in reversed(predictions.values())]
    known = [
        *newest_first,
        ModelRecord(name=SCENARIO, type=SCENARIO, role="rival"),
        ModelRecord(name=BASELINE, type=BASELINE, role="baseline"),
    ]
    scored = set(rows["model"])
    models = [
        next(r for r in known if r.name == name)
        for name in dict.fromkeys(r.name for r in known)
        if name in scored
    ]
    records = [results.manifest.data for results in predictions.values() if results.manifest.data]
    sums = {TOTAL, *(name for record in records for name in record.subtotals)}
    tables = _scores(rows if many else rows.drop(columns="series"), models, sums)
    tables |= {
        "forecasts": rows.filter([*_ISSUED[:5], "actual", *_ISSUED[5:], "baseline", "series"]),
        "recent": _recent(rows[rows["is_issued"]], frequency),
        "data": data,
    }
    tables |= abnormal(tables["forecasts"], models[0].name, frequency) | _breaks(
        list(predictions.values()), data
    )
    if not many:
        tables = {name: table.drop(columns="series", errors="ignore") for name, table in tables.items()}
    return tables, models, notes


def labelled(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an empty `series`, if it has none."""
    return table if "series" in table else table.assign(series="")


def _require_same_past(name: str, then: pd.DataFrame, now: pd.DataFrame) -> None:
    both = then.merge(now, on=["series", "date"]).dropna(subset=["actual_x", "actual_y"])
    both = both[(both["actual_x"] != 0) | (both["actual_y"] != 0)]
    shares_a_series = then["series"].isin(now["series"].unique()).any()
    if not shares_a_series or (both["actual_y"] / both["actual_x"] - 1).abs().median() > REVISED_BY:
        raise InputError(
            _(
                "{run} forecast other data than is being read now: their series or their past values differ. "
                "Review it alone, or name its config with --config.",
                run=name,
            )
        )


def _issued(results: Results, frequency: Frequency) -> pd.DataFrame:
    """Its rows, any scenario's, and seasonal naive's from the data that it had then."""
    every = labelled(results.tables["forecasts"])
    rows = every.filter([*_ISSUED, "series"])
    metrics = labelled(results.tables.get("metrics", pd.DataFrame(columns=["part", "mae"])))
    expected = metrics[metrics["part"] == "validation"].set_index("series")["mae"].astype(float)
    pasts = dict(iter(labelled(results.tables["data"]).groupby("series")))
    naive, scale = np.full(len(rows), np.nan), np.full(len(rows), np.nan)
    for series, places in rows.groupby("series").indices.items():
        past = pasts[series]
        actual = past["actual"][past["date"] <= rows["origin"].iloc[places[0]]].reset_index(drop=True)
        # A gap takes the value of the season before it.
        latest = actual.groupby((actual.index - len(actual)) % frequency.season).last()
        naive[places] = latest.reindex((rows["step"].iloc[places] - 1) % frequency.season)
        scale[places] = mase_scale(actual.to_numpy(float), frequency.season)
    rows = rows.assign(scale=scale, expected_mae=rows["series"].map(expected), is_issued=True)
    found, rival = (
        [rows],
        rows[["series", "repeat", "origin", "date", "step", "scale"]].assign(is_issued=False),
    )
    if SCENARIO in every:
        own = {old: every[new] for old, new in SCENARIO_COLUMNS.items() if new in every and old in _ISSUED}
        # A later run from this origin may replace the forecast that the scenario began from.
        found.append(rival.assign(model=SCENARIO, baseline=every["forecast"], **own))
    if not (rows["model"] == BASELINE).all():
        found.append(rival.assign(model=BASELINE, forecast=naive).dropna(subset="forecast"))
    return pd.concat(found)


def _breaks(predictions: list[Results], data: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each whole holiday's total that was issued, with what came, once all of its periods have a value."""
    issued = [
        labelled(results.tables["breaks"]).assign(origin=results.tables["forecasts"]["origin"].max())
        for results in predictions
        if "breaks" in results.tables
    ]
    if not issued:
        return {}
    record, actual = predictions[-1].manifest.data, data.set_index(["series", "date"])["actual"].sort_index()
    assert record
    # An hour or a weekday that never has a row is shut, and no gap.
    slots = actual.groupby("series").cumcount() % record.frequency.cycle
    actual = actual.where(actual.notna().groupby(["series", slots]).transform("any"), 0)
    rows = pd.concat(issued).query("whole").drop_duplicates(["series", "start", "origin"], keep="last")

    def came(series: str, start: pd.Timestamp, end: pd.Timestamp, periods: int) -> float:
        values = actual.loc[(series, start) : (series, end)].dropna()
        total = values.mean() if (series or record.target) in record.rates else values.sum()
        return total if len(values) == periods else np.nan

    rows["actual"] = [came(*row) for row in rows[["series", "start", "end", "periods"]].to_numpy()]
    kept = [
        "series",
        "holiday",
        "origin",
        "start",
        "end",
        "periods",
        "actual",
        *_ISSUED[5:],
        "scenario",
        "scenario_mean",
    ]
    rows = rows.dropna(subset="actual").filter(kept).reset_index(drop=True)
    return {"breaks": rows} if len(rows) else {}


def _scores(rows: pd.DataFrame, models: list[ModelRecord], sums: set[str]) -> dict[str, pd.DataFrame]:
    """As a backtest's, with `bias`: the mean of forecast less actual."""
    tables = score_tables({"issued": rows}, models, 1, sums)
    tables.pop("significance", None)  # Its test needs evenly spaced origins.
    rows = rows.assign(bias=rows["forecast"] - rows["actual"])
    is_part = ~rows["series"].isin(sums) if "series" in rows else np.zeros(0, bool)
    parts = rows[is_part] if is_part.any() else rows
    each = pd.concat([rows, parts.assign(series=ALL_SERIES)]) if "series" in rows else rows
    by = ["series", "model"] if "series" in rows else ["model"]
    for name, source, keys in [("metrics", each, by), ("steps", parts, ["model", "step"])]:
        if name in tables:
            tables[name] = tables[name].join(source.groupby(keys)["bias"].mean(), on=keys)
    return tables


def _recent(rows: pd.DataFrame, frequency: Frequency) -> pd.DataFrame:
    """A row per series: the newest forecasts of its latest periods, against what the backtest led one to expect."""
    periods = frequency.periods(7 if frequency.within_day else 14) if frequency.by_day else 6
    rows = rows.sort_values(["date", "origin"], kind="stable").drop_duplicates(
        ["series", "date"], keep="last"
    )
    rows = rows.groupby("series").tail(periods)
    rows = rows.reindex(columns=list(dict.fromkeys([*rows, *_ISSUED])))
    error = rows["forecast"] - rows["actual"]
    points = pd.DataFrame({"mae": error.abs(), "bias": error, "expected_mae": rows["expected_mae"]})
    for level in (80, 95):
        # Counts are whole and bounds are not, so a miss of under half a person is none.
        slack = 0.5 * (rows["actual"] % 1 == 0).groupby(rows["series"]).transform("all")
        inside = rows["actual"].between(rows[f"lower_{level}"] - slack, rows[f"upper_{level}"] + slack)
        points[f"outside_{level}"] = (~inside).astype(float).where(rows[f"lower_{level}"].notna())
    table = rows.groupby("series")["date"].agg(start="min", end="max", n="size")
    table = table.join(points.groupby(rows["series"]).mean())
    # Holidays miss by more than the backtest's mean, as their ranges foresee, so the size alone is no alarm.
    is_large = (table["mae"] > TIMES_EXPECTED * table["expected_mae"]) & (table["n"] >= 3)
    is_large &= table["outside_80"].fillna(1) >= 0.5
    often = np.maximum(1 / 3, np.minimum(2 / table["n"], 1))
    return table.assign(unusual=is_large | (table["outside_95"] >= often)).reset_index()
