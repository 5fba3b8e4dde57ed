"""Each paper's figures. Importing this imports matplotlib, which is slow."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from forecast_cli.core.text import _
from forecast_cli.report import charts
from forecast_cli.report.colours import line_style
from forecast_cli.report.plots import errors, forecasts, keywords, learnt
from forecast_cli.report.plots.figure import label, plain_numbers
from forecast_cli.report.plots.gallery import Gallery, draw_all, over_time, panels, steps_pooled, trace
from forecast_cli.report.run import Run
from forecast_cli.studies import hangzhou, inbound
from forecast_cli.studies.study import LEAK_FREE, PAPER, QUICK, Trial


def draw_figures(trial: Trial, folder: Path) -> dict[Path, str]:
    """Each with its title, the forecasts first."""
    results = [forecasts.forecasts, forecasts.look_ahead]
    figures: dict[str, list[Callable[[Run, Gallery], None]]] = {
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
    run = Run(trial.results, (QUICK,) if trial.quick else ())
    return draw_all(run, folder, figures[trial.study.name])


def _long_arima(trial: Trial, run: Run, gallery: Gallery) -> None:
    long, rolling = trial.rows("forecasts", hangzhou.LONG_ARIMA), charts.paths(run).get("arima")
    if long.empty or rolling is None:
        return
    about = _(
        "Rolled forward: up to step {horizon}. The long forecast: steps 1 to {last}.",
        horizon=run.manifest.horizon,
        last=len(long),
    )
    with gallery.figure(
        "arima", _("ARIMA: rolled forward, and as one long forecast"), about=[about]
    ) as canvas:
        axes = canvas.subplots()
        trace(axes, rolling["actual"], _("actual"))
        trace(axes, rolling["forecast"], "arima", **charts.style(run, "arima"))
        trace(axes, long.set_index("date")["forecast"], hangzhou.LONG_ARIMA, **line_style(len(run.models)))
        over_time(axes)


def _error_by_size(trial: Trial, run: Run, gallery: Gallery) -> None:
    if (table := inbound.sizes_table(trial)) is None:
        return
    sizes, names = table.exact, [label(size) for size in table.exact["size"]]
    about = [steps_pooled(run.manifest.horizon)]
    with gallery.figure("error_by_size", _("Error by hidden size"), models=run.leaky, about=about) as canvas:
        every_run, first_run = panels(canvas, 2, 2)
        every_run.errorbar(
            names, 100 * sizes["test MAPE"], 100 * sizes["test MAPE sd"], fmt="o-", capsize=3, c="C2"
        )
        every_run.set_title(_("Test MAPE (%): mean and spread of all runs"))
        months = {LEAK_FREE: _("leak-free: validation months"), PAPER: _("paper's protocol: test months")}
        for place, (protocol, name) in enumerate(months.items()):
            first_run.plot(names, sizes[protocol], label=name, **line_style(place))
        first_run.set_title(_("The MAE by which the first run chooses"))
        plain_numbers(first_run.yaxis)
        for axes in (every_run, first_run):
            axes.margins(x=0.1)
            axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
