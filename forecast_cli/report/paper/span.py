"""A backtest, scored on part of its test."""

from dataclasses import dataclass, replace

import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.periods import typed_period
from forecast_cli.report.paper.differences import overlap_of
from forecast_cli.report.run import Run
from forecast_cli.runs.results import Results
from forecast_cli.runs.score_tables import score_tables


@dataclass(frozen=True, kw_only=True)
class PartOfTest(Results):
    whole: Results


def within(results: Results, start: object, end: object) -> Results:
    """Return a run or a study as if only its forecasts for `start` through `end` had been made. Either may be None."""
    if not (start or end):
        return results
    try:
        first = typed_period(str(start)).start_time if start else pd.Timestamp.min
        last = typed_period(str(end)).end_time if end else pd.Timestamp.max
    except ValueError as error:
        raise InputError(f"--from, --to: {error}") from error
    runs = results.datasets or {"": results}
    parts = {name: part for name, own in runs.items() if (part := _rescored(Run(own), first, last))}
    if not parts:
        raise refusal(
            "empty_span", "--from and --to hold no scored date of the test. forecasts.csv has the dates."
        )
    return replace(results, datasets=parts) if results.datasets else parts[""]


def _rescored(run: Run, first: pd.Timestamp, last: pd.Timestamp) -> Results | None:
    """Return the run with the scores of the periods that start between these instants, if it has any."""
    if run.part != "test" or not run.ranked:
        return None
    rows, parts = run.with_scales(), run.table("parts")
    starts = run.frequency.starts(pd.DatetimeIndex(rows["date"]))
    rows = rows[(first <= starts) & (starts <= last)]
    if rows["actual"].isna().all():
        return None
    scores = score_tables({"test": rows.assign(holiday="")}, run.records, overlap_of(run), run.sums)
    tables = scores | {"forecasts": rows, "data": run.table("data")}
    if len(parts):
        tables["parts"] = parts[parts["date"].isin(rows["date"])]
    return PartOfTest(run.manifest, run.config, tables, whole=run.results)
