"""The command line. Each command imports its work when it is called, so that `--help` is instant."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from forecast_cli.core.text import LANGUAGES, _, choose, speaking

if TYPE_CHECKING:
    from forecast_cli.api.result import Result
    from forecast_cli.config.spec import Config
    from forecast_cli.runs.folder import RunFolder

SPARE_CORES = min(os.cpu_count() or 1, 4)

app = typer.Typer(
    help="Forecast visitor and passenger flow. A score from this tool is one you could have had in real life.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _set_debug(wanted: bool) -> None:
    from forecast_cli.core import console

    console.debug = console.debug or wanted


def _set_language(language: str | None) -> None:
    if language in LANGUAGES:
        choose(str(language))
    elif language is not None:
        raise typer.BadParameter("write en or zh.")


def _load_plugins(paths: list[Path] | None) -> list[Path] | None:
    if paths:
        from forecast_cli.api.plugins import load_file

        for path in paths:
            load_file(path)
    return paths


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("forecast-cli"))
        raise typer.Exit


ConfigFile = Annotated[
    Path | None, Argument(help="Default: forecast.yaml, or the only config in this folder.")
]
Set = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a key, as in model.hidden=32.")
]
Out = Annotated[Path, Option(metavar="DIR", help="Where the run folder is made.")]
Jobs = Annotated[
    int, Option("--jobs", "-j", min=1, max=256, help="Worker processes. Results do not depend on it.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Send the fits to this Dask scheduler.")]
Open = Annotated[bool, Option("--open", help="Open the report in a browser.")]
Plugins = Annotated[
    list[Path] | None,
    Option(
        "--plugin",
        metavar="FILE",
        callback=_load_plugins,
        help="Run a Python file that registers your own parts.",
    ),
]
Language = Annotated[
    str | None,
    Option(
        metavar="en|zh",
        callback=_set_language,
        is_eager=True,
        help="zh is Chinese. Default: the config's, or en.",
    ),
]
Debug = Annotated[bool, Option("--debug", callback=_set_debug, help="Show tracebacks.")]


@app.callback()
def _options(
    debug: Debug = False,
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def init(
    files: Annotated[
        list[Path] | None, Argument(help="The visitor table first, then any search exports.")
    ] = None,
    output: Annotated[Path | None, Option(metavar="CONFIG", help="Default: forecast.yaml.")] = None,
    target: Annotated[str | None, Option(help="The column to forecast.")] = None,
    example: Annotated[str | None, Option(metavar="NAME", help="Copy out an example and its data.")] = None,
    sheet: Annotated[str | None, Option(help="The sheet that holds the target.")] = None,
    where: Annotated[list[str] | None, Option(metavar="COLUMN=VALUE", help="Keep only these rows.")] = None,
    aggregate: Annotated[str | None, Option(help="How rows of one date combine: sum, mean, ...")] = None,
    series: Annotated[
        list[str] | None, Option(help="The column that labels many series. Repeat it for several.")
    ] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A dataset key, as in encoding=big5.")
    ] = None,
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Write a config for your files."""
    from forecast_cli.cli.init import init

    labels = series[0] if series and len(series) == 1 else series or None
    init(files or [], output, target, example, sheet, where or (), aggregate, labels, settings or ())


@app.command()
def check(
    config: ConfigFile = None,
    overrides: Set = None,
    export: Annotated[Path | None, Option(metavar="FILE", help="Write the table as it was read.")] = None,
    plugins: Plugins = None,
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Show what was read and what would run."""
    from forecast_cli.cli.check import check

    _for_each_dataset(config, overrides, lambda each: check(each, export), export is None)


@app.command()
def run(
    configs: Annotated[
        list[Path] | None, Argument(help="Default: forecast.yaml, or the only config here.")
    ] = None,
    overrides: Set = None,
    out: Out = Path("runs"),
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    resume: Annotated[Path | None, Option(metavar="RUN", help="Continue a run that was stopped.")] = None,
    open_report: Open = False,
    plugins: Plugins = None,
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Backtest each config, and write a run folder for it."""
    from forecast_cli.backtest.workers import Workers
    from forecast_cli.cli import run

    workers = Workers(jobs, scheduler, shows_progress=True)
    if resume:
        _conclude([run.resume(resume, configs or (), overrides or (), workers)], open_report)
    else:
        _conclude(list(run.run(configs or (), overrides or (), out, workers)), open_report)


@app.command()
def predict(
    config: ConfigFile = None,
    horizon: Annotated[
        int | None, Option(min=1, max=1000, help="Periods to forecast. Default: split.horizon.")
    ] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Forecast through this date.")] = None,
    overrides: Set = None,
    out: Out = Path("runs"),
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Also replace this .csv or .xlsx file, atomically.")
    ] = None,
    max_age: Annotated[int | None, Option(min=0, metavar="DAYS", help="Fail if the data is older.")] = None,
    above: Annotated[
        list[str] | None, Option(metavar="[SERIES=]N", help="Add the chance of passing this limit.")
    ] = None,
    by: Annotated[
        str | None,
        Option(
            metavar="PERIOD", help="Add totals by week, month, quarter, year or holiday: so far, and to come."
        ),
    ] = None,
    goal: Annotated[
        list[str] | None,
        Option(metavar="[SERIES=]PERIOD=N", help="Add the chance of reaching this total, as in 2027=1200万."),
    ] = None,
    since: Annotated[
        Path | None, Option(metavar="RUN", help="Add what changed since this earlier prediction.")
    ] = None,
    scenario: Annotated[
        Path | None, Option(metavar="FILE", help="Also forecast under this calendar file's rows.")
    ] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    open_report: Open = False,
    plugins: Plugins = None,
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Fit on all the data and forecast past its end, with intervals."""
    from forecast_cli.api.predictions import OutputError, predict
    from forecast_cli.config.load import default_config

    try:
        result = predict(
            config or default_config(),
            horizon=horizon,
            until=until,
            max_age=max_age,
            above=_limits(above or []),
            by=by,  # type: ignore[arg-type]
            goals=_goals(goal or []),
            since=since,
            scenario=scenario,
            overrides=overrides or (),
            out=out,
            output=output,
            jobs=jobs,
            scheduler=scheduler,
            progress=True,
        )
    except OutputError as error:
        with suppress(typer.Exit):
            _show(error.result, open_report)
        raise
    _show(result, open_report)


@app.command()
def review(
    runs: Annotated[
        list[Path], Argument(help="Folders from `forecast predict`, or the folder that holds them.")
    ],
    config: Annotated[
        Path | None,
        Option(metavar="FILE", help="Read the data as this config does, if the files have moved."),
    ] = None,
    out: Out = Path("runs"),
    open_report: Open = False,
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Score issued predictions on the data that has come since."""
    from forecast_cli.api.reviews import review

    _show(review(runs, config=config, out=out), open_report)


@app.command()
def impact(
    start: Annotated[str, Option("--from", metavar="DATE", help="The event's first date.")],
    config: ConfigFile = None,
    end: Annotated[
        str | None, Option("--to", metavar="DATE", help="Its last date. Default: the first.")
    ] = None,
    control: Annotated[
        list[str] | None, Option(metavar="SERIES", help="A series or column that the event did not affect.")
    ] = None,
    overrides: Set = None,
    out: Out = Path("runs"),
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    open_report: Open = False,
    plugins: Plugins = None,
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Measure an event: what came, against what was expected before it began."""
    from forecast_cli.api.impacts import impact
    from forecast_cli.config.load import default_config

    result = impact(
        config or default_config(),
        start=start,
        end=end,
        controls=control or (),
        overrides=overrides or (),
        out=out,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
    )
    _show(result, open_report)


@app.command()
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

    _for_each_dataset(config, overrides, lambda each: audit(each, origins))


@app.command()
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

    _conclude(
        [reproduce(studies or [], out, offline, quick, Workers(jobs, shows_progress=True))], open_report
    )


@app.command()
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

    _conclude([(compare(runs, out, export or []), True)], open_report)


@app.command()
def tables(
    run: Annotated[Path, Argument(help="A folder from `forecast run`.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: tables, inside the run folder.")] = None,
    steps: Annotated[str, Option(metavar="1,3,6", help="The steps to show. Default: all.")] = "",
    language: Language = None,
    debug: Debug = False,
) -> None:
    """Write a paper's tables from a run, as Markdown, CSV and LaTeX."""
    from forecast_cli.cli.tables import tables

    tables(run, out, steps)


@app.command("list")
def list_parts(plugins: Plugins = None, language: Language = None, debug: Debug = False) -> None:
    """Show the models, stages, decompositions, data sets and examples."""
    from forecast_cli.cli.listing import list_parts

    list_parts()


@app.command()
def schema(plugins: Plugins = None, debug: Debug = False) -> None:
    """Print the config's JSON Schema, for editors."""
    from forecast_cli.cli.listing import schema

    schema()


def _limits(given: list[str]) -> Any:
    """One number, or a number for each named series. The config checks them."""
    named = {name: limit for name, _sign, limit in (text.rpartition("=") for text in given)}
    if "" in named and len(given) > 1:
        raise typer.BadParameter(_("give one limit for all, or SERIES=N for each."), param_hint="--above")
    return named.get("", named or None)


def _goals(given: list[str]) -> dict[str, Any] | None:
    """As the config has them, which checks them."""
    goals: dict[str, Any] = {}
    for text in given:
        if "=" not in text:
            raise typer.BadParameter(_("write PERIOD=N, as in 2027=1200万."), param_hint="--goal")
        *series, period, amount = text.rsplit("=", 2)
        (goals.setdefault(series[0], {}) if series else goals)[period] = amount
    return goals or None


def _for_each_dataset(
    path: Path | None, overrides: list[str] | None, work: "Callable[[Config], None]", takes_study: bool = True
) -> None:
    """One dataset of a study that fails does not stop the others."""
    from forecast_cli.api import inputs
    from forecast_cli.config.datasets import each_dataset
    from forecast_cli.config.load import default_config, validated
    from forecast_cli.core import console
    from forecast_cli.core.errors import ForecastError, InputError

    document = inputs.read(path or default_config(), None, overrides or ())[0]
    if not (configs := each_dataset(document)):
        work(validated(document))
    elif not takes_study:
        raise InputError(_("--export writes one table, and a study has several. Give one `dataset`."))
    errors = {}
    for name, config in configs.items():
        console.say("\n" + _("Dataset: {name}", name=name), "bold")
        try:
            work(config)
        except ForecastError as error:
            errors[name] = error
    if errors:
        kind = InputError if all(isinstance(each, InputError) for each in errors.values()) else ForecastError
        raise kind("\n".join(f"{name}: {error}" for name, error in errors.items()))


def _show(result: "Result", open_report: bool) -> None:
    from forecast_cli.report.terminal import show
    from forecast_cli.runs.folder import RunFolder

    assert result.folder
    show(result.results, result.folder)
    _conclude([(RunFolder(result.folder), not result.failures)], open_report)


def _conclude(finished: "list[tuple[RunFolder, bool]]", open_report: bool) -> None:
    if open_report:
        import webbrowser

        for folder, _succeeded in finished:
            webbrowser.open((folder.path / "report.html").resolve().as_uri())
    if not all(succeeded for folder, succeeded in finished):
        raise typer.Exit(1)


@speaking()
def main(arguments: list[str] | None = None) -> None:
    from forecast_cli.core import console
    from forecast_cli.core.errors import ForecastError

    if arguments is None:
        # torch and statsmodels leave a million objects that never die. Sweeping them, in a run and at its
        # end, took a tenth of the time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    console.tolerate_any_code_page()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A stopped job is marked as after Ctrl-C.
    try:
        app(arguments, prog_name="forecast")
    except SystemExit as stop:
        if stop.code != 128 + signal.SIGINT:
            raise
        console.complain(_("interrupted."))
        sys.exit(1)
    except Exception as error:
        if console.debug:
            console.err.print_exception()
        if isinstance(error, ForecastError):
            console.complain(str(error))
            sys.exit(error.exit_status)
        cause = f"{type(error).__name__}: {error}"
        console.complain(_("{cause}\nRun again with --debug to see where.", cause=cause))
        sys.exit(1)
