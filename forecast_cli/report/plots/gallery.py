"""What the figures of a run share: their folder, their marks and credit, and ways to draw."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator

from forecast_cli.core.text import _
from forecast_cli.report.colours import HOLIDAY, INK
from forecast_cli.report.plots.figure import figure, label, plain_numbers, save
from forecast_cli.report.view import View

Look = dict[str, Any]
"""Keyword arguments that style what is drawn."""


@dataclass(frozen=True)
class Gallery:
    view: View
    folder: Path
    drawn: dict[Path, str] = field(default_factory=dict)

    @contextmanager
    def figure(
        self, name: str, title: str, height: float = 3.6, models: Sequence[str] = ()
    ) -> Iterator[Figure]:
        """Name the `models` if any of them may look ahead."""
        with figure(title, self.view.marks(*models), self.view.data.credit, height) as canvas:
            yield canvas
        self.add(name, canvas)

    def add(self, name: str, canvas: Figure) -> None:
        path = self.folder / f"{name}.png"
        save(canvas, path)
        self.drawn[path] = str(canvas.get_label())


def panels(canvas: Figure, count: int, columns: int, **options: Any) -> list[Axes]:
    columns = min(count, columns)
    grid = list(canvas.subplots(math.ceil(count / columns), columns, squeeze=False, **options).flat)
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def trace(axes: Axes, values: pd.Series, name: str = "", colour: str = INK, **style: Any) -> None:
    # A point between two gaps has no line to show it.
    has_dots = len(values) <= 36 or values.isna().mean() > 0.4
    style = {"marker": "o" if has_dots else "", "ms": 2.5, "lw": 1.2 if len(values) < 400 else 0.7} | style
    axes.plot(values.index.to_numpy(), values.to_numpy(float), label=label(name), color=colour, **style)


def over_time(axes: Axes, dates_shown: int = 9, values_shown: int = 6) -> None:
    """Ticks for a plot of values by date. Each costs a millisecond, so small panels get few."""
    locator = dates.AutoDateLocator(minticks=max(2, dates_shown // 3), maxticks=dates_shown)
    drawn = np.unique([x for line in axes.lines for x in np.asarray(line.get_xdata(orig=False))])
    # Left to itself, it would put days between three months, and hours between three days.
    few = 1 < len(drawn) <= dates_shown and np.diff(drawn).min() >= 1
    month, day = _("%b"), _("%b %d")  # A language may write these with numbers.
    formats = ["%Y", month, day, "%H:%M", "%H:%M", "%H:%M"]
    zeros = ["", "%Y", day, day, "%H:%M", "%H:%M"]
    offsets = ["", "", "%Y", "%Y", "%Y-%m-%d", "%Y-%m-%d"]
    left, right = map(dates.num2date, axes.get_xlim())
    if left.year == right.year:
        offsets[1] = "%Y"  # No tick falls on a new year to name it.
    axes.xaxis.set_major_locator(FixedLocator(drawn.tolist()) if few else locator)
    axes.xaxis.set_major_formatter(
        dates.ConciseDateFormatter(locator, formats=formats, zero_formats=zeros, offset_formats=offsets)
    )
    axes.yaxis.set_major_locator(MaxNLocator(values_shown, steps=[1, 2, 5, 10]))
    plain_numbers(axes.yaxis)


def shade_holidays(axes: Axes, view: View, history: pd.DataFrame) -> None:
    spans = [dates.date2num(span) for span in view.holiday_spans(history)]
    if spans:
        bars = [(start, end - start) for start, end in spans]
        style: Look = {"color": HOLIDAY, "lw": 0, "alpha": 0.7, "zorder": 0}
        limits = axes.get_ylim()
        axes.broken_barh(bars, (0, 1), transform=axes.get_xaxis_transform(), label=_("holiday"), **style)
        axes.set_ylim(limits)
