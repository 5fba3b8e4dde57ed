"""The series, and the forecasts against it."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import date2num
from matplotlib.figure import Figure

from forecast_cli.core.text import _
from forecast_cli.report.colours import BASELINE, INK, MARKED, MUTED
from forecast_cli.report.labels import range_label, shown_label
from forecast_cli.report.plots.figure import figure, is_narrow, label
from forecast_cli.report.plots.gallery import (
    Gallery,
    Look,
    over_time,
    panels,
    shade_holidays,
    steps_drawn,
    trace,
)
from forecast_cli.report.tables.formats import percent
from forecast_cli.report.view import View

MOST_PANELS = 6
MOST_LINES = 8
MOST_NARROW_LINES = 5
MOST_NAMED_BREAKS = 8


def own_models(view: View) -> list[str]:
    """The leak-free models that the config names, in its order."""
    names = [r.name for r in view.manifest.models if r.role in ("main", "rival") and r.name in view.honest]
    return names[:MOST_PANELS]


def best_models(view: View, most: int) -> tuple[list[str], list[str]]:
    """The best leak-free models, always with the main one. Also a sentence, if that leaves some out."""
    others = [name for name in view.honest if name != view.main]
    if len(view.honest) <= most:
        return view.honest, []
    models = [name for name in view.honest if name not in others[most - (view.main in view.honest) :]]
    note = _(
        "{shown} of {count} models: the main one and the best others.", shown=most, count=len(view.honest)
    )
    return models, [note]


def _about_paths(view: View, series: str | None) -> list[str]:
    about = [steps_drawn(path) for path in list(view.paths(series).values())[:1]]
    if any(record.repeats > 1 for record in view.manifest.models):
        about.append(_("A random model shows its first repeat."))
    return about


def series(view: View, gallery: Gallery) -> None:
    if view.many:
        return
    history = view.history()
    title = _("{target}, {frequency}", target=view.data.target, frequency=shown_label(view.frequency))
    with gallery.figure("series", title, 3) as canvas:
        axes = canvas.subplots()
        trace(axes, history["actual"].loc[: history["actual"].last_valid_index()])
        shade_holidays(axes, view, history)
        if not view.is_prediction and view.models:
            start = view.table("forecasts")["date"].min()
            axes.axvline(start, color=MUTED, ls="--", lw=0.9, label=_("start of the test"))
        over_time(axes)


def _title(view: View, shown: int) -> str:
    fields = {
        "name": view.manifest.name,
        "target": view.data.target,
        "shown": shown,
        "count": len(view.data.series),
    }
    if view.is_prediction:
        if view.many:
            return _("{name}: forecast of {shown} of {count:,} series", **fields)
        return _("{name}: forecast of {target}", **fields)
    if view.is_review:
        return _("{name}: forecasts as they were issued", **fields)
    if view.many:
        return _("{name}: test forecasts of {shown} of {count:,} series", **fields)
    return _("{name}: test forecasts of {target}", **fields)


def forecasts(view: View, gallery: Gallery) -> None:
    if view.honest:
        gallery.add("forecast", backtest_figure(view, view.sample(MOST_PANELS)))


def backtest_figure(view: View, sample: list[str | None]) -> Figure:
    title, height = _title(view, len(sample)), 1.9 + 1.7 * ((len(sample) + 1) // 2)
    best, left_out = best_models(view, MOST_NARROW_LINES if is_narrow() else MOST_LINES)
    about = [*_about_paths(view, sample[0]), *left_out]
    with figure(title, view.marks(), view.data.credit, height, about) as canvas:
        for axes, name in zip(panels(canvas, len(sample), 2), sample, strict=True):
            paths = view.paths(name)
            if not (models := [model for model in best if model in paths]):
                continue
            history = view.history(name).loc[paths[models[0]].index]
            trace(axes, history["actual"], _("actual"), zorder=3)
            for place, model in enumerate(models):
                look: Look = {"lw": 1.2 if place == 0 else 0.8, "zorder": 2.9 - place / 100}
                trace(axes, paths[model]["forecast"], model, **view.style(model), **look)
            shade_holidays(axes, view, history)
            axes.set_title(label(name or ""))
            over_time(axes, 6 if len(sample) > 1 else 10)
    return canvas


def look_ahead(view: View, gallery: Gallery) -> None:
    pairs = {leaky: twin for leaky, twin in view.twins.items() if {leaky, twin} <= set(view.judged.index)}
    name = view.sample(1)[0]
    paths = view.paths(name) if pairs else {}
    pairs = dict([pair for pair in pairs.items() if set(pair) <= set(paths)][:MOST_PANELS])
    if not pairs:
        return
    title = _("{target}: with and without look-ahead", target=name or view.data.target)
    height = 1.6 + 1.7 * ((len(pairs) + 1) // 2)
    with gallery.figure("look_ahead", title, height, list(pairs), _about_paths(view, name)) as canvas:
        for axes, (leaky, twin) in zip(panels(canvas, len(pairs), 2), pairs.items(), strict=True):
            trace(axes, paths[twin]["actual"], _("actual"))
            trace(axes, paths[twin]["forecast"], _("leak-free"), "C0", ls="--")
            trace(axes, paths[leaky]["forecast"], _("look-ahead: used the future"), MARKED, ls=":")
            gap = percent(view.difference(leaky, twin).change, "+z.1")
            model = label(twin, 24)
            axes.set_title(_("{model}: error {gap} with look-ahead", model=model, gap=gap) if gap else model)
            over_time(axes, 6 if len(pairs) > 1 else 10)


def fit(view: View, gallery: Gallery) -> None:
    if view.many or not (models := own_models(view)):
        return
    paths, actual = view.paths(), view.history()["actual"]
    test = paths[models[0]].index
    training = actual[actual.index < test[0]]
    title, about = _("Each model on the training and the test data"), _about_paths(view, None)
    if (horizon := view.manifest.horizon) > 1:
        about.append(_("The test's MAPE pools steps 1 to {horizon}.", horizon=horizon))
    with gallery.figure("fit", title, 1.3 + 1.35 * len(models), about=about) as canvas:
        ratios = [4, 3] if is_narrow() else [2, 1]
        grid = canvas.subplots(len(models), 2, sharex="col", sharey=True, width_ratios=ratios, squeeze=False)
        for (left, right), model in zip(grid, models, strict=True):
            fitted = view.table("fitted", model=model).set_index("date")["forecast"].reindex(training.index)
            for axes, part, truth, ours in [
                (left, "train", training, fitted),
                (right, "test", actual[test], paths[model]["forecast"]),
            ]:
                trace(axes, truth, _("actual"))
                trace(axes, ours, model, **view.style(model), lw=0.9)
                scores = view.scores(part)
                error = percent(scores["mape"].get(model), ".1") if len(scores) else ""
                axes.set_title(_fit_title(label(model), part, error))
        over_time(left, 6 if is_narrow() else 8, 3)
        over_time(right, 5, 3)


def _fit_title(model: str, part: str, error: str) -> str:
    if part == "test":
        return _("test, MAPE {error}", error=error) if error else _("test")
    if error:
        return _("{model}: one-step fit, MAPE {error}", model=model, error=error)
    return _("{model}: one-step fit", model=model)


def fan(view: View, gallery: Gallery) -> None:
    if view.models:
        gallery.add("forecast", fan_figure(view, view.sample(MOST_PANELS)))


def fan_figure(view: View, sample: list[str | None]) -> Figure:
    colour = view.colour(view.main)
    title, height = _title(view, len(sample)), 2.1 + 1.7 * ((len(sample) + 1) // 2)
    with figure(title, view.marks(), view.data.credit, height) as canvas:
        for axes, name in zip(panels(canvas, len(sample), 2), sample, strict=True):
            path, history = view.paths(name)[view.main], view.history(name)
            history = history.tail(len(path) + view.context(len(path)))
            if (before := view.last_year(name)[history.index]).notna().any():
                trace(axes, before, _("last year"), BASELINE, lw=0.8, marker="")
            trace(axes, history["actual"].iloc[: -len(path)], _("actual"))
            trace(axes, path["forecast"], view.main, colour, lw=1.6)
            if "scenario" in path:
                trace(axes, path["scenario"], _("scenario"), "C1", ls="--", zorder=1.9)
            if (limit := view.limit(name)) is not None:
                trace(axes, pd.Series(limit, history.index), _("limit"), MARKED, lw=0.8, ls=":", marker="")
            for level, alpha in {80: 0.28, 95: 0.13}.items():
                if f"lower_{level}" in path and path[f"lower_{level}"].notna().any():
                    ends = path.index, path[f"lower_{level}"], path[f"upper_{level}"]
                    look: Look = {"color": colour, "alpha": alpha, "label": range_label(level)}
                    if len(path) == 1:
                        axes.vlines(*ends, lw=8, **look)
                    else:
                        axes.fill_between(*ends, lw=0, **look)
            if not view.many:
                _name_breaks(axes, view.table("breaks"))
            shade_holidays(axes, view, history)
            axes.set_title(label(view.label(name or "")))
            over_time(axes, 6 if len(sample) > 1 else 10)
    return canvas


def _name_breaks(axes: Axes, breaks: pd.DataFrame) -> None:
    if not 0 < len(breaks) <= MOST_NAMED_BREAKS:
        return
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    axes.set_ylim(bottom, top + 0.06 * min(len(breaks), 3) * (top - bottom))
    for place, row in enumerate(breaks.itertuples()):
        middle = date2num([row.start, row.end]).mean()
        is_late = middle > left + 0.92 * (right - left)
        where = (right if is_late else middle), 0.99 - 0.055 * (place % 3)
        look: Look = {"size": 8, "color": INK, "va": "top", "ha": "right" if is_late else "center"}
        axes.text(*where, label(row.holiday, 30), transform=axes.get_xaxis_transform(), **look)
