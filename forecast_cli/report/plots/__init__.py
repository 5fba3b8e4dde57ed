"""The figures of a run. Importing this imports matplotlib, which is slow."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from forecast_cli.core.errors import InputError, nearest
from forecast_cli.core.text import _
from forecast_cli.report.document import Image
from forecast_cli.report.plots import errors, forecasts, keywords, learnt
from forecast_cli.report.plots.figure import Canvas, finish, save, styled
from forecast_cli.report.rounding import run_as_shown
from forecast_cli.report.run import Run, credits_of, marks_of
from forecast_cli.runs.results import Results

PLOTS: dict[str, Callable[[Run], Canvas | None]] = {
    plot.__name__: plot
    for plot in [
        *(forecasts.forecast, forecasts.look_ahead, forecasts.fit, forecasts.series),
        *(errors.scatter, errors.steps, errors.series_errors),
        *(keywords.keywords, keywords.leads, keywords.correlations, keywords.searches, keywords.terminals),
        *(learnt.modes, learnt.components, learnt.effects),
        *(learnt.convergence, learnt.training, learnt.training_state),
    ]
}
"""By the stems of their files. A backtest has each one that applies."""
_OF_A_PREDICTION = ["forecast", "keywords", "leads", "components"]
"""Few, since it may run every morning. Its page draws the history and the effects by itself."""


def draw_plots(run: Run, folder: Path) -> dict[str, Image | None]:
    """Write the figures of a run, and return each one by the stem of its file."""
    return draw_all(run, folder, PLOTS if run.is_backtest else _OF_A_PREDICTION)


def draw_all(run: Run, folder: Path, names: Iterable[str]) -> dict[str, Image | None]:
    """Write those of these plots that apply. The others are None."""
    return {name: save(partial(PLOTS[name], run), folder / f"{name}.png", [run]) for name in names}


def main_figure(results: Results, series: str | None = None) -> Figure:
    """Return what forecast.png shows. Of many series, it is the one that is named or else a sample."""
    if results.datasets:
        raise InputError(_('A study has a plot for each dataset, as in result.datasets["name"].plot().'))
    run = run_as_shown(results)
    if series is not None:
        _check_series(run, series)
    with styled():
        if canvas := forecasts.forecast(run, series or ""):
            return finish(canvas, marks_of([run], look_ahead=False), credits_of([run]))
    raise InputError(_("There is nothing to plot, since no leak-free model gave a forecast."))


def _check_series(run: Run, series: str) -> None:
    """Raise an error unless the run has many series and has forecast this one."""
    if not run.many:
        raise InputError(_("This run has one series, so leave out `series`."))
    if series not in run.by_size:
        raise InputError(
            _(
                "There is no forecast of the series `{series}`; the nearest is `{nearest}`.",
                series=series,
                nearest=nearest(str(series), run.by_size)[0],
            )
        )
