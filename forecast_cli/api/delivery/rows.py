"""A prediction as one flat table, for a program to load."""

import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.core.names import TOTAL
from forecast_cli.core.notices import code_of
from forecast_cli.core.options import as_list
from forecast_cli.data.totals import is_worded_total
from forecast_cli.runs.results import Results


def delivered_rows(job: Job, results: Results, doubts: dict[str, str]) -> pd.DataFrame:
    """Return a row for each series and date, with its forecast, its `level` and `status`, and its labels."""
    forecasts = results.tables["forecasts"]
    rows = forecasts.merge(results.tables["data"].drop(columns="actual"), how="left")
    rows["weekday"] = rows["date"].dt.day_name().str[:3]
    figures = forecasts.filter(regex="^(forecast|lower_|upper_|mean|chance_|scenario)")
    rows = rows.filter(
        ["series", "date", "weekday", "holiday", *figures, "closed", "event", "model", "origin", "simulated"]
    )
    names = rows.get("series", pd.Series(job.data.datasets[0].name, rows.index))
    rows["level"] = names.map(lambda name: _level(name, job))
    rows["status"] = [code_of(doubts.get(name, "")) or "ok" for name in names]
    for heading, labels in _labels(job).items():
        # Databases take `Level` and `level` for one name.
        rows[f"label_{heading}" if heading.lower() in rows else heading] = names.map(labels)
    return rows


def _level(name: str, job: Job) -> str:
    """Return `total`, `subtotal` or `part`. Without `total: true`, a file's own sums are among the series."""
    spec = job.config.dataset
    if name in job.sums:
        return "total" if name == TOTAL else "subtotal"
    is_named_sum = is_worded_total(name) or name in as_list(spec.subtotals)
    return "subtotal" if is_named_sum and spec.series and not spec.total else "part"


def _labels(job: Job) -> pd.DataFrame:
    """Return a row for each series and a column for each heading that labels them. A sum has what its parts share."""
    labels = {dataset.name: dataset.labels for dataset in job.data.datasets}
    match as_list(job.config.dataset.series):
        case [heading] if heading not in ("all", *labels):
            labels = {name: {heading: name} for name in labels}
    for total, parts in job.sums.items():
        labels[total] = dict(set.intersection(*(set(labels[part].items()) for part in parts)))
    return pd.DataFrame.from_dict(labels, "index", dtype="str")
