"""What goes on one pair of axes: lines, bars, holidays and ticks."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from rich.cells import cell_len, set_cell_size

from forecast_cli.core.text import _
from forecast_cli.report.charts import holiday_spans
from forecast_cli.report.colours import HOLIDAY, INK
from forecast_cli.report.counts import myriad
from forecast_cli.report.tables.formats import one_line

Look = dict[str, Any]
"""Keyword arguments that style what is drawn."""
_MOST_MARKERS = 8


def label(text: object, most: int = 36) -> str:
    """Return users' text, at most so many Latin letters wide. The middle goes, since names often differ at the end."""
    line = one_line(text)
    if cell_len(line) > most:
        line = f"{set_cell_size(line, most // 2)}…{set_cell_size(line[::-1], most // 2 - 1)[::-1]}"
    return f" {line}" if line.startswith("_") else line  # Or a legend would leave it out.


def trace(axes: Axes, values: pd.Series, name: str = "", colour: str = INK, **style: Any) -> None:
    """Draw a line. A `marker` that tells it from others stands at a few points, and at other ones than theirs."""
    has_gaps = values.isna().mean() > 0.4  # A point between two gaps has no line to show it.
    usual: Look = {"color": colour, "marker": "o" * int(has_gaps or len(values) <= 36)}
    usual["lw"] = 1.2 if len(values) < 400 else 0.7
    if "marker" in style and not has_gaps:
        apart = max(1, len(values) // _MOST_MARKERS)
        usual["markevery"] = int(len(axes.lines) * 0.382 % 1 * apart), apart
    axes.plot(values.astype(float), label=label(name), **usual | style)


def shade_holidays(axes: Axes, holidays: pd.Series) -> None:
    """Shade each break, behind all else."""
    if spans := [dates.date2num(span) for _name, *span in holiday_spans(holidays)]:
        style: Look = {"color": HOLIDAY, "lw": 0, "alpha": 0.7, "zorder": 0, "label": _("holiday")}
        axes.set_ylim(axes.get_ylim())
        bars = [(start, end - start) for start, end in spans]
        axes.broken_barh(bars, (0, 1), transform=axes.get_xaxis_transform(), **style)


def sideways(axes: Axes, names: Iterable[object]) -> None:
    """Name the rows at 0, 1, 2 and so on, from the top down. Long names leave half of the width for the data."""
    labels = [label(name, int(8 * axes.bbox.width / axes.figure.dpi) + 6) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, gridOn=False)
    axes.grid(axis="x")


def bars(
    axes: Axes, names: Iterable[object], values: pd.Series, texts: Sequence[str] = (), **look: Any
) -> None:
    """Draw a named bar for each value, with any `texts` at their ends."""
    drawn = axes.barh(range(len(values)), values, 0.7, **look)
    sideways(axes, names)
    if texts:
        axes.bar_label(drawn, texts, padding=3, size=7.5)
        axes.margins(x=0.2)


def set_ticks(axes: Axes) -> None:
    """Give each axis that the plot left to matplotlib the ticks that a reader expects."""
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_locator(), dates.AutoDateLocator):
            _date_ticks(axes)
        elif isinstance(axis.get_major_formatter(), ticker.ScalarFormatter | ticker.LogFormatter):
            _number_ticks(axis)


def _number_ticks(axis: Axis) -> None:
    """Set ticks such as 20,000, or 2万."""
    # The unit is settled here, since a figure may be drawn after the call that set its language.
    unit, size = myriad(np.abs(axis.get_view_interval()).max() / 2) or ("", 1)
    axis.set_major_formatter(
        lambda value, _position: f"{round(value / size, 15):z,.10g}{unit if value else ''}"
    )
    axis.minorticks_off()
    # Each tick costs a millisecond, so there are few.
    if isinstance(locator := axis.get_major_locator(), ticker.MaxNLocator):
        locator.set_params(nbins=min(axis.get_tick_space() * 2 // 3 + 1, 6), steps=[1, 2, 5, 10])


def _date_ticks(axes: Axes) -> None:
    """Set as many dates as there is room for, in the reader's language."""
    most = 3 + int(axes.bbox.width / axes.figure.dpi)
    locator = dates.AutoDateLocator(minticks=max(2, most // 3), maxticks=most)
    drawn = np.unique(np.concatenate([[], *(line.get_xdata(orig=False) for line in axes.lines)]))
    # Left to itself, it would put days between three months, and hours between three days.
    few = 1 < len(drawn) <= most and np.diff(drawn).min() >= 1
    month, day = _("%b"), _("%b %d")  # Keep translations ASCII: strftime on Windows may refuse the rest.
    formats = ["%Y", month, day, "%H:%M", "%H:%M", "%H:%M"]
    zeros = ["", "%Y", day, day, "%H:%M", "%H:%M"]
    left, right = dates.num2date(axes.get_xlim())
    is_year_unnamed = left.year == right.year and "%Y" not in month  # No tick falls on a new year.
    offsets = ["", "%Y" * is_year_unnamed, "%Y", "%Y", "%Y-%m-%d", "%Y-%m-%d"]
    axes.xaxis.set_major_locator(ticker.FixedLocator(drawn.tolist()) if few else locator)
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, None, formats, offsets, zeros))
