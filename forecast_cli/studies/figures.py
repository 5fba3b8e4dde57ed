"""Each paper's figures. Importing this imports matplotlib, which is slow."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from forecast_cli.report.plots import errors, forecasts, keywords, learnt
from forecast_cli.report.plots.figure import label, plain_numbers
from forecast_cli.report.plots.gallery import Gallery, over_time, trace
from forecast_cli.report.view import View
from forecast_cli.studies import hangzhou, inbound
from forecast_cli.studies.study import LEAK_FREE, PAPER, QUICK, Trial


def draw_figures(trial: Trial, folder: Path) -> dict[Path, str]:
    """Each with its title, the forecasts first."""
    results = [forecasts.forecasts, forecasts.look_ahead]
    figures: dict[str, list[Callable[[View, Gallery], None]]] = {
        "hangzhou": [
            *results,
            partial(_long_arima, trial),
            forecasts.fit,
            errors.scatter,
            learnt.training,
            learnt.training_state,
            forecasts.series,
            keywords.searches,
            keywords.correlations,
            keywords.scores,
        ],
        "chongqing": [*results, forecasts.fit, learnt.components, keywords.terminals, keywords.leads],
        "inbound": [*results, partial(_error_by_size, trial)],
        "hefei": [*results, forecasts.fit, learnt.components],
    }
    view = View(trial.results, (QUICK,) if trial.quick else ())
    gallery = Gallery(view, folder)
    for draw in figures[trial.study.name]:
        draw(view, gallery)
    return gallery.drawn


def _long_arima(trial: Trial, view: View, gallery: Gallery) -> None:
    long, rolling = trial.rows("forecasts", hangzhou.LONG_ARIMA), view.paths().get("arima")
    if long.empty or rolling is None:
        return
    with gallery.figure("arima", "ARIMA: rolled forward, and as one long forecast") as canvas:
        axes = canvas.subplots()
        trace(axes, rolling["actual"], "actual")
        trace(axes, rolling["forecast"], "arima", view.colour("arima"))
        trace(axes, long.set_index("date")["forecast"], hangzhou.LONG_ARIMA, "C3")
        over_time(axes)


def _error_by_size(trial: Trial, view: View, gallery: Gallery) -> None:
    if (table := inbound.sizes_table(trial)) is None:
        return
    sizes, names = table.exact, [label(size) for size in table.exact["size"]]
    with gallery.figure("error_by_size", "Error by hidden size", models=view.leaky) as canvas:
        every_run, first_run = canvas.subplots(1, 2)
        every_run.errorbar(
            names, 100 * sizes["test MAPE"], 100 * sizes["test MAPE sd"], fmt="o-", capsize=3, c="C2"
        )
        every_run.set_title("Test MAPE (%): mean and spread of all runs")
        for protocol, months in {LEAK_FREE: "validation", PAPER: "test"}.items():
            first_run.plot(names, sizes[protocol], "o-", label=f"{protocol}: {months} months")
        first_run.set_title("The MAE by which the first run chooses")
        plain_numbers(first_run.yaxis)
        for axes in (every_run, first_run):
            axes.margins(x=0.1)
            axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
