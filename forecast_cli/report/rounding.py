"""A prediction's figures as every report shows them: rounded once, so that days and parts add up to their totals."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.spans import DAY
from forecast_cli.report.run import EVERY_TOTAL, Run
from forecast_cli.report.tables.columns import adding_up
from forecast_cli.runs.long_tables import labelled, unlabelled
from forecast_cli.runs.periods import issued_totals
from forecast_cli.runs.results import Results

_MAY_BE_ABSENT = ["so_far", "days", "days_to_come", "last_year", "last_year_days", "previous", "goal", "peak"]
_MAY_BE_ABSENT += [
    "at_peak",
    "kind",
    "estimated",
    "holidays",
    "last_year_holidays",
    "above",
    "capacity",
    "scenario",
]


def run_as_shown(results: Results, **options: Any) -> Run:
    """Return the run to report on. A prediction has its forecasts rounded, and its totals made of those.

    The `options` are further fields of `Run`.
    """
    if results.manifest.kind != "predict" or "forecasts" not in results.tables:
        return Run(results, **options)
    exact = labelled(results.forecasts_as_shown())
    run = Run(replace(results, tables=results.tables | {"forecasts": exact}), **options)
    totals = labelled(issued_totals(results))
    totals = totals.reindex(columns=totals.columns.union(_MAY_BE_ABSENT, sort=False))
    totals["kind"] = totals["kind"].astype(object).fillna("days")
    flags = totals.columns.intersection(["is_focus", "is_piece"])
    totals[flags] = totals[flags].eq(True)
    totals["span"] = totals.groupby(["table", "period", "start", "stop"]).ngroup()

    columns = exact.columns.intersection(["forecast", "scenario"])
    rounded = _rounded(run, exact, "date", *columns)
    for column in columns if results.manifest.totals_add else ():
        totals[column] += _within(
            run, rounded[column] - exact[column], exact, totals, totals["start"], totals["stop"]
        )
    if run.frequency.within_day and totals["peak"].notna().all():
        gained = rounded["forecast"] - exact["forecast"]
        on_peak_day = _within(run, gained, exact, totals, totals["peak"], totals["peak"] + DAY)
        totals["at_peak"] += on_peak_day * (totals["kind"] != "day")
    totals = _rounded(run, totals, "span", "so_far", *columns)
    if not run.data.rates:
        totals["to_come"] = totals["forecast"] - totals["so_far"]
    shown = {"forecasts": rounded, EVERY_TOTAL: totals}
    tables = shown if run.many else unlabelled(shown)
    return Run(replace(results, tables=results.tables | tables), **options)


def _rounded(run: Run, rows: pd.DataFrame, by: str, *columns: str) -> pd.DataFrame:
    """Return the rows with these columns at their series' precision. A network's parts still make its sums."""
    rows = adding_up(run, rows, by, *columns)
    decimals = {name: run.cell_decimals(name) for name in run.by_size or [""]}
    scale = 10.0 ** rows["series"].map(decimals)
    scale = scale.fillna(scale.max())  # A part that has ended.
    return rows.assign(**{name: (rows[name] * scale).round() / scale for name in columns})


def _within(
    run: Run,
    values: pd.Series,
    forecasts: pd.DataFrame,
    totals: pd.DataFrame,
    starts: pd.Series,
    stops: pd.Series,
) -> np.ndarray:
    """Return, for each total, the sum of its series' `values` between two instants. A rate gets zero."""
    dated = (
        forecasts[["series", "date"]]
        .assign(sum=values.groupby(forecasts["series"]).cumsum())
        .sort_values("date")
    )

    def before(instants: pd.Series) -> pd.Series:
        asked = totals[["series"]].assign(date=instants.astype(dated["date"].dtype)).sort_values("date")
        found = pd.merge_asof(asked, dated, on="date", by="series", allow_exact_matches=False)
        return found["sum"].set_axis(asked.index).fillna(0)

    return (before(stops) - before(starts)) * ~totals["series"].map(run.is_rate).astype(bool)
