"""The search series, and how keywords were chosen."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from forecast_cli.core.text import N_, _
from forecast_cli.report.colours import BASELINE, INK, line_style
from forecast_cli.report.labels import plural_noun
from forecast_cli.report.plots.axes import Look, bars, label, sideways, trace
from forecast_cli.report.plots.figure import Canvas, is_narrow
from forecast_cli.report.run import Run
from forecast_cli.report.tables import details

MOST_BARS = 24
MOST_KEYWORDS = 8
_SCORES = {
    "spearman": N_("Spearman correlation with the target"),
    "random_forest": N_("Random-forest importance"),
    "lead_correlation": N_("Correlation at the best lead"),
    "granger": N_("Granger's F statistic"),
    "pca": N_("Loading on the first component"),
}


def _searches(run: Run) -> pd.DataFrame:
    """Return a column per keyword, by date."""
    if (rows := run.table("searches")).empty:
        return rows
    return rows.pivot(index="date", columns="keyword", values="searches")[rows["keyword"].unique()]


def _chosen(run: Run) -> pd.DataFrame:
    """Return the searches for the best of the keywords that were kept or, with none kept, that came closest."""
    searches = _searches(run)
    if stages := list(details.stages(run)[0].values()):
        rows = details.best_leads(stages[-1])
        searches = searches.filter(rows.loc[rows["kept"] | ~rows["kept"].any(), "keyword"])
    return searches.iloc[:, :MOST_KEYWORDS]


def keywords(run: Run) -> Canvas | None:
    """Return the keywords' scores at each stage of the selection."""
    stages, whose = details.stages(run)
    scored = {
        _(_SCORES[name]): details.best_leads(rows).dropna(subset="score")
        for name, rows in stages.items()
        if name in _SCORES and details.has(rows, "score")
    }
    if not scored:
        return None
    canvas = Canvas(_("Keyword selection for {model}", model=whose))
    longest = min(MOST_BARS, max(map(len, scored.values())))
    for axes, (heading, every) in canvas.panels(scored.items(), 3, 0.4 + 0.17 * longest):
        rows = every.head(MOST_BARS)
        colours, kinds = (
            np.where(rows["kept"], "C0", BASELINE),
            np.where(rows["kept"], _("kept"), _("dropped")),
        )
        bars(axes, rows["keyword"], rows["score"], color=colours, label=kinds)
        part = _("(the first {shown} of {count})", shown=MOST_BARS, count=len(every)) * (
            len(every) > MOST_BARS
        )
        axes.set(xlabel=f"{heading} {part}", ylim=(longest - 0.4, -0.6))
    return canvas


def _heat_map(axes: Axes, cells: pd.DataFrame, **of_headings: Any) -> None:
    """Draw correlations, each written in its cell. `of_headings` styles the columns' names."""
    values, (height, width) = cells.to_numpy(float), cells.shape
    edges = np.arange(width + 1) - 0.5, np.arange(height + 1) - 0.5
    axes.pcolormesh(*edges, values, cmap="RdBu", vmin=-1.15, vmax=1.15, edgecolors="white", lw=0.5)
    look: Look = {"ha": "center", "va": "center", "size": "small", "in_layout": False}
    for row, column in np.argwhere(np.isfinite(values)):
        value = values[row, column]
        axes.text(column, row, f"{value:z.2f}", color="white" if abs(value) > 0.68 else INK, **look)
    sideways(axes, cells.index)
    axes.set_xticks(range(width), [label(name, 18) for name in cells], **of_headings)
    axes.set_frame_on(False)
    axes.grid(False)


def leads(run: Run) -> Canvas | None:
    """Return the best keywords' correlation at each lead, in the last two regimes."""
    stages, whose = details.stages(run)
    if (rows := stages.get("lead_correlation")) is None or not details.has(rows, "score"):
        return None
    names = details.best_leads(rows)["keyword"]
    # PC and mobile each show their best, though one has overtaken the other.
    terminals = names.str.partition("@")[2]
    names = names.groupby(terminals).head(max(MOST_KEYWORDS // terminals.nunique(), 1))
    regimes = list(rows.groupby(rows["regime"].to_numpy(object, na_value=""), sort=False))[-2:]
    canvas = Canvas(_("Correlation by lead, for {model}", model=whose))
    for axes, (regime, part) in canvas.panels(regimes, 2, 0.5 + 0.26 * len(names), sharey=True):
        cells = part.astype({"lead": int}).pivot_table("score", "keyword", "lead", dropna=False)
        _heat_map(axes, cells.reindex(names).iloc[:, : 8 if is_narrow() else 16 // len(regimes)])
        axes.set_title(regime and _("from {date}", date=label(regime)))
        axes.set_xlabel(_("{periods} by which the searches lead", periods=plural_noun(run.frequency)))
    return canvas


def correlations(run: Run) -> Canvas | None:
    """Return the correlations among the target and the chosen keywords, before the test."""
    if not run.models or (chosen := _chosen(run)).empty:
        return None
    target = run.history()["actual"].rename(run.data.target)
    cells = pd.concat([target, chosen], axis="columns", sort=True).loc[: run.first_origin].corr("spearman")
    canvas = Canvas(_("Spearman correlation in the training data"))
    _heat_map(canvas.axes(0.7 + 0.3 * len(cells)), cells, rotation=35, ha="right", rotation_mode="anchor")
    return canvas


def searches(run: Run) -> Canvas | None:
    """Return the searches for the chosen keywords."""
    if (chosen := _chosen(run)).empty:
        return None
    if not is_narrow():
        return _together(_("Search trends"), chosen)
    # In one column and without colour, several noisy lines would be a smudge.
    canvas = Canvas(_("Search trends"))
    for axes, name in canvas.panels(chosen.columns, 1, 0.9, sharex=True):
        trace(axes, chosen[name], colour="C0")
        axes.set_title(label(name))
    return canvas


def terminals(run: Run) -> Canvas | None:
    """Return the searches from PCs and from phones, of the keywords that have both."""
    searches = _searches(run)
    words = [name.removesuffix("@pc") for name in searches if name.endswith("@pc")]
    if not (words := [word for word in words if f"{word}@mobile" in searches]):
        return None
    sums = {
        name: searches[[f"{word}@{terminal}" for word in words]].sum(axis=1, skipna=False)
        for terminal, name in {"pc": _("PC"), "mobile": _("mobile")}.items()
    }
    return _together(_("PC against mobile searches, summed over the keywords"), sums)


def _together(title: str, searches: Mapping[str, pd.Series]) -> Canvas:
    """Return these searches on one pair of axes."""
    canvas = Canvas(title)
    axes = canvas.axes()
    for place, (name, values) in enumerate(searches.items()):
        trace(axes, values, name, **line_style(place), lw=0.8)
    axes.set_ylabel(_("search index"))
    return canvas
