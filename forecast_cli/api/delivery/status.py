"""Doubts about the newest rows of each series. A forecast that rests on them is not safe to load unseen."""

import numpy as np

from forecast_cli.backtest import panels
from forecast_cli.backtest.job import Job
from forecast_cli.core.notices import fields_of, notice
from forecast_cli.core.text import listed
from forecast_cli.data.dataset import Dataset

_OF_NEWEST_ROWS = ("odd_last_value", "ends_with_zeros", "incomplete_end", "extra_rows", "renamed_label")
"""The codes of the findings that are doubts."""


def _is_late(dataset: Dataset) -> bool:
    """Return whether a series ends in gaps where it had values a cycle before. A weekly closing day is no delay."""
    values, cycle = dataset.target.to_numpy(), dataset.frequency.cycle
    cycle_before = values[(np.arange(dataset.last_observed + 1, len(values)) - cycle).clip(0)]
    return np.isfinite(cycle_before).any() and not (dataset.is_superseded or panels.is_long_gone(dataset))


def doubts_of(job: Job) -> dict[str, str]:
    """Return the first doubt about each series that has any, as a notice. A sum has those of its parts."""
    late = [each.name for each in panels.on_shared_dates(job.data, True) or () if _is_late(each)]
    warning = notice(
        "late_series",
        "The newest rows are missing for {names}. Add them, with 0 for a series that was closed.",
        names=listed(late, 5),
    )
    doubts, names = dict.fromkeys(late, warning), [dataset.name for dataset in job.data.datasets]
    for finding in job.data.findings:
        if finding.code in _OF_NEWEST_ROWS:
            # A finding on one gate of a series has the series' name and then the gate's. One that names none is on all.
            named = f"{fields_of(finding.message).get('name')} "
            matches = sorted((name for name in names if named.startswith(f"{name} ")), key=len)
            doubts = dict.fromkeys(matches[-1:] or names, finding.message) | doubts
    return doubts | {
        total: doubts[part] for total, parts in job.sums.items() for part in parts if part in doubts
    }
