"""The PNG figures of a run. Importing this imports matplotlib, which is slow."""

from pathlib import Path

from forecast_cli.report.plots import errors, forecasts, keywords, learnt
from forecast_cli.report.plots.gallery import Gallery
from forecast_cli.report.view import View

_OF_A_PREDICTION = [forecasts.fan]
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
]
_OF_BOTH = [forecasts.series, keywords.scores, keywords.leads, learnt.components, learnt.effects]


def draw_plots(view: View, folder: Path) -> dict[Path, str]:
    """Each figure that applies, with its title."""
    folder.mkdir(exist_ok=True)
    gallery = Gallery(view, folder)
    for draw in [*(_OF_A_PREDICTION if view.is_prediction else _OF_A_BACKTEST), *_OF_BOTH]:
        draw(view, gallery)
    return gallery.drawn
