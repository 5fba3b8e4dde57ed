"""The steps that several commands begin or end with."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from forecast_cli.core.text import _

if TYPE_CHECKING:
    from forecast_cli.api.result import Result
    from forecast_cli.config.spec import Config


def for_each_dataset(
    path: Path | None, overrides: list[str] | None, work: "Callable[[Config], None]", takes_study: bool = True
) -> None:
    """Call `work` on the config or, for a study, on that of each dataset.

    One dataset that fails does not stop the others. Their errors are raised together at the end.
    """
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


def show_result(result: "Result", open_report: bool) -> None:
    """Print a result's summary, and conclude with its folder."""
    from forecast_cli.report.terminal import show

    assert result.folder
    show(result.results, result.folder)
    conclude([result.folder], open_report)


def conclude(folders: list[Path], open_report: bool) -> None:
    """Open the run folders' pages if asked to, and end with status 1 if any model or series failed in them."""
    import webbrowser

    from forecast_cli.runs.folder import RunFolder

    for folder in folders if open_report else ():
        page = folder / "report.html"
        # With `report: false` there are only tables, which the folder shows.
        webbrowser.open((page if page.exists() else folder).resolve().as_uri())
    if any(RunFolder(folder).manifest().failures for folder in folders):
        raise typer.Exit(1)
