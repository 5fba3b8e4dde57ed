"""A prediction's figures as every report shows them: rounded once, so that days and parts add up to their totals."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.names import TOTAL
from forecast_cli.core.spans import DAY
from forecast_cli.report.counts import rounded_to_sum
from forecast_cli.report.run import EVERY_TOTAL, Run
from forecast_cli.runs.long_tables import labelled
from forecast_cli.runs.periods import issued_totals
from forecast_cli.runs.results import Results

_MAY_BE_ABSENT = [
    "so_far", "to_come", "days", "days_to_come", "last_year", "last_year_days", "previous", "goal", "peak", "at_peak",
    "kind", "estimated", "holidays", "last_year_holidays", "above", "capacity", "scenario", "chance_goal",
    "usual_miss", "lower_80", "upper_80",
]  # fmt: skip


def run_as_shown(results: Results, **options: Any) -> Run:
    """Return the run to report on. A prediction has its forecasts rounded, and its totals made of those.

    The `options` are further fields of `Run`.
    """
    if results.manifest.kind != "predict" or "forecasts" not in results.tables:
        return Run(results, **options)

    def run_with(tables: dict[str, pd.DataFrame]) -> Run:
        """Return the run with these tables added, or in place of its own."""
        return Run(replace(results, tables=results.tables | tables), **options)

    exact = labelled(results.forecasts_as_shown())
    run = run_with({"forecasts": exact})
    totals = labelled(issued_totals(results))
    totals = totals.reindex(columns=totals.columns.union(_MAY_BE_ABSENT, sort=False))
    totals["kind"] = totals["kind"].astype(object).fillna("days")
    flags = totals.columns.intersection(["is_focus", "is_piece"])
    totals[flags] = totals[flags].eq(True)
    totals["span"] = totals.groupby(["table", "period", "start", "stop"]).ngroup()

    columns = exact.columns.intersection(["forecast", "scenario"])
    shown = rounded(run, exact, "date", *columns)

    series, names = pd.factorize(totals["series"])

    def gained(column: str, starts: pd.Series, stops: pd.Series) -> np.ndarray:
        """Return what rounding has added to each total's series between two instants. A rate gets zero."""
        gains = exact.assign(gain=shown[column] - exact[column]).pivot(
            index="date", columns="series", values="gain"
        )
        running = np.pad(gains.reindex(columns=names).fillna(0).cumsum(), [(1, 0), (0, 0)])
        start, stop = (running[gains.index.searchsorted(instants), series] for instants in (starts, stops))
        return np.where(names.map(run.is_rate)[series], 0, stop - start)

    for column in columns if results.manifest.totals_add else ():
        totals[column] += gained(column, totals["start"], totals["stop"])
    if run.frequency.within_day and totals["peak"].notna().all():
        totals["at_peak"] += gained("forecast", totals["peak"], totals["peak"] + DAY) * (
            totals["kind"] != "day"
        )
    totals = rounded(run, totals, "span", "so_far", *columns)
    if not run.data.rates:
        totals["to_come"] = totals["forecast"] - totals["so_far"]
    return run_with({"forecasts": shown, EVERY_TOTAL: totals})


def rounded(run: Run, rows: pd.DataFrame, by: str, *columns: str) -> pd.DataFrame:
    """Return the rows with these columns at their series' precision.

    Among the rows that share `by`, a network's parts still make its sums.
    """
    scale = 10.0 ** rows["series"].map({name: run.cell_decimals(name) for name in run.by_size})
    scale = scale.fillna(scale.max())  # A part that has ended.
    is_network = run.has_total and not rows.duplicated([by, "series"]).any()
    settled = {name: _adding_up(run, rows, by, name) if is_network else rows[name] for name in columns}
    return rows.assign(**{name: (values * scale).round() / scale for name, values in settled.items()})


def _adding_up(run: Run, rows: pd.DataFrame, by: str, column: str) -> pd.Series:
    """Return a network's column with its parts rounded, and its sums made of those."""
    wide = rows.pivot(index=by, columns="series", values=column).reindex(columns=run.by_size)
    parts = wide[run.parts].fillna(0)
    # Not where a part is missing, as from a holiday that only some of them have.
    parts = parts[np.isclose(parts.sum(axis=1), wide[TOTAL])]
    parts[:] = rounded_to_sum(parts.to_numpy(), run.finest_decimals)
    groups = run.data.subtotals | {TOTAL: run.parts}
    sums = pd.DataFrame({name: parts.filter(own).sum(axis=1) for name, own in groups.items()})
    settled = rows.join(parts.join(sums).stack().rename("settled"), on=[by, "series"])["settled"]
    return settled.fillna(rows[column]).where(rows[column].notna())
