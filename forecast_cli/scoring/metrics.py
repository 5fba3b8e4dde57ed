"""Point errors and interval coverage, from a table of `actual` and `forecast`."""

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import LEVELS, RANGES
from forecast_cli.core.snapshot import Array

METRICS = ["mae", "mape", "rmse", "smape", "mase"]


def mase_scale(training: Array, season: int) -> float:
    """Return the training rows' seasonal naive error or, with under a season of them, their naive error."""
    for lag in (season, 1):
        changes = np.abs(training[lag:] - training[:-lag])
        if not np.isnan(changes).all():
            return float(np.nanmean(changes)) or np.nan
    return np.nan


def quantile_loss(quantiles: Array, actual: Array) -> Array:
    """Return twice the mean pinball loss at 5%, 10%, ... 95%. A single point scores its absolute error."""
    even = np.isclose(LEVELS * 20, np.round(LEVELS * 20))
    misses, levels = actual[..., None, :] - quantiles[..., even, :], LEVELS[even, None]
    return 2 * np.maximum(levels * misses, (levels - 1) * misses).mean(axis=-2)


def scores(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Return a row per group, with each metric's mean over the repeats and, as `_sd`, its spread.

    `rows` also has `repeat` and `scale`. Gaps are not scored; MAPE leaves out zeros, and `mape_n` is what remains.
    """
    rows = rows.dropna(subset=["actual", "forecast"])
    actual, error = rows["actual"], (rows["actual"] - rows["forecast"]).abs()
    share_of_both = 2 * error / (actual.abs() + rows["forecast"].abs())
    points = rows[[*by, "repeat"]].assign(
        mae=error,
        mape=error / actual.abs().where(actual != 0),
        rmse=error**2,
        smape=share_of_both.fillna(0.0),
        mase=error / rows["scale"],
    )
    for level in RANGES:
        if f"lower_{level}" in rows:
            lower, upper = rows[f"lower_{level}"], rows[f"upper_{level}"]
            points[f"coverage_{level}"] = actual.between(lower, upper).astype(float).where(lower.notna())
    points = points.assign(**rows.filter(["quantile_loss", "bias"]))

    groups = points.groupby([*by, "repeat"], sort=False)
    each = groups.mean().assign(n=groups.size(), mape_n=groups["mape"].count())
    each["rmse"] = np.sqrt(each["rmse"])
    repeats = each.groupby(by, sort=False)
    table = repeats.mean().astype({"n": int, "mape_n": int}).assign(repeats=repeats.size())
    if (table["repeats"] > 1).any():
        table = table.join(repeats[METRICS].std().add_suffix("_sd"))
    return table[["n", *table.columns.drop("n")]].reset_index()


def over_series(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Return per-series scores as a row per group: counts add up, and series weigh the same in the rest."""
    groups = table.drop(columns="series").groupby(by, sort=False)
    overall = groups.mean().assign(n=groups["n"].sum(), mape_n=groups["mape_n"].sum())
    return overall.astype({"repeats": int}).reset_index()
