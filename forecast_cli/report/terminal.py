"""A run's results in the terminal."""

from pathlib import Path

from forecast_cli import console
from forecast_cli.results import Results


def show(results: Results, folder: Path) -> None:
    console.say(results.tables["metrics"].to_string())
    console.say("\n".join([*results.manifest.notes, *map(str, results.manifest.failures), str(folder)]))
