"""The critical-difference diagram of a study."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from forecast_cli.core.text import _
from forecast_cli.report.colours import INK, MUTED
from forecast_cli.report.document import Image
from forecast_cli.report.paper.study import StudyRuns
from forecast_cli.report.plots.axes import sideways
from forecast_cli.report.plots.figure import Canvas, save
from forecast_cli.report.tables.details import has
from forecast_cli.scoring.ranks import alike


def critical_difference(study: StudyRuns, folder: Path, vector: Sequence[str] = ()) -> Image | None:
    """Write a study's diagram and return it, if its ranks could be tested."""
    if not has(study.ranks, "critical_difference"):
        return None
    path = folder / "critical_difference.png"
    return save(partial(_diagram, study.ranks), path, study.runs.values(), vector=vector)


def _diagram(ranks: pd.DataFrame) -> Canvas:
    """Return Demšar's diagram, with every name on the left so that long ones fit a column."""
    about = _("A thick bar joins models that cannot be told apart at the 5% level.")
    canvas = Canvas(_("Mean ranks and their critical difference"), [about])
    means, groups, critical = ranks["mean_rank"], alike(ranks), ranks["critical_difference"][0]
    # The names are in the rows from 0 down, and the bars in half rows above them.
    left, top = 0.7, -len(groups) / 2 - 1.8
    axes = canvas.axes(0.3 + 0.24 * (len(ranks) - top))
    for place, mean in enumerate(means):
        axes.plot([mean, mean, left], [top, place, place], color=MUTED, lw=0.8)
    for level, ends in enumerate(groups):
        axes.plot(means[list(ends)], [top + 1.3 + level / 2] * 2, color=INK, lw=3, solid_capstyle="round")
    axes.plot(
        [1, 1 + critical],
        [top + 0.5] * 2,
        "C1|-",
        ms=6,
        label=_("critical difference, {value:.2f}", value=critical),
    )
    sideways(axes, ranks["model"] + means.map(" ({:.2f})".format))
    axes.set(xlim=(left, max(len(ranks), 1 + critical) + 0.3), ylim=(len(ranks) - 0.5, top))
    axes.locator_params("x", integer=True)
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.grid(False)
    return canvas
