"""The chart of several runs."""

from collections.abc import Sequence

import numpy as np

from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import _
from forecast_cli.report import colours
from forecast_cli.report.plots.axes import bars
from forecast_cli.report.plots.errors import steps_pooled
from forecast_cli.report.plots.figure import Canvas
from forecast_cli.report.run_tables import MEASURES
from forecast_cli.report.tables.contrast import Contrast
from forecast_cli.report.tables.scores import measure_texts

MOST_BARS = 30


def comparison(contrast: Contrast, names: Sequence[str]) -> Canvas:
    """Return a bar for each of the contrast's first rows, under these names."""
    rows, measure = contrast.rows.head(MOST_BARS), contrast.measure
    title, axis, values = _("Test errors, lowest first"), MEASURES[measure], rows[measure]
    if contrast.obstacle:
        title, axis = (
            _("Test errors, not ranked"),
            _("error as a multiple of seasonal naive's in the same run"),
        )
        values, measure = rows["vs_seasonal_naive"] + 1, "mase"
    if len(names) > MOST_BARS:
        title = _("{title}: the first {shown} of {count}", title=title, shown=MOST_BARS, count=len(names))
    horizon, *others = rows["steps_pooled"].unique()
    about = _("Each bar pools the steps up to its own run's horizon.") if others else steps_pooled(horizon)
    is_leaky = rows["look_ahead"]
    canvas = Canvas(title, [about], is_leaky.any())
    axes = canvas.axes(0.3 + 0.22 * len(rows))
    look = {
        "color": np.select([is_leaky, rows["model"] == BASELINE], ["white", colours.BASELINE], "C0"),
        "edgecolor": np.where(is_leaky, colours.MARKED, "none"),
        "hatch": np.where(is_leaky, "////", ""),
    }
    kinds = np.where(is_leaky, _("look-ahead: not ranked"), "_")
    bars(axes, names[:MOST_BARS], values, measure_texts(values, measure), label=kinds, **look)
    axes.set_xlabel(axis)
    return canvas
