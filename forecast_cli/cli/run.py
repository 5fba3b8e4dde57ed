"""`forecast run`."""

from collections.abc import Sequence
from pathlib import Path

from forecast_cli.api.backtests import Backtest
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.load import default_config
from forecast_cli.core import console
from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.report.terminal import show
from forecast_cli.runs.folder import RunFolder


def run(
    paths: Sequence[Path],
    overrides: Sequence[str],
    out: Path,
    resume: Path | None,
    reuse: Path | None,
    workers: Workers,
) -> list[Path]:
    """Backtest each config, or finish the run `resume`, and return the folders.

    A mistake in any config, or in its data, stops all of them before the first fit.
    """
    workers.start()
    if not resume:
        backtests = [
            Backtest.of(path, None, overrides).reusing(reuse) for path in paths or [default_config()]
        ]
        return [_shown(backtest, backtest.new_folder(out), workers) for backtest in backtests]
    if len(paths) > 1:
        raise InputError(_("--resume continues one run, so name at most its own config."))
    folder = RunFolder(resume)
    backtest = Backtest.saved_in(folder, paths, overrides).reusing(reuse)
    if folder.manifest().status == "complete":
        console.say(_("{path} is already complete.", path=resume))
        return [resume]
    return [_shown(backtest, folder, workers)]


def _shown(backtest: Backtest, folder: RunFolder, workers: Workers) -> Path:
    """Run a backtest into its folder, print its summary and return the folder. A sweep prints its own."""
    results = backtest.run_into(folder, workers)
    if backtest.kind != "sweep":
        show(results[0].results, folder.path)
    return folder.path
