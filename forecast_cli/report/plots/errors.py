"""How large the errors are, and where."""

from forecast_cli.core.text import _
from forecast_cli.report import charts
from forecast_cli.report.colours import BASELINE, INK, MUTED
from forecast_cli.report.labels import plural_noun
from forecast_cli.report.plots.axes import label, sideways, trace
from forecast_cli.report.plots.figure import Canvas
from forecast_cli.report.plots.forecasts import best_models, own_models
from forecast_cli.report.run import Run
from forecast_cli.report.tables.scores import about_dates, step_errors

MOST_MODELS = 20


def steps_pooled(horizon: int) -> str:
    """Return the sentence that says which steps a figure pools."""
    return _("Steps 1 to {horizon} together.", horizon=horizon) if horizon > 1 else _("Step 1.")


def scatter(run: Run) -> Canvas | None:
    """Return each model's fitted and forecast values against the actual ones."""
    if not (models := own_models(run)):
        return None
    about = _("Training: step 1. Test: steps 1 to {horizon} together.", horizon=run.horizon)
    canvas = Canvas(_("Fitted and forecast against actual"), [about if run.horizon > 1 else _("Step 1.")])
    for axes, model in canvas.panels(models, 3, 2.4, narrow=2, sharey=True):
        for rows, name, colour in [
            (run.table("fitted", model=model), _("training"), BASELINE),
            (run.table("forecasts", model=model, repeat=0), _("test"), "C0"),
        ]:
            axes.plot(rows["actual"], rows["forecast"], "o", color=colour, mew=0, alpha=0.8, label=name)
        ends = axes.get_xlim()
        axes.plot(ends, ends, color=INK, lw=0.6, label=_("perfect forecast"))
        axes.set(xlabel=_("actual"), title=label(model))
    canvas.figure.axes[0].set_ylabel(_("forecast"))
    return canvas


def steps(run: Run) -> Canvas | None:
    """Return each model's error by step."""
    if (errors := step_errors(run)).empty:
        return None
    models, left_out = best_models(run, MOST_MODELS)
    canvas = Canvas(_("Test error by how far ahead it forecasts"), [*about_dates(run), left_out])
    axes = canvas.axes()
    for model, values in errors.filter(models).items():
        trace(axes, values, model, **charts.style(run, model), ms=4)
    axes.set(xlabel=_("{periods} ahead", periods=plural_noun(run.frequency)), ylabel=run.measure_name, ylim=0)
    axes.locator_params("x", integer=True)
    return canvas


def series_errors(run: Run) -> Canvas | None:
    """Return how each model's MASE is spread over the series."""
    if len(run.scored_series) < 5 or not (models := run.ranked[:MOST_MODELS]):
        return None
    errors, places = run.series_errors.loc[run.scored_series, models], range(len(models))
    canvas = Canvas(_("Test MASE over {count:,} series", count=len(errors)), [steps_pooled(run.horizon)])
    axes = canvas.axes(0.2 + 0.35 * len(models))
    low, first, median, third, high = errors.quantile([0.05, 0.25, 0.5, 0.75, 0.95]).to_numpy()
    axes.hlines(places, low, high, MUTED, label=_("5th to 95th percentile"))
    axes.hlines(places, first, third, "C5", lw=9, label=_("middle half"))
    axes.plot(median, places, "o", color=INK, label=_("median"))
    sideways(axes, models)
    axes.set_xlim(0)
    return canvas
