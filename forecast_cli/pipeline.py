"""Config, dataset, snapshots, forecasts, scores, run folder."""

import time

from forecast_cli.backtest.checkpoints import Checkpoints
from forecast_cli.backtest.execute import execute
from forecast_cli.backtest.job import Job
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.dump import as_yaml
from forecast_cli.core import console, files
from forecast_cli.runs.folder import RunFolder
from forecast_cli.runs.provenance import manifest_of
from forecast_cli.runs.results import Results
from forecast_cli.runs.tables import tabulate


def compute(job: Job, workers: Workers) -> Results:
    """The results alone, with nothing written."""
    return tabulate(job, execute(job.units(), workers, label=job.config.name), manifest_of(job))


def run_into(folder: RunFolder, job: Job, workers: Workers, warnings: tuple[str, ...] = ()) -> Results:
    """Fits that the folder already holds are not made again."""
    from forecast_cli.report.write import write_report

    started, manifest = time.perf_counter(), manifest_of(job)
    manifest.warnings += warnings
    files.write_text(as_yaml(job.config), folder.config)
    with folder.writing(manifest):
        folder.fits.mkdir(exist_ok=True)
        outcomes = execute(job.units(), workers, Checkpoints(folder.fits), job.config.name)
        if console.debug:
            for trace in {outcome.trace for outcome in outcomes.values() if outcome.trace}:
                console.err.print(trace)
        results = tabulate(job, outcomes, manifest)
        folder.write_tables(results)
        write_report(results, folder.path)
        manifest.timings["total"] = round(time.perf_counter() - started, 2)
    return results
