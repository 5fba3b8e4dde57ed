"""A document's plot as Plotly's JSON."""

import html
import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from forecast_cli.core.spans import DAY
from forecast_cli.core.text import _
from forecast_cli.report import colours
from forecast_cli.report.charts import holiday_spans
from forecast_cli.report.document import Band, Chart, HeatMap, Line, Plot
from forecast_cli.report.labels import from_to
from forecast_cli.report.tables.formats import one_line

Json = dict[str, Any]

_LAYOUT: Json = {
    "font": {"family": 'system-ui, "Embedded CJK", sans-serif', "color": colours.INK, "size": 12},
    "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
    "barmode": "relative",
    "showlegend": True,
    "hovermode": "x unified",
    "hoverlabel": {"namelength": 40},
    "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "traceorder": "normal"},
}
_SHADE: Json = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"width": 0}}
_SHADE |= {"fillcolor": colours.HOLIDAY, "opacity": 0.6, "legendgroup": "holiday", "legendrank": 3000}
_STAMP: Json = {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "yanchor": "bottom", "showarrow": False}
_STAMP |= {"font": {"color": colours.MARKED}}


def _text(text: object) -> str:
    """Return text on one line with its HTML escaped, since Plotly reads tags in its labels."""
    return html.escape(one_line(text), quote=False)


def _values(values: Iterable[float]) -> list[float | None]:
    """Return the values to nine significant digits, with None for any that JSON cannot hold."""
    return [float(f"{value:.9g}") if math.isfinite(value) else None for value in values]


def _dates(dates: pd.Index) -> list[str]:
    """Return the dates as ISO text."""
    return list(dates.astype(str))


def _trace(line: Line) -> Json:
    """Return Plotly's trace of a line, or of its bars."""
    values = line.values
    trace = {"name": _text(line.name), "x": _dates(values.index), "y": _values(values)}
    if line.style == "bars":
        return trace | {"type": "bar", "marker": {"color": line.colour}}
    # A point between two gaps has no line to show it.
    has_dots = (len(values) <= 45 and line.style == "solid") or values.isna().mean() > 0.4 or len(values) == 1
    return trace | {
        "mode": "lines+markers" if has_dots else "lines",
        "line": {"color": line.colour, "width": 1.6, "dash": line.style},
        "marker": {"size": 5},
        "visible": "legendonly" if line.hidden else True,
    }


def _band(band: Band) -> list[Json]:
    """Return a band's outline, and an unseen line that gives its ends to the hover."""
    name, lower, upper = band.name, band.lower, band.upper
    fill = band.colour + ("33" if band.level == 80 else "1a")
    common = {
        "legendgroup": _text(name),
        "mode": "lines",
        "line": {"width": 0 if band.has_area else 12, "color": fill},
    }
    # One outline for each unbroken stretch, since a fill would bridge the gaps.
    x: list[str | None] = []
    y: list[float | None] = []
    for _key, part in lower.dropna().groupby(lower.isna().cumsum()):
        around = pd.concat([part, upper[part.index][::-1]])
        x += [*_dates(around.index), None]
        y += [*_values(around), None]
    outline: Json = {
        "name": _text(name),
        "x": x,
        "y": y,
        "fill": "toself",
        "fillcolor": fill,
        "hoverinfo": "skip",
        "legendrank": 2000,
    }
    ends = {
        "customdata": _values(upper),
        "showlegend": False,
        "hovertemplate": from_to("%{y}", "%{customdata:,.7~r}"),
    }
    return [common | outline, _trace(Line(name, lower)) | common | ends]


def _holidays(holidays: pd.Series, height: float) -> tuple[list[Json], list[Json]]:
    """Return an unseen trace that names each holiday to the hover, and the shading."""
    if not (spans := holiday_spans(holidays)):
        return [], []
    names = holidays[holidays != ""]
    unseen = _trace(Line(_("holiday"), pd.Series(height, names.index)))
    unseen |= {"opacity": 0, "showlegend": False, "text": list(map(_text, names)), "hovertemplate": "%{text}"}
    shapes = [_SHADE | {"x0": str(start), "x1": str(end)} for _name, start, end in spans]
    shapes[0] |= {"name": _("holiday"), "showlegend": True}
    return [unseen], shapes


def _value_range(plot: Plot) -> list[float]:
    """Return the range of the values in sight at first. Plotly's own would also cover the history."""
    ends = [end for band in plot.bands for end in (band.lower, band.upper)]
    values = pd.concat([*ends, *(line.values for line in plot.lines if not line.hidden)])
    low, high = values[values.index >= plot.dates[0]].agg(["min", "max"]).fillna(0)
    padding = 0.05 * (high - low) or 1
    return [low - padding, high + padding]


def figures(block: Chart | HeatMap, stamp: str) -> list[Json]:
    """Return a figure for each plot, with the `stamp` in its corner, so that a saved picture keeps its marks."""
    marked = _LAYOUT | {"annotations": [_STAMP | {"text": stamp}]}
    return [
        (_over_time if isinstance(plot, Plot) else _heat_map)(plot, marked) for plot in block.plots.values()
    ]


def _heat_map(grid: pd.DataFrame, layout: Json) -> Json:
    """Return Plotly's figure of a grid of percentages, with its first row at the top."""
    trace = {"type": "heatmap", "x": list(map(_text, grid.columns)), "y": list(map(_text, grid.index))}
    cells: Json = {
        "z": grid.round().astype("Int64").to_numpy(object, na_value=None).tolist(),
        "zmin": 0,
        "zmax": 100,
    }
    cells |= {"colorscale": [[0, "#f4f8fb"], [0.5, colours.PALETTE[5]], [1, "#08306b"]], "hoverongaps": False}
    cells |= {
        "hovertemplate": "%{y}<br>%{x}: %{z}%<extra></extra>",
        "colorbar": {"ticksuffix": "%", "thickness": 12},
    }
    axis = {"type": "category", "automargin": True, "showgrid": False}
    axes = {"xaxis": axis | {"nticks": 12}, "yaxis": axis | {"autorange": "reversed"}, "hovermode": "closest"}
    return {"data": [trace | cells], "layout": layout | axes}


def _over_time(plot: Plot, layout: Json) -> Json:
    """Return Plotly's figure of a plot's bands, lines and holidays, zoomed to the dates that it opens on."""
    traces = [*(trace for band in plot.bands for trace in _band(band)), *map(_trace, plot.lines)]
    values = _value_range(plot)
    holidays, shapes = _holidays(plot.holidays, sum(values) / 2)
    step = plot.dates[1] - plot.dates[0] if len(plot.dates) > 1 else DAY
    hover = "%a %Y-%m-%d %H:%M" if step.days < 1 else "%a %Y-%m-%d" if step.days == 1 else "%Y-%m-%d"
    across = {
        "type": "date",
        "range": [str(plot.dates[0] - step / 2), str(plot.dates[-1] + step / 2)],
        "hoverformat": hover,
        "showgrid": False,
        "automargin": True,
    }
    up = {
        "title": {"text": _text(plot.axis[:60]), "standoff": 8},
        "range": None if plot.has_bars else values,
        "tickformat": ",~r",
        "hoverformat": ",.7~r",
        "zeroline": False,
        "automargin": True,
    }
    return {"data": [*traces, *holidays], "layout": layout | {"shapes": shapes, "xaxis": across, "yaxis": up}}
