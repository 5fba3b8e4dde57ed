"""Each paper's figures. Importing this imports matplotlib, which is slow."""

from functools import partial
from pathlib import Path

from forecast_cli.core.text import N_, _
from forecast_cli.report import charts
from forecast_cli.report.colours import line_style
from forecast_cli.report.document import Image
from forecast_cli.report.plots import PLOTS
from forecast_cli.report.plots.axes import label, trace
from forecast_cli.report.plots.errors import steps_pooled
from forecast_cli.report.plots.figure import Canvas, save
from forecast_cli.report.run import Run
from forecast_cli.studies import hangzhou, inbound
from forecast_cli.studies.study import LEAK_FREE, PAPER, QUICK, Trial

_STANDS_FOR = {
    "searches": N_("the search trends"),
    "series": N_("the target series"),
    "correlations": N_("Spearman's correlations"),
    "keywords": N_("the keywords' importance"),
    "training": N_("the training curves"),
    "training_state": N_("the training state"),
    "scatter": N_("the fitted against the actual values"),
    "fit": N_("each model on the training and test data"),
    "forecast": N_("the forecasts against the actual values"),
    "error_by_size": N_("the error by hidden size"),
    "terminals": N_("PC against mobile searches"),
    "modes": N_("the decomposition"),
    "components": N_("the decomposition"),
}
"""By the name of our plot: what the paper's figure shows."""


def draw_figures(trial: Trial, folder: Path) -> list[Image | None]:
    """Write and return each figure that applies. Those that stand for the paper's come first, in its order."""
    captions = {
        name: _(
            "Figure {number}. It stands for the paper's figure of {what}.",
            number=number,
            what=_(_STANDS_FOR[name]),
        )
        for number, name in enumerate(trial.study.figures, start=1)
    }
    for number, name in enumerate([trial.study.own_figure, "look_ahead"], start=1):
        captions[name] = _(
            "Figure S{number}. It is our own, and stands for none of the paper's.", number=number
        )
    run = Run(trial.results, (QUICK,) * trial.quick)
    plots = PLOTS | {"arima": partial(_long_arima, trial), "error_by_size": partial(_error_by_size, trial)}
    return [
        save(partial(plots[name], run), folder / f"{name}.png", [run], text)
        for name, text in captions.items()
    ]


def _long_arima(trial: Trial, run: Run) -> Canvas | None:
    """Return ARIMA as it is rolled forward, beside its one forecast from the end of training."""
    long, rolling = trial.rows("forecasts", hangzhou.LONG_ARIMA), charts.paths(run).get("arima")
    if long.empty or rolling is None:
        return None
    about = _(
        "Rolled forward: up to step {horizon}. The long forecast: steps 1 to {last}.",
        horizon=run.horizon,
        last=len(long),
    )
    canvas = Canvas(_("ARIMA: rolled forward, and as one long forecast"), [about])
    axes = canvas.axes()
    trace(axes, rolling["actual"], _("actual"))
    trace(axes, rolling["forecast"], "arima", **charts.style(run, "arima"))
    trace(axes, long.set_index("date")["forecast"], hangzhou.LONG_ARIMA, **line_style(len(run.models)))
    return canvas


def _error_by_size(trial: Trial, run: Run) -> Canvas | None:
    """Return the test error of each hidden size, beside the errors by which each protocol chooses one."""
    if (table := inbound.sizes_table(trial)) is None:
        return None
    sizes = table.exact.set_index("size").rename(label)
    canvas = Canvas(_("Error by hidden size"), [steps_pooled(run.horizon)], bool(run.leaky))
    titles = [_("Test MAPE (%): mean and spread of all runs"), _("The MAE by which the first run chooses")]
    (every_run, _title), (first_run, _title) = panels = list(canvas.panels(titles, 2))
    every_run.errorbar(
        sizes.index, 100 * sizes["test MAPE"], 100 * sizes["test MAPE sd"], fmt="o-C2", capsize=3
    )
    trace(first_run, sizes[LEAK_FREE], _("leak-free: validation months"), **line_style(0))
    trace(first_run, sizes[PAPER], _("paper's protocol: test months"), **line_style(1))
    for axes, title in panels:
        axes.set(title=title, xmargin=0.1, ylim=(0, 1.05 * axes.get_ylim()[1]))
    return canvas
