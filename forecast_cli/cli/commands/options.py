"""The options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from forecast_cli.core.text import LANGUAGES, _, choose


def _set_debug(wanted: bool) -> None:
    """Turn tracebacks on if `--debug` was given, be it before the command's name or after."""
    from forecast_cli.core import console

    console.debug = console.debug or wanted


def _set_language(language: str | None) -> None:
    """Choose the language that `--language` names, or raise an error if there is no such language."""
    if language in LANGUAGES:
        choose(str(language))
    elif language is not None:
        raise typer.BadParameter("write en or zh.")


def _load_plugins(paths: list[Path] | None) -> list[Path] | None:
    """Run each `--plugin` file, and return the paths as they were given."""
    if paths:
        from forecast_cli.api.plugins import load_file

        for path in paths:
            load_file(path)
    return paths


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
Above = Annotated[
    list[str] | None, Option(metavar="[SERIES=]N", help="Add the chance of passing this limit.")
]
Goals = Annotated[
    list[str] | None,
    Option(metavar="[SERIES=]PERIOD=N", help="Add the chance of reaching this total, as in 2027=1200万."),
]
Scenario = Annotated[
    Path | None, Option(metavar="FILE", help="Also forecast under this calendar file's rows.")
]


def limits_of(given: list[str] | None) -> Any:
    """Return `--above` as the config has it: one number, or one for each named series."""
    named = {name: limit for name, _sign, limit in (text.rpartition("=") for text in given or ())}
    if "" in named and len(given or ()) > 1:
        raise typer.BadParameter(_("give one limit for all, or SERIES=N for each."), param_hint="--above")
    return named.get("", named or None)


def goals_of(given: list[str] | None) -> dict[str, Any] | None:
    """Return `--goal` as the config has it, which checks it."""
    goals: dict[str, Any] = {}
    for text in given or ():
        if "=" not in text:
            raise typer.BadParameter(_("write PERIOD=N, as in 2027=1200万."), param_hint="--goal")
        *series, period, amount = text.rsplit("=", 2)
        (goals.setdefault(series[0], {}) if series else goals)[period] = amount
    return goals or None
