"""The figures of a run. Importing this imports matplotlib, which is slow."""

from pathlib import Path

from matplotlib.figure import Figure

from forecast_cli.core.errors import InputError, nearest
from forecast_cli.core.text import _
from forecast_cli.report.plots import errors, forecasts, keywords, learnt
from forecast_cli.report.plots.gallery import draw_all
from forecast_cli.report.view import View
from forecast_cli.runs.results import Results

_OF_A_PREDICTION = [forecasts.fan]
"""Few, since it may run every morning. Its page draws the history and the effects by itself."""
_OF_A_BACKTEST = [
    forecasts.forecasts,
    forecasts.look_ahead,
    forecasts.fit,
    errors.scatter,
    errors.steps,
    errors.series_errors,
    learnt.training,
    learnt.training_state,
    keywords.correlations,
    keywords.searches,
    keywords.terminals,
    forecasts.series,
    learnt.effects,
]
_OF_BOTH = [keywords.scores, keywords.leads, learnt.components]


def draw_plots(view: View, folder: Path) -> dict[Path, str]:
    """Each figure that applies, with its title."""
    folder.mkdir(exist_ok=True)
    if view.is_review:
        return draw_all(view, folder, [forecasts.forecasts])
    return draw_all(view, folder, [*(_OF_A_PREDICTION if view.is_prediction else _OF_A_BACKTEST), *_OF_BOTH])


def main_figure(results: Results, series: str | None = None) -> Figure:
    """What forecast.png shows: a prediction's fan, or a backtest's forecasts. Of many series, one or a sample."""
    view = View(results)
    if not view.honest:
        raise InputError(_("There is nothing to plot, since no leak-free model gave a forecast."))
    if series is not None:
        _check_series(view, series)
    draw = forecasts.fan_figure if view.is_prediction else forecasts.backtest_figure
    return draw(view, view.sample(forecasts.MOST_PANELS) if series is None else [series])


def _check_series(view: View, series: str) -> None:
    if not view.many:
        raise InputError(_("This run has one series, so leave out `series`."))
    names = list(view.table("forecasts")["series"].unique())
    if series not in names:
        raise InputError(
            _(
                "There is no forecast of the series `{series}`; the nearest is `{nearest}`.",
                series=series,
                nearest=nearest(str(series), names)[0],
            )
        )
