"""Forecasts past the end of the data."""

import datetime
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from forecast_cli import pipeline
from forecast_cli.api import inputs
from forecast_cli.api.delivery.pruning import keep_newest
from forecast_cli.api.delivery.rows import delivered_rows
from forecast_cli.api.delivery.status import doubts_of
from forecast_cli.api.delivery.table import check_table, write_table
from forecast_cli.api.inputs import Table
from forecast_cli.api.result import PathLike, Result
from forecast_cli.api.reviews import Issued, predictions_in
from forecast_cli.backtest.job import Job
from forecast_cli.backtest.outlook import Outlook
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.document import Document, Source
from forecast_cli.config.load import checked, validated
from forecast_cli.core import files
from forecast_cli.core.errors import ForecastError, InputError, refusal
from forecast_cli.core.extras import require_extra
from forecast_cli.core.notices import code_of
from forecast_cli.core.secrets import without_secrets
from forecast_cli.core.spans import By
from forecast_cli.core.text import Language, _, takes_language
from forecast_cli.data.findings import few_of_each
from forecast_cli.runs.folder import RunFolder
from forecast_cli.runs.provenance import file_hashes
from forecast_cli.runs.results import Results
from forecast_cli.runs.scenario import Scenario
from forecast_cli.runs.since import Earlier


class OutputError(ForecastError):
    """`output` or `table` could not be written. The prediction itself is whole."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result


@takes_language
def predict(
    config: Source,
    data: Table | None = None,
    *,
    horizon: int | None = None,
    until: str | datetime.date | None = None,
    max_age: float | None = None,
    above: float | str | Mapping[str, float | str] | None = None,
    by: By | Sequence[By] | None = None,
    goals: Mapping[Any, Any] | None = None,
    since: Issued | None = None,
    scenario: PathLike | pd.DataFrame | None = None,
    overrides: Sequence[str] = (),
    out: PathLike | None = None,
    output: PathLike | None = None,
    table: str | None = None,
    strict: bool = False,
    keep: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
    language: Language | None = None,
) -> Result:
    """Return the forecast of `horizon` periods past the data's end, or through `until`, from a fit to all the data.

    `by` and `goals` add the table `periods`, and `since`, an earlier prediction or its folder, adds `changes`.
    Nothing is written, unless `out` names the place for a run folder, `output` a .csv, .parquet or .xlsx file to
    replace, or `table` one in the config's `database`. With `strict`, a doubt about the newest rows is an error.
    With `keep`, only so many of this config's predictions stay in `out`.
    """
    if keep is not None and (keep < 1 or out is None):
        raise InputError(_("keep: give 1 or more, and `out`."))
    workers = Workers(jobs, scheduler, progress)
    document, frame = inputs.read(config, data, overrides)
    for key, option, given in [("above", "--above", above), ("by", "--by", by), ("goals", "--goal", goals)]:
        if given is not None:
            document.assign(key, Document.of({key: given}).tree[key], option)
    asked = Document.of({"horizon": horizon, "until": until}).tree | {"max_age": max_age}
    outlook = checked(Outlook, Document(Path("predict"), asked))
    workers.start()
    job = pipeline.prediction_job(validated(document), outlook, frame)
    doubts = doubts_of(job)
    job = replace(
        job, warnings=(*job.warnings, *{text for text in doubts.values() if code_of(text) == "late_series"})
    )
    if strict and (causes := few_of_each([*doubts.values(), *map(": ".join, job.rejected.items())])):
        raise refusal(
            "in_doubt",
            "--strict: the newest rows are in doubt, so nothing was written.\n{doubts}",
            doubts="\n".join(causes),
        )
    what_if, earlier = _scenario(scenario, job, workers), None
    if since is not None:
        name, newest = predictions_in([since], follows_language=False)[0].popitem()
        earlier = Earlier(name, newest.results)
        earlier.check(job)
    if output:
        _check_output(Path(output), job, what_if)
    database = job.config.dataset.database
    if table is not None:
        check_table(database, table)
    folder = None if out is None else RunFolder.create(Path(out), job.config.name)
    result = Result(
        pipeline.compute(job, workers, folder, scenario=what_if, since=earlier),
        folder.path if folder else None,
    )
    if "forecasts" not in result.tables:
        return result  # Yesterday's file, rows and folders all stay.
    try:
        if database and table:
            write_table(database, table, delivered_rows(job, result.results, doubts))
        if output:
            _write_output(Path(output), job, result.results, doubts)
    except ForecastError as error:
        raise OutputError(error.args[0], result) from error
    if keep and folder:
        keep_newest(folder, keep)
    return result


def _scenario(given: PathLike | pd.DataFrame | None, job: Job, workers: Workers) -> Scenario | None:
    """Return the scenario of a file or of a DataFrame, which is read as a file is."""
    if not isinstance(given, pd.DataFrame):
        return None if given is None else Scenario(Path(given), job, workers)
    with tempfile.TemporaryDirectory() as folder:
        given.to_csv(path := Path(folder, "scenario.csv"), index=False, encoding="utf-8-sig")
        return Scenario(path, job, workers)


def _write_output(output: Path, job: Job, results: Results, doubts: dict[str, str]) -> None:
    """Write the file of `--output`: the report's workbook, or rows for a program."""
    if (suffix := output.suffix.lower()) == ".xlsx":
        from forecast_cli.report.write import report_workbook

        content = report_workbook(results)
    else:
        rows = delivered_rows(job, results, doubts)
        content = files.csv_bytes(rows) if suffix == ".csv" else rows.to_parquet()
    files.write_bytes(content, output)


def _check_output(output: Path, job: Job, scenario: Scenario | None) -> None:
    """Raise an error, before anything is fitted, if the file cannot be written or is one of the inputs."""
    suffix = output.suffix.lower()
    if suffix not in (".csv", ".parquet", ".xlsx") or output.is_dir():
        shown = without_secrets(str(output))  # It may be a database's URL.
        raise InputError(_("--output {path}: name a .csv, .parquet or .xlsx file.", path=shown))
    if not output.parent.is_dir():
        raise ForecastError(
            _("cannot write {path}: the folder {folder} does not exist.", path=output, folder=output.parent)
        )
    if suffix == ".parquet":
        require_extra("parquet", "pyarrow")
    hashes = [*file_hashes(job.config, job.data).values(), files.sha256(scenario.content) if scenario else ""]
    files.refuse_to_replace(output, hashes, "--output")
