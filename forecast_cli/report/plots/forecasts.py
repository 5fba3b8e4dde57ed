"""The series, and the forecasts against it."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from forecast_cli.core.text import _
from forecast_cli.report import charts
from forecast_cli.report.colours import MARKED, MUTED
from forecast_cli.report.counts import percent, signed_percent
from forecast_cli.report.document import Chart
from forecast_cli.report.labels import model_label
from forecast_cli.report.plots.axes import Look, label, shade_holidays, trace
from forecast_cli.report.plots.figure import Canvas, is_narrow
from forecast_cli.report.run import Run
from forecast_cli.report.topics import impact

MOST_PANELS = 6
MOST_LINES = 8
MOST_NARROW_LINES = 5
MOST_NAMED_BREAKS = 8
_LOOKS: dict[str, Look] = {"solid": {}, "dash": {"ls": "--", "marker": ""}, "dot": {"ls": ":", "marker": ""}}


def own_models(run: Run) -> list[str]:
    """Return the leak-free models that the config names, in its order. Many series have no plot for each model."""
    names = [r.name for r in run.records if r.role in ("main", "rival") and r.name in run.honest]
    return [] if run.many else names[:MOST_PANELS]


def best_models(run: Run, most: int) -> tuple[list[str], str]:
    """Return the best leak-free models, always with the main one. Also a sentence, if that leaves some out."""
    left_out = sorted(run.honest, key=lambda name: name != run.main)[most:]
    note = _(
        "{shown} of {count} models: the main one and the best others.", shown=most, count=len(run.honest)
    )
    return [name for name in run.honest if name not in left_out], note if left_out else ""


def series(run: Run) -> Canvas | None:
    """Return the whole of a lone series, with the start of its test."""
    if run.many:
        return None
    canvas = Canvas(_("{target}, {frequency}", target=run.data.target, frequency=run.frequency.adjective))
    axes, history = canvas.axes(1.9), run.history()
    trace(axes, history["actual"])
    shade_holidays(axes, history["holiday"])
    if run.models:
        axes.axvline(run.forecasts["date"].min(), color=MUTED, ls="--", label=_("start of the test"))
    return canvas


def forecast(run: Run, series: str = "") -> Canvas | None:
    """Return a prediction's fan, an event's effect, or the forecasts of a backtest or a review."""
    if not run.honest:
        return None
    sample = [series] if series else charts.sample(run, MOST_PANELS)
    if run.is_backtest or run.is_review:
        return _against_actual(run, sample)
    chart = (charts.forecast if run.is_prediction else impact.chart)(run, sample)
    return charted(chart, run.unit) if chart else None


def _against_actual(run: Run, sample: list[str]) -> Canvas:
    """Return the best models' forecasts of these series, with the best one on top."""
    best, left_out = best_models(run, MOST_NARROW_LINES if is_narrow() else MOST_LINES)
    canvas = Canvas(charts.title(run, len(sample)), [*charts.about_paths(run), left_out])
    for axes, name in canvas.panels(sample, 2, 2.2):
        paths = charts.paths(run, name)
        history = run.history(name).loc[next(iter(paths.values())).index]
        trace(axes, history["actual"], _("actual"), zorder=3)
        for place, model in enumerate(filter(paths.__contains__, best)):
            look: Look = charts.style(run, model) | {"lw": 0.8 if place else 1.2, "zorder": 2.9 - place / 100}
            trace(axes, paths[model]["forecast"], model_label(model), **look)
        shade_holidays(axes, history["holiday"])
        axes.set(title=label(name), ylabel=label(run.unit))
    return canvas


def look_ahead(run: Run) -> Canvas | None:
    """Return each look-ahead model's forecasts of the leading series, beside its leak-free twin's."""
    paths = charts.paths(run, run.lead) if run.twins else {}
    if not (pairs := [pair for pair in run.twins.items() if set(pair) <= set(paths)]):
        return None
    title = _("{target}: with and without look-ahead", target=run.name_of())
    canvas = Canvas(title, charts.about_paths(run), has_look_ahead=True)
    for axes, (leaky, twin) in canvas.panels(pairs[:MOST_PANELS], 2):
        trace(axes, paths[twin]["actual"], _("actual"))
        trace(axes, paths[twin]["forecast"], _("leak-free"), "C0", ls="--")
        trace(axes, paths[leaky]["forecast"], _("look-ahead: used the future"), MARKED, ls=":")
        gap, model = signed_percent(run.difference(leaky, twin).change), label(twin, 24)
        axes.set_title(_("{model}: error {gap} with look-ahead", model=model, gap=gap) if gap else model)
    return canvas


def fit(run: Run) -> Canvas | None:
    """Return each model's one-step fit to the training data, beside its forecasts of the test."""
    if not (models := own_models(run)):
        return None
    paths, actual = charts.paths(run), run.history()["actual"]
    test = paths[models[0]].index
    training = actual[actual.index < test[0]]
    pooled = _("The test's MAPE pools steps 1 to {horizon}.", horizon=run.horizon) * (run.horizon > 1)
    canvas = Canvas(_("Each model on the training and the test data"), [*charts.about_paths(run), pooled])
    grid = canvas.grid(len(models), 2, 1.35, sharex="col", sharey=True, width_ratios=[3, 2])

    def draw(axes: Axes, model: str, part: str, name: str, truth: pd.Series, rows: pd.DataFrame) -> None:
        """Draw a model's values over the actual ones in one panel, with its MAPE on that `part` in the title."""
        trace(axes, truth, _("actual"))
        trace(axes, rows["forecast"].reindex(truth.index), model, **charts.style(run, model), lw=0.9)
        error = percent(run.scores(part).get("mape", {}).get(model))
        axes.set_title(_("{title}, MAPE {error}", title=name, error=error) if error else name)

    for (left, right), model in zip(grid, models, strict=True):
        fitted = run.table("fitted", model=model).set_index("date")
        draw(left, model, "train", _("{model}: one-step fit", model=label(model)), training, fitted)
        draw(right, model, "test", _("test"), actual[test], paths[model])
    return canvas


def charted(chart: Chart, unit: str = "", height: float = 2.4) -> Canvas:
    """Return a document's chart as a figure. `unit` labels the axes where there are several."""
    canvas, is_lone = Canvas(chart.title), len(chart.plots) == 1
    for axes, (name, plot) in canvas.panels(chart.plots.items(), 2, height):
        first, last = plot.dates[[0, -1]]
        for line in plot.lines:
            trace(axes, line.values[first:last], line.name, line.colour, **_LOOKS[line.style])
        for band in plot.bands:
            draw = partial(axes.fill_between, lw=0) if band.has_area else partial(axes.vlines, lw=8)
            alpha = 0.28 if band.level == 80 else 0.13
            draw(band.lower.index, band.lower, band.upper, color=band.colour, alpha=alpha, label=band.name)
        if is_lone:
            _name_breaks(axes, plot.holidays[plot.lines[-1].values.index[0] : last])
        shade_holidays(axes, plot.holidays[first:last])
        axes.set(title=label(name), ylabel=label(plot.axis if is_lone else unit))
    return canvas


def _name_breaks(axes: Axes, holidays: pd.Series) -> None:
    """Name each of a few breaks above the lines. A name ends where its break does, so none runs off the edge."""
    if 0 < len(breaks := charts.holiday_spans(holidays)) <= MOST_NAMED_BREAKS:
        bottom, top = axes.get_ylim()
        axes.set_ylim(top=top + 0.07 * min(len(breaks), 3) * (top - bottom))
        look: Look = {"va": "top", "ha": "right", "transform": axes.get_xaxis_transform()}
        for place, (name, _start, end) in enumerate(breaks):
            axes.text(end, 0.99 - 0.07 * (place % 3), label(name, 30), **look)
