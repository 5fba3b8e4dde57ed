"""Running units to the end, with a progress bar."""

from collections.abc import Sequence

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from forecast_cli.backtest.checkpoints import Checkpoints
from forecast_cli.backtest.units import Outcome, Unit
from forecast_cli.backtest.workers import Workers
from forecast_cli.core import console


def execute(
    units: Sequence[Unit], workers: Workers, checkpoints: Checkpoints | None = None, label: str = "fits"
) -> dict[str, Outcome]:
    saved = (checkpoints.load(unit.key) for unit in units) if checkpoints else ()
    outcomes = {outcome.key: outcome for outcome in saved if outcome}
    if outcomes:
        console.err.print(f"Resuming: {len(outcomes)} of {len(units)} fits are already done.")
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    with Progress(
        *columns, console=console.err, transient=True, disable=not console.err.is_terminal
    ) as progress:
        bar = progress.add_task(console.plain(label), total=len(units), completed=len(outcomes))
        for outcome in workers.run([unit for unit in units if unit.key not in outcomes]):
            if checkpoints:
                checkpoints.save(outcome)
            outcomes[outcome.key] = outcome
            progress.advance(bar)
    return outcomes
