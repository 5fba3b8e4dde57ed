"""The commands that score models on the past."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from forecast_cli.cli.commands.options import (
    ConfigFile,
    Debug,
    Jobs,
    Language,
    Open,
    Out,
    Plugins,
    Scheduler,
    Set,
)
from forecast_cli.cli.commands.shared import conclude, for_each_dataset

SPARE_CORES = min(os.cpu_count() or 1, 4)


def run(
    configs: Annotated[
        list[Path] | None, Argument(help="Default: forecast.yaml, or the only config here.")
    ] = None,
    overrides: Set = None,
    out: Out = Path("runs"),
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    resume: Annotated[Path | None, Option(metavar="RUN", help="Continue a run that was stopped.")] = None,
    reuse: Annotated[
        Path | None,
        Option(metavar="RUN", help="Take this run's fits where nothing has changed, and make only the rest."),
    ] = None,
    open_report: Open = False,
    plugins: Plugins = None,
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Backtest each config, and write a run folder for it."""
    from forecast_cli.backtest.workers import Workers
    from forecast_cli.cli.run import run

    workers = Workers(jobs, scheduler, shows_progress=True)
    conclude(run(configs or [], overrides or (), out, resume, reuse, workers), open_report)


def audit(
    config: ConfigFile = None,
    overrides: Set = None,
    origins: Annotated[
        int, Option(min=1, max=1000, help="How many origins to test, from the first to the last.")
    ] = 3,
    plugins: Plugins = None,
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Prove by experiment that the future does not reach the forecasts."""
    from forecast_cli.cli.audit import audit

    for_each_dataset(config, overrides, lambda each: audit(each, origins))


def reproduce(
    studies: Annotated[
        list[str] | None, Argument(help="hangzhou, chongqing, inbound, hefei. Default: all.")
    ] = None,
    out: Out = Path("runs"),
    offline: Annotated[
        bool, Option("--offline", help="Leave out the stand-ins that need a download.")
    ] = False,
    quick: Annotated[
        bool, Option("--quick", help="A labelled smoke version, far below the papers' settings.")
    ] = False,
    jobs: Jobs = SPARE_CORES,
    open_report: Open = False,
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Run the four papers, with and without their look-ahead."""
    from forecast_cli.backtest.workers import Workers
    from forecast_cli.cli.reproduce import reproduce

    conclude([reproduce(studies or [], out, offline, quick, Workers(jobs, shows_progress=True))], open_report)


def compare(
    runs: Annotated[list[Path], Argument(help="Run folders.")],
    out: Out = Path("runs"),
    export: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Also write the table as .csv, .md or .tex.")
    ] = None,
    open_report: Open = False,
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Put past runs side by side."""
    from forecast_cli.cli.compare import compare

    conclude([compare(runs, out, export or [])], open_report)


def tables(
    run: Annotated[Path, Argument(help="A folder from `forecast run`.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: tables, inside the run folder.")] = None,
    steps: Annotated[str, Option(metavar="1,3,6", help="The steps to show. Default: all.")] = "",
    start: Annotated[
        str | None, Option("--from", metavar="DATE", help="Score only the forecasts for this date and later.")
    ] = None,
    end: Annotated[
        str | None, Option("--to", metavar="DATE", help="Score only the forecasts for this date and earlier.")
    ] = None,
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Write a paper's tables from a run, as Markdown, CSV and LaTeX."""
    from forecast_cli.cli.tables import tables

    tables(run, out, steps, start, end)
