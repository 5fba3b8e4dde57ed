"""The plots and the page of a run folder."""

from pathlib import Path

from forecast_cli.results import Results


def write_report(results: Results, folder: Path) -> None:
    (folder / "plots").mkdir(exist_ok=True)
