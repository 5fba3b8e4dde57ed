"""What the models learnt, at their last fit."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from forecast_cli.core.text import _
from forecast_cli.report import charts
from forecast_cli.report.colours import INK
from forecast_cli.report.counts import percent
from forecast_cli.report.labels import shown_label
from forecast_cli.report.plots.axes import bars, label, trace
from forecast_cli.report.plots.figure import Canvas, is_narrow
from forecast_cli.report.plots.forecasts import MOST_PANELS, own_models
from forecast_cli.report.run import Run
from forecast_cli.report.tables.details import effect_rows, of_first_series, of_one_model

MOST_EFFECTS = 30


def modes(run: Run) -> Canvas | None:
    """Return the raw modes of the first leak-free model that has any, before they are regrouped or split again."""
    rows, whose = of_one_model(run, "modes")
    return None if rows.empty else _stacked(Canvas(_("The modes of {model}", model=whose)), rows)


def components(run: Run) -> Canvas | None:
    """Return the components that get a model each. Of many series, they are the first one's."""
    if (rows := of_first_series(run, "components")).empty:
        return None
    # They are a look-ahead model's only when no twin of one gave any.
    twins = {record.twin for record in run.records if "whole_series_decomposition" in record.look_ahead}
    title = _("{target} and its components", target=run.name_of(rows["series"].iloc[0]))
    canvas = Canvas(title, has_look_ahead=bool(twins) and twins.isdisjoint(run.honest))
    return _stacked(canvas, rows.drop(columns="series").dropna(axis="columns", how="all"))


def _stacked(canvas: Canvas, rows: pd.DataFrame) -> Canvas:
    """Return the canvas with a series above its parts, each in a panel of its own."""
    parts = rows.set_index("date")
    lines = [("series", parts.sum(axis="columns", skipna=False)), *parts.items()]
    for axes, (name, values) in canvas.panels(lines, 1, 0.95 if is_narrow() else 0.7, sharex=True):
        trace(axes, values, colour=INK if name == "series" else "C0")
        axes.set_ylabel(label(shown_label(name), 16), rotation=0, ha="right", va="center")
    canvas.figure.align_ylabels()
    return canvas


def effects(run: Run) -> Canvas | None:
    """Return a bar for each of the largest effects."""
    rows, whose = effect_rows(run)
    if rows.empty:
        return None
    if len(rows) > MOST_EFFECTS:
        canvas = Canvas(_("The {count} largest effects found by {model}", count=MOST_EFFECTS, model=whose))
    else:
        canvas = Canvas(_("Effects found by {model}", model=whose))
    changes = rows.set_index("effect")["change"]
    changes = changes[changes.abs().rank(method="first", ascending=False) <= MOST_EFFECTS]
    axes, texts = canvas.axes(0.3 + 0.19 * len(changes)), [percent(change, "+z.0") for change in changes]
    axes.use_sticky_edges = False
    bars(axes, map(shown_label, changes.index), changes, texts, color=np.where(changes > 0, "C0", "C1"))
    axes.xaxis.set_major_formatter(lambda change, _position: f"{100 * change:z.4g}%")
    axes.set_xlabel(_("change from the usual level"))
    return canvas


def convergence(run: Run) -> Canvas | None:
    """Return a panel for each thing that was tuned, in which the optimisers meet."""
    rows = run.of_lead("convergence")
    if rows.empty or (rows := rows[rows["model"].isin(run.honest)]).empty:
        return None
    parts = rows.get("component", rows["series"]).fillna("")
    canvas = Canvas(
        _("Convergence: the lowest validation MAE so far"), [_("At the last fit of the first repeat.")]
    )
    for axes, (part, own) in canvas.panels(list(rows.groupby(parts, sort=False))[:MOST_PANELS], 3):
        for model, curve in own.set_index("evaluation").groupby("model", sort=False):
            trace(axes, curve["best"], model, **charts.style(run, model), drawstyle="steps-post")
        axes.set(title=label(shown_label(part or "series")), xlabel=_("evaluations"))
        axes.locator_params("x", integer=True)
    return canvas


def _curves(run: Run) -> dict[str, pd.DataFrame]:
    """Return the training curves by title. A model of components has one for each, and shows its first."""
    curves = {}
    for model in own_models(run):
        if len(rows := run.table("training", model=model).dropna(axis="columns", how="all")):
            if "component" in rows:
                component = rows["component"].iloc[0]
                model, rows = f"{model}, {component}", rows[rows["component"] == component]
            curves[label(model)] = rows.set_index("epoch")
    return curves


def _by_epoch(axes: Axes, curves: pd.DataFrame, title: str) -> None:
    """Draw these columns, on a log scale if they span much."""
    for name, values in curves.items():
        colour, dashes = ("C1", "--") if name == "validation" else ("C0", "-")
        trace(axes, values, shown_label(name), colour, ls=dashes)
    if 0 < 100 * curves.min(axis=None) < curves.max(axis=None):
        axes.set_yscale("log")
    axes.set(title=title, xlabel=_("epoch"))
    axes.locator_params("x", integer=True)


def training(run: Run) -> Canvas | None:
    """Return each network's training and validation error by epoch."""
    if not (curves := _curves(run)):
        return None
    canvas = Canvas(_("Training curves: mean squared error on the scaled data"))
    for axes, (name, rows) in canvas.panels(curves.items(), 3):
        _by_epoch(axes, rows.filter(["train", "validation"]), name)
    return canvas


def training_state(run: Run) -> Canvas | None:
    """Return the gradient and the damping of each network that Levenberg-Marquardt trained."""
    curves = [
        (f"{name}: {shown_label(column)}", rows[column].to_frame(""))
        for name, rows in _curves(run).items()
        if "mu" in rows
        for column in ("gradient", "mu")
    ]
    if not curves:
        return None
    canvas = Canvas(_("Levenberg-Marquardt's state"))
    for axes, (title, curve) in canvas.panels(curves[:MOST_PANELS], 2, 1.7, narrow=2):
        _by_epoch(axes, curve, title)
    return canvas
