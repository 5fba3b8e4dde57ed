"""What changed since an earlier prediction, and why. It is worked out from the two runs' tables alone."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.spans import Span
from forecast_cli.core.text import _, listed
from forecast_cli.runs.results import Results, Since
from forecast_cli.runs.review import labelled
from forecast_cli.runs.tables import marked_simulated, series_table

CAUSES = ["came_in", "revised", "outlook"]
MOST_REVISED = 0.2
"""A revision of the whole past moves it by less than this share..."""
MOST_UNEVEN = 0.02
"""...and moves the middle half of its values alike, to within this."""


@dataclass(frozen=True)
class Earlier:
    name: str
    results: Results

    def check(self, job: Job) -> None:
        """Before any fit: it must be of the same data, from no later a date, and reach the data's end or its past."""
        then, record = labelled(self.results.tables["data"]), self.results.manifest.data
        now = labelled(pd.concat([series_table(each, len(each)) for each, _plan in job.plans]))
        both = then.merge(now, on=["series", "date"]).dropna(subset=["actual_x", "actual_y"])
        both = both[(both["actual_x"] != 0) | (both["actual_y"] != 0)]
        ratios = (both["actual_y"] / both["actual_x"]).clip(-10, 10)
        low, middle, high = ratios.quantile([0.25, 0.5, 0.75])
        is_same = np.isclose(ratios, 1).sum() > len(ratios) / 2 or (
            abs(middle - 1) < MOST_REVISED and high - low < MOST_UNEVEN
        )
        if not (is_same and record and record.frequency == job.plans[0][0].frequency):
            raise InputError(
                _(
                    "--since: {run} forecast other data. Its series, its periods or its past values differ.",
                    run=self.name,
                )
            )
        if self.results.tables["forecasts"]["origin"].max() > now["date"].max():
            raise InputError(
                _("--since: {run} had later data than this run has. Name an earlier one.", run=self.name)
            )

    def compared(self, results: Results) -> Results:
        """With the tables `changes`, `new_figures` and `change_totals`."""
        rows = _values(self.results).merge(_values(results), on=["series", "date"], suffixes=("_then", ""))
        rows["value_then"] = rows["value_then"].fillna(rows["value"])  # A gap that it did not estimate.
        rows["change"] = (rows["value"] - rows["value_then"]).mask(
            np.isclose(rows["value"], rows["value_then"], rtol=1e-12, atol=0), 0.0
        )
        is_new = rows["actual_then"].isna() & rows["actual"].notna()
        rows["cause"] = np.select([is_new, rows["forecast_then"].notna()], ["came_in", "outlook"], "revised")

        changes = rows.dropna(subset=["forecast_then", "forecast"]).rename(
            columns={"forecast_then": "before"}
        )
        changes = changes.assign(change=changes["forecast"] - changes["before"])
        figures = rows[
            is_new | (rows["actual_then"].notna() & rows["actual"].notna() & (rows["change"] != 0))
        ]
        totals, beyond = _totals(rows, self.results, results)
        tables = {
            "changes": changes[["date", "before", "forecast", "change", "series"]],
            "new_figures": figures.rename(columns={"value_then": "before"})[
                ["date", "before", "actual", "change", "cause", "series"]
            ],
            "change_totals": totals,
        }
        if "series" not in results.tables["data"]:
            tables = {name: table.drop(columns="series") for name, table in tables.items()}
        manifest = results.manifest
        manifest.since = Since(run=self.name, origin=str(self.results.tables["forecasts"]["origin"].max()))
        if beyond:
            manifest.notes.append(
                notice(
                    "not_compared",
                    "The change in {periods} is not known, since the earlier forecast stopped short. "
                    "Give both runs the same --by.",
                    periods=listed(beyond, 4),
                )
            )
        return replace(
            results, tables=results.tables | (marked_simulated(tables) if manifest.simulated else tables)
        )


def _values(results: Results) -> pd.DataFrame:
    """By series and date: `actual`, `forecast`, and the `value` that entered the run's totals."""
    data, forecasts = labelled(results.tables["data"]), labelled(results.tables["forecasts"])
    rows = data.reindex(columns=["series", "date", "actual", "estimate"]).merge(
        forecasts.reindex(columns=["series", "date", "forecast", "mean"]), how="left", on=["series", "date"]
    )
    value = rows["estimate"].fillna(rows["actual"]).fillna(rows["mean"]).fillna(rows["forecast"])
    return rows[["series", "date", "actual", "forecast"]].assign(value=value)


def _spans(results: Results) -> set[Span]:
    none = pd.DataFrame(columns=["start", "end", "period", "holiday", "whole"])
    periods, breaks = (results.tables.get(name, none) for name in ("periods", "breaks"))
    named = [
        *periods[["start", "end", "period"]].values,
        *breaks[breaks["whole"].astype(bool)][["start", "end", "holiday"]].values,
    ]
    return {Span.of_days(*row) for row in set(map(tuple, named))}


def _totals(rows: pd.DataFrame, then: Results, now: Results) -> tuple[pd.DataFrame, list[str]]:
    """Over the dates that the earlier run forecast, whose `period` is empty, and over each span that both reach.

    Also the names of this run's periods that the earlier one did not reach.
    """
    assert now.manifest.data
    frequency, rates = now.manifest.data.frequency, now.manifest.data.rates
    dates, series = pd.DatetimeIndex(rows["date"]), rows["series"]
    reach = pd.Series(frequency.ends(dates)).groupby(series).transform("max")
    columns = ["before", "forecast", "change", *CAUSES]

    def over(weights: pd.Series, name: str) -> pd.DataFrame:
        inside = series[weights > 0]
        is_lone = series.map(inside.value_counts()) == 1  # It is shown by its forecast, and not by its mean.
        before, after = (
            rows[f"value{run}"].mask(is_lone & rows[f"forecast{run}"].notna(), rows[f"forecast{run}"])
            for run in ("_then", "")
        )
        change = (after - before).mask(np.isclose(after, before, rtol=1e-12, atol=0), 0.0)
        amounts = pd.DataFrame({"before": before, "forecast": after, "change": change})
        amounts = amounts.assign(**{cause: change * (rows["cause"] == cause) for cause in CAUSES})
        sums = amounts.mul(weights, axis="index").groupby(inside).sum()
        is_rate = sums.index.isin(rates) | (now.manifest.data is not None and now.manifest.data.is_rate)
        sums = sums.div(weights.groupby(inside).sum().where(is_rate, 1), axis="index")
        return (
            rows["date"]
            .groupby(inside)
            .agg(start="min", end="max")
            .join(sums)
            .reset_index()
            .assign(period=name)
        )

    found = [over(rows["forecast_then"].notna().astype(float), "")]
    for span in sorted(_spans(then) | _spans(now)):
        found.append(over(span.shares(dates, frequency) * (reach >= span.stop), span.name))
    table = pd.concat(found, ignore_index=True)
    asked = now.tables["periods"]["period"].unique() if "periods" in now.tables else []
    table = table[["period", "start", "end", *columns, "series"]]
    return table, [name for name in asked if name not in set(table["period"])]
