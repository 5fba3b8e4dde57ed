"""The command line."""

import atexit
import gc
import signal
import sys
from typing import Annotated

import typer
from typer import Option

from forecast_cli.cli.commands import backtests, predictions, questions, setup, weather
from forecast_cli.cli.commands.options import Debug, Language
from forecast_cli.cli.translated_help import Command, Group
from forecast_cli.core.text import _, speaking

app = typer.Typer(
    help="Forecast visitor and passenger flow. A score from this tool is one you could have had in real life.",
    cls=Group,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    """Print the version and exit, if `--version` was given."""
    if wanted:
        from importlib.metadata import version

        print(version("forecast-cli"))
        raise typer.Exit


@app.callback()
def _options(
    language: Language = None,
    debug: Debug = False,
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


for command in (
    questions.brief,
    setup.init,
    setup.check,
    predictions.predict,
    questions.review,
    questions.impact,
    backtests.run,
    backtests.audit,
    backtests.reproduce,
    backtests.compare,
    backtests.tables,
    setup.schema,
):
    app.command(cls=Command)(command)
# A negative coordinate looks like an option.
app.command(cls=Command, context_settings={"ignore_unknown_options": True})(weather.weather)
app.command("list", cls=Command)(setup.list_parts)


@speaking()
def main(arguments: list[str] | None = None) -> None:
    """Run a command, and turn any error or interruption into a message and an exit status."""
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
