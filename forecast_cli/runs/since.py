"""What changed since an earlier prediction, and why. It is worked out from the two runs' tables alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.spans import edges_of, shares
from forecast_cli.core.text import _, listed
from forecast_cli.runs.long_tables import as_written, data_table, labelled, stacked
from forecast_cli.runs.periods import first_and_last, issued_totals, total
from forecast_cli.runs.results import Results, Since

CAUSES = ["came_in", "revised", "outlook"]
MOST_REVISED = 0.2
"""A past that typically differs by more than this share is another series, and no revision."""
MOST_UNEVEN = 0.02
"""A change of the whole past, as when a counter is recalibrated, moves the middle half of it alike to within this."""


def revisions(then: Results, data: pd.DataFrame) -> pd.Series:
    """Return the share by which each actual value of an earlier run has changed in `data`."""
    both = labelled(then.tables["data"]).merge(data, on=["series", "date"])
    return (both["actual_y"] / both["actual_x"] - 1).clip(-10, 10)


@dataclass(frozen=True)
class Earlier:
    name: str
    results: Results

    def check(self, job: Job) -> None:
        """Raise an error, before any fit, unless the earlier run is of the job's data and from no later a date."""
        now = data_table(dataset for dataset, _plan in job.plans)
        changes = revisions(self.results, now)
        typical, (low, high) = changes.abs().median(), changes.quantile([0.25, 0.75])
        is_same = np.isclose(typical, 0) or (typical < MOST_REVISED and high - low < MOST_UNEVEN)
        if not is_same or self.results.manifest.record.frequency != job.data.datasets[0].frequency:
            raise InputError(
                _(
                    "--since: {run} forecast other data. Its series, its periods or its past values differ.",
                    run=self.name,
                )
            )
        if self.results.origin > now["date"].max():
            raise InputError(
                _("--since: {run} had later data than this run has. Name an earlier one.", run=self.name)
            )

    def add_changes(self, results: Results) -> None:
        """Give the results the tables `changes`, `new_figures` and `change_totals`."""
        rows = _values(self.results).merge(_values(results), on=["series", "date"], suffixes=("_then", ""))
        rows["before"] = rows["value_then"].fillna(rows["value"])  # A gap that it did not estimate.
        is_same = np.isclose(rows["value"], rows["before"], rtol=1e-12, atol=0)
        rows["change"] = (rows["value"] - rows["before"]).mask(is_same, 0.0)
        has_come = rows["actual"].notna()
        is_new = rows["actual_then"].isna() & has_come
        rows["cause"] = np.select([is_new, rows["forecast_then"].notna()], ["came_in", "outlook"], "revised")
        changes = rows.dropna(subset=["forecast_then", "forecast"])
        figures = rows[is_new | (has_come & ~is_same)]
        tables = {
            "changes": changes[["date", "before", "forecast", "change", "series"]],
            "new_figures": figures[["date", "before", "actual", "change", "cause", "series"]],
            "change_totals": _totals(rows, self.results, results),
        }
        manifest = results.manifest
        manifest.since = Since(run=self.name, origin=str(self.results.origin))
        results.tables.update(as_written(tables, manifest))
        asked, reached = (
            results.tables.get("periods", {}).get("period", ()),
            set(tables["change_totals"]["period"]),
        )
        if beyond := [name for name in dict.fromkeys(asked) if name not in reached]:
            manifest.notes.append(
                notice(
                    "not_compared",
                    "The change in {periods} is not known, since the earlier forecast stopped short. "
                    "Give both runs the same --by.",
                    periods=listed(beyond, 4),
                )
            )


def _values(results: Results) -> pd.DataFrame:
    """Return, by series and date, `actual`, `forecast`, and the `value` that entered the run's totals."""
    rows = labelled(results.tables["data"]).reindex(columns=["series", "date", "actual", "estimate"])
    rows = rows.merge(results.forecasts_as_shown().filter(["series", "date", "forecast"]), how="left")
    return rows.assign(value=rows["estimate"].fillna(rows["actual"]).fillna(rows["forecast"]))


def _totals(rows: pd.DataFrame, then: Results, now: Results) -> pd.DataFrame:
    """Return the change over each span that both runs reach, and, with no `period`, over the earlier forecast."""
    record, found = now.manifest.record, {}
    issued = pd.concat(map(issued_totals, [then, now])).query("is_whole and table != 'totals'")
    spans = issued[["period", "start", "stop"]].drop_duplicates().sort_values(["start", "stop"])
    amounts = {"before": rows["before"], "forecast": rows["value"], "change": rows["change"]}
    amounts |= {cause: rows["change"] * (rows["cause"] == cause) for cause in CAUSES}
    for series, own in rows.assign(**amounts).groupby("series"):
        dates = pd.DatetimeIndex(own["date"])
        edges = edges_of(dates, record.frequency)
        weights = shares(spans["start"], spans["stop"], edges) * (spans[["stop"]].to_numpy() <= edges[-1])
        weights = np.vstack([own["forecast_then"].notna(), weights])
        table = pd.DataFrame({"period": ["", *spans["period"]]})
        table["start"], table["end"] = first_and_last(dates, weights)
        for name in amounts:
            table[name] = total(weights, np.nan_to_num(own[name]), (series or record.target) in record.rates)
        found[series] = table[weights.any(axis=1)]
    return stacked(found)
