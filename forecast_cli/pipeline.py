"""The path from a config to a run folder: config, dataset, snapshots, forecasts, scores, folder."""

import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from forecast_cli.backtest.checkpoints import Checkpoints, saved_fits
from forecast_cli.backtest.execute import execute
from forecast_cli.backtest.job import Job
from forecast_cli.backtest.outlook import Outlook
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.dump import resolved
from forecast_cli.config.lineup import LAST_VALUE
from forecast_cli.config.spec import Config
from forecast_cli.core import console
from forecast_cli.data.load import load
from forecast_cli.runs.folder import RunFolder, dataset_folders
from forecast_cli.runs.provenance import fit_names, manifest_of, plugin_files
from forecast_cli.runs.results import FORMAT_VERSION, Results
from forecast_cli.runs.scenario import Scenario
from forecast_cli.runs.since import Earlier
from forecast_cli.runs.tables import tabulate


def backtest_job(config: Config, frame: bytes | None = None) -> Job:
    """Return the job that backtests the config, on its file or on the `frame` that stands in for it."""
    return Job.backtest(config, load(config.dataset, frame))


def prediction_job(config: Config, outlook: Outlook, frame: bytes | None = None) -> Job:
    """Return the job that forecasts from the last row of the data."""
    outlook.check(config)
    data = load(config.dataset, frame, predicting=True)
    job = Job.future(config, data, lambda dataset: outlook.horizon_of(dataset, config))
    # `split.horizon` is now the one that is forecast, and a rerun must not stretch it to the delay.
    horizon = job.config.split.horizon
    saved = job.config.model_copy(
        update={"predict_horizon": horizon if horizon < config.dataset.delay else None}
    )
    return replace(job, config=saved, warnings=(*job.warnings, *outlook.warnings(job)))


def compute(
    job: Job,
    workers: Workers,
    folder: RunFolder | None = None,
    reuse: Path | None = None,
    scenario: Scenario | None = None,
    since: Earlier | None = None,
) -> Results:
    """Return the results, which are written to the `folder` if there is one.

    A backtest does not make again the fits that its folder, or the run `reuse`, already holds.
    """
    started, manifest, checkpoints = time.perf_counter(), manifest_of(job), None
    if job.kind == "run" and (folder or reuse):
        runs = filter(None, [reuse, folder.path if folder else None])
        saved = {path.name: path for run in runs for path in saved_fits(run)}
        checkpoints = Checkpoints(folder.fits if folder else None, fit_names(job), saved)
    if folder:
        write_sources(job, folder)
    with folder.writing(manifest) if folder else nullcontext():
        # Each unit cuts its snapshots, fits its model, and forecasts.
        outcomes = execute(job.units(), workers, checkpoints, job.config.name)
        if checkpoints:
            checkpoints.archive()
        if console.debug:
            for trace in {outcome.trace for outcome in outcomes.values() if outcome.trace}:
                console.err.print(trace)
        results = tabulate(job, outcomes, manifest, scenario)
        wider = job.with_baseline(LAST_VALUE)
        if job.kind == "run" and wider is not job and _last_value_wins(results):
            outcomes |= execute(replace(job, entries=[LAST_VALUE]).units(), workers, label=job.config.name)
            vars(manifest).update(manifest_of(wider))  # The run folder holds this very object.
            results = tabulate(wider, outcomes, manifest)
        manifest.timings["total"] = round(time.perf_counter() - started, 2)
        if since and "forecasts" in results.tables:
            since.add_changes(results)
        if folder:
            write(results, folder)
    return results


def _last_value_wins(results: Results) -> bool:
    """Return whether repeating the last value would have beaten every model of a backtest."""
    from forecast_cli.report.run import Run
    from forecast_cli.report.topics.caveats import last_value_gain

    run = Run(results)
    return bool(run.ranked) and last_value_gain(run) > 0


def write_sources(job: Job, folder: RunFolder) -> None:
    """Write what it takes to resume a job, before its first fit."""
    folder.write_sources(resolved(job.config), job.data.frame, plugin_files(job))


def write(results: Results, folder: RunFolder) -> None:
    """Write the results' tables and, unless their config says not to, the report."""
    folder.write(results)
    if results.config.get("report", True):
        from forecast_cli.report.write import write_report  # matplotlib is slow to import

        write_report(results, folder.path)


def save(results: Results, folder: RunFolder) -> None:
    """Write finished results, and the runs of a study inside them, in the current format. They stay as they are."""
    manifest = results.manifest.model_copy(update={"format_version": FORMAT_VERSION}, deep=True)
    with folder.writing(manifest):
        parts = dataset_folders(results.config)
        for name, run in results.datasets.items():
            save(run, folder.part(parts[name]))
        write(replace(results, manifest=manifest), folder)
