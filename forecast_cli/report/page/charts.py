"""The page's interactive charts, as Plotly's JSON."""

import html
import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from forecast_cli.core.text import N_, _, current_language
from forecast_cli.report import colours
from forecast_cli.report.labels import effect_label, from_to, range_label
from forecast_cli.report.page.html import Chart
from forecast_cli.report.tables.formats import one_line
from forecast_cli.report.view import View

MOST_SERIES = 30
MOST_EXPLAINED = 10
MOST_HISTORY = 1500
LINES_AT_FIRST = 3
POINTS_AT_FIRST = 120
HOW_TO_USE = N_("Drag to zoom, double-click to zoom out, and click a name to show or hide it.")
Json = dict[str, Any]

_LAYOUT: Json = {
    "font": {"family": 'system-ui, "Embedded CJK", sans-serif', "color": colours.INK, "size": 12},
    "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
    "hovermode": "x unified",
    "hoverlabel": {"namelength": 40},
    "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "traceorder": "normal"},
}
_SHADE: Json = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"width": 0}}
_SHADE |= {"fillcolor": colours.HOLIDAY, "opacity": 0.6}
_STAMP: Json = {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "yanchor": "bottom", "showarrow": False}
_STAMP |= {"font": {"color": colours.MARKED}}


def _text(text: object) -> str:
    """Plotly reads tags in its labels."""
    return html.escape(one_line(text), quote=False)


def _values(values: Iterable[float]) -> list[float | None]:
    return [float(f"{value:.9g}") if math.isfinite(value) else None for value in values]


def _dates(dates: pd.Index) -> list[str]:
    return list(dates.astype(str))


def line(name: str, values: pd.Series, colour: str, dash: str = "solid", **more: Any) -> Json:
    # A point between two gaps has no line to show it.
    has_dots = len(values) <= 45 or values.isna().mean() > 0.4
    return {
        "name": _text(name),
        "x": _dates(values.index),
        "y": _values(values),
        "mode": "lines+markers" if has_dots else "lines",
        "line": {"color": colour, "width": 1.6, "dash": dash},
        "marker": {"size": 5},
    } | more


def _band(path: pd.DataFrame, level: int, colour: str, name: str) -> list[Json]:
    if f"lower_{level}" not in path:
        return []
    lower, upper = path[f"lower_{level}"], path[f"upper_{level}"]
    fill = colour + ("33" if level == 80 else "1a")
    common = {"legendgroup": str(level), "mode": "lines", "line": {"width": 0, "color": fill}}
    # One outline for each unbroken stretch, since a fill would bridge the gaps.
    x: list[str | None] = []
    y: list[float | None] = []
    for _key, part in path[lower.notna()].groupby(lower.isna().cumsum()):
        x += [*_dates(part.index), *_dates(part.index[::-1]), None]
        y += [*_values(part[lower.name]), *_values(part[upper.name][::-1]), None]
    outline: Json = {
        "name": _text(name),
        "x": x,
        "y": y,
        "fill": "toself",
        "fillcolor": fill,
        "hoverinfo": "skip",
        "legendrank": 2000,
    }
    if not (lower.notna() & lower.shift().notna()).any():
        outline["line"] = {"width": 12, "color": fill}  # The range of a lone point has no area.
    ends = {
        "customdata": _values(upper),
        "showlegend": False,
        "hovertemplate": from_to("%{y}", "%{customdata:,.7~r}"),
    }
    return [common | outline, line(name, lower, colour) | common | ends]


def _holidays(view: View, history: pd.DataFrame, height: float) -> tuple[list[Json], list[Json]]:
    """Traces for the legend and the hover, and the shading."""
    if not (spans := view.holiday_spans(history)):
        return [], []
    key: Json = {"x": [None], "y": [None], "name": _("holiday"), "mode": "markers", "legendrank": 3000}
    key["marker"] = {"symbol": "square", "size": 12, "color": colours.HOLIDAY}
    # The future has no actual value to carry the holiday's name.
    names = history.loc[history["actual"].isna() & (history["holiday"] != ""), "holiday"]
    unseen = line(_("holiday"), pd.Series(height, names.index), colours.HOLIDAY, mode="markers", opacity=0)
    unseen |= {"text": list(map(_text, names)), "hovertemplate": "%{text}", "showlegend": False}
    shapes = [_SHADE | {"x0": str(start), "x1": str(end)} for start, end in spans]
    return [key, unseen], shapes


def _value_range(traces: list[Json], since: str) -> list[float]:
    """Plotly's own would also cover the history, which is out of sight at first."""
    values = [
        y
        for trace in traces
        if trace.get("visible", True) is True
        for x, y in zip(trace["x"], trace["y"], strict=True)
        if y is not None and x >= since
    ]
    low, high = min(values, default=0), max(values, default=0)
    padding = 0.05 * (high - low) or 1
    return [low - padding, high + padding]


def _stamps(view: View) -> list[Json]:
    """A chart that is saved as a picture keeps its marks."""
    return [_STAMP | {"text": mark.shown_label.upper()} for mark in view.marks()]


def _over_time(view: View, series: str | None, dates: pd.Index, traces: list[Json]) -> Json:
    """The traces over the actual values. It opens on the last of `dates`, and zooms out to the history."""
    history = view.history(series)
    first, context = history.index.get_loc(dates[0]), view.context(len(dates))
    opening = history.index[max(0, first - context) : first + len(dates)]
    opening = opening if view.is_prediction or view.is_review else opening[-POINTS_AT_FIRST:]
    most = MOST_HISTORY if series in (None, view.lead) else MOST_HISTORY // 3
    # A review's data may run far past the forecasts that it scores.
    history = history.iloc[max(0, first - max(context, most)) : first + len(dates) + max(context, most)]
    if view.is_prediction and (before := view.last_year(series)[opening]).notna().any():
        traces = [line(_("last year"), before, colours.BASELINE, mode="lines", legendrank=1500), *traces]
    names = [f"  {_text(name)}" if name else "" for name in history["holiday"]]
    actual = line(
        _("actual"), history["actual"], colours.INK, text=names, hovertemplate="%{y}%{text}", legendrank=1
    )
    values = _value_range([*traces, actual], _dates(opening)[0])
    holidays, shapes = _holidays(view, history, sum(values) / 2)
    pad = (history.index[1] - history.index[0]) / 2
    layout = _LAYOUT | {
        "annotations": _stamps(view),
        "shapes": shapes,
        "xaxis": {
            "type": "date",
            "range": [str(opening[0] - pad), str(opening[-1] + pad)],
            "hoverformat": f"%a {view.frequency.iso_format}" if view.by_day else "%Y-%m-%d",
            "tickformatstops": _date_ticks(),
            "showgrid": False,
            "automargin": True,
        },
        "yaxis": {
            "title": {"text": _text(view.name_of(series)[:60]), "standoff": 8},
            "range": values,
            "tickformat": ",~r",
            "hoverformat": ",.7~r",
            "zeroline": False,
            "automargin": True,
        },
    }
    return {"data": [*traces, actual, *holidays], "layout": layout}


def _date_ticks() -> list[Json]:
    """Plotly's own put the month's name before the day and the year, as only English does."""
    if current_language() == "en":
        return []
    day = 86_400_000
    formats = {
        (None, day - 1): "%H:%M<br>%-m月%-d日",
        (day, 27 * day): "%-m月%-d日<br>%Y年",
        ("M1", "M11"): "%Y年%-m月",
    }
    return [{"dtickrange": list(steps), "value": value} for steps, value in formats.items()]


def of_runs(view: View, series: str | None, lines: dict[str, pd.Series]) -> Json:
    traces = [
        line(name, values, colours.colour(place), visible=place < LINES_AT_FIRST or "legendonly")
        for place, (name, values) in enumerate(lines.items())
    ]
    return _over_time(view, series, next(iter(lines.values())).index, traces)


def forecast_chart(view: View) -> Chart | None:
    views = {}
    for series in view.sample(MOST_SERIES):
        if not (paths := view.paths(series)):
            continue
        first = view.main if view.is_review and view.main in paths else next(iter(paths))
        levels = () if first in view.leaky else (95, 80) if view.is_prediction else (80,)
        traces = []
        for level in levels:
            name = (
                range_label(level)
                if view.is_prediction
                else _("{model} {level}% range", model=first, level=level)
            )
            traces += _band(paths[first], level, view.colour(first), name)
        if "scenario" in paths[first]:  # Under the forecast, so that it shows only where it differs.
            traces.append(line(_("scenario"), paths[first]["scenario"], colours.PALETTE[1], "dash"))
        for place, (model, path) in enumerate(paths.items()):
            is_shown = model not in view.leaky and (place < LINES_AT_FIRST or model == view.main)
            dash = "dot" if model in view.leaky else "solid"
            traces.append(
                line(model, path["forecast"], view.colour(model), dash, visible=is_shown or "legendonly")
            )
        if view.is_prediction and (limit := view.limit(series)) is not None:
            level_line = pd.Series(limit, paths[first].index[[0, -1]])
            traces.append(line(_("limit"), level_line, colours.MARKED, "dot", mode="lines", hoverinfo="skip"))
        views[view.label(series or "")] = _over_time(view, series, paths[first].index, traces)
    return Chart(views) if views else None


def pieces_chart(view: View) -> Chart | None:
    """What each effect adds to the ordinary level."""
    views = {}
    for series in view.sample(MOST_EXPLAINED) if view.models else ():
        pieces = view.pieces(series).drop(columns="level", errors="ignore")
        bars = [
            {
                "type": "bar",
                "name": _text(effect_label(effect)),
                "x": _dates(pieces.index),
                "y": _values(values),
            }
            | {"marker": {"color": colours.colour(place)}}
            for place, (effect, values) in enumerate(pieces.items())
        ]
        axes = {
            "xaxis": {"type": "date", "automargin": True},
            "yaxis": {"tickformat": ",~r", "hoverformat": ",.4~r", "automargin": True},
        }
        layout = _LAYOUT | axes | {"barmode": "relative", "showlegend": True, "annotations": _stamps(view)}
        if bars:
            views[view.label(series or "")] = {"data": bars, "layout": layout}
    return (
        Chart(views, _("What each effect adds to the ordinary level, or takes from it.")) if views else None
    )
