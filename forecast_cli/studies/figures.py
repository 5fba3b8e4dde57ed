"""The papers' figures that an ordinary run does not draw. Importing this imports matplotlib."""

from pathlib import Path

import pandas as pd

from forecast_cli.report.figure import figure, label, plain_numbers
from forecast_cli.studies.trial import LEAK_FREE, PAPER, Trial


def error_by_size(trial: Trial, sizes: pd.DataFrame, folder: Path) -> dict[Path, str]:
    path, title = folder / "error_by_size.png", "Error by hidden size"
    names = [label(size) for size in sizes["size"]]
    with figure(path, title, trial.marks(look_ahead=True), trial.credit) as canvas:
        every_run, first_run = canvas.subplots(1, 2)
        every_run.errorbar(
            names, 100 * sizes["test MAPE"], 100 * sizes["test MAPE sd"], fmt="o-", capsize=3, c="C2"
        )
        every_run.set_title("Test MAPE (%): mean and spread of all runs")
        for protocol, months in {PAPER: "test", LEAK_FREE: "validation"}.items():
            first_run.plot(names, sizes[protocol], "o-", label=f"{protocol}: {months} months")
        first_run.set_title("The MAE by which the first run chooses")
        plain_numbers(first_run.yaxis)
        for axes in (every_run, first_run):
            axes.margins(x=0.1)
            axes.set_ylim(bottom=0)
    return {path: title}
