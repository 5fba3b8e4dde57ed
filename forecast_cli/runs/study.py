"""The runs of a study over datasets, as one result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from forecast_cli.core.errors import Failure
from forecast_cli.core.notices import about
from forecast_cli.runs.results import Manifest, Results

STACKED = ("forecasts", "metrics", "steps", "significance")
"""The tables that a study's own folder has too, with a column `dataset`."""


def study_results(
    manifest: Manifest, config: dict[str, Any], runs: dict[str, Results], unusable: Sequence[Failure]
) -> Results:
    """Return a study's results, with its runs' main tables stacked.

    The manifest gains their failures and warnings, each of which names its dataset.
    """
    manifest.failures = list(unusable)
    for name, run in runs.items():
        manifest.failures += [
            replace(failure, series=f"{name}: {failure.series}" if failure.series else name)
            for failure in run.manifest.failures
        ]
        manifest.warnings += [about(name, warning, []) for warning in run.manifest.warnings]
    tables = {
        table: pd.concat(found, names=["dataset"]).reset_index("dataset").reset_index(drop=True)
        for table in STACKED
        if (found := {name: run.tables[table] for name, run in runs.items() if table in run.tables})
    }
    return Results(manifest, config, tables, datasets=runs)
