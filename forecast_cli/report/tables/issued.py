"""The tables of a review. They are of the total, the only series, or else the largest."""

import numpy as np
import pandas as pd

from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import _
from forecast_cli.report.labels import from_to, plural_noun, range_label
from forecast_cli.report.tables.formats import percent
from forecast_cli.report.tables.outlook import Columns, when
from forecast_cli.report.tables.table import Table, filled
from forecast_cli.report.view import View


def _errors(view: View, rows: pd.DataFrame, series: list[str | None]) -> Columns:
    """From rows of metrics.csv, each of its series."""
    rows = rows.reindex(columns=list({*rows, "coverage_80", "coverage_95"}))
    columns = {
        _("values"): [f"{count:,}" for count in rows["n"]],
        "MAE": [view.error_text(value, name) for value, name in zip(rows["mae"], series, strict=True)],
        "MAPE": [percent(share, ".1") for share in rows["mape"]],
        _("bias"): [
            view.error_text(value, name, True) for value, name in zip(rows["bias"], series, strict=True)
        ],
    }
    for level in (80, 95):
        columns[_("in the {level}% range", level=level)] = [
            percent(s, ".0") for s in rows[f"coverage_{level}"]
        ]
    return columns


def summary(view: View) -> Table:
    rows = view.table("metrics", series=view.lead)
    columns = {_("model"): list(rows["model"])} | _errors(view, rows, [view.lead] * len(rows))
    note = _(
        "Bias is the forecast less the actual value. Seasonal naive had only the data of the day of issue."
    )
    return Table(filled(columns), _("Issued forecasts of {target}", target=view.name_of(view.lead)), [note])


def by_step(view: View, most: int) -> Table | None:
    """More than `most` steps are pooled: in weeks or days where that fits, so that each row has all weekdays."""
    rows = view.table("forecasts", series=view.lead)
    if (steps := rows["step"].max()) < 2:
        return None
    width, season = -(-steps // most), view.frequency.season
    if view.by_day and width > 1 and steps > 2 * season:
        width = season * -(-width // season)
    error, group = rows["forecast"] - rows["actual"], (rows["step"] - 1) // width
    ends = rows.groupby(group)["step"].agg(["min", "max"]).astype(str)
    heading = _("{periods} ahead", periods=plural_noun(view.frequency))
    columns = {heading: [first if first == last else from_to(first, last) for first, last in ends.to_numpy()]}
    for model in rows["model"].unique():
        own = error.where(rows["model"] == model)
        columns[model] = [view.error_text(each, view.lead) for each in own.abs().groupby(group).mean()]
        if model == view.main:
            columns[_("its bias")] = [
                view.error_text(each, view.lead, True) for each in own.groupby(group).mean()
            ]
    return Table(filled(columns), _("MAE by how far ahead it was forecast"))


def worst(view: View, most: int) -> Table:
    rows = view.table("forecasts", series=view.lead, model=view.main)
    rows = rows.iloc[np.argsort(-(rows["forecast"] - rows["actual"]).abs(), kind="stable")]
    rows = rows.drop_duplicates("date").head(most)
    columns = when(view, rows) | {
        _("data through"): [view.date_text(date) for date in rows["origin"]],
        _("actual"): view.amounts(rows["actual"], view.lead),
        _("forecast"): view.amounts(rows["forecast"], view.lead),
        _("error"): view.amounts(rows["forecast"] - rows["actual"], view.lead, signed=True),
    }
    if "lower_80" in rows:
        ends = zip(*(view.amounts(rows[end], view.lead) for end in ("lower_80", "upper_80")), strict=True)
        columns[range_label(80)] = [from_to(lower, upper) if lower else "" for lower, upper in ends]
    return Table(filled(columns), _("The worst misses"))


def by_series(view: View, most: int) -> Table | None:
    if not view.many:
        return None
    scores = view.table("metrics", model=view.main)
    rows = view.in_order(scores[scores["series"].isin(view.by_size)]).head(most)
    names = list(rows["series"])
    naive = view.table("metrics", model=BASELINE)[["series", "mae"]].set_index("series")["mae"].reindex(names)
    recent = view.table("recent").set_index("series").loc[names]
    columns = {_("series"): list(map(view.label, names))} | _errors(view, rows, names)
    for heading, values in {
        _("seasonal naive's MAE"): naive,
        _("backtest's MAE"): recent["expected_mae"],
    }.items():
        if view.main != BASELINE or values is not naive:
            columns[heading] = [view.error_text(value, name) for name, value in values.items()]
    columns[_("recent errors")] = [_("unexpected") if is_unusual else "" for is_unusual in recent["unusual"]]
    notes = []
    if len(names) < len(view.by_size):
        counts = {"shown": len(names), "count": len(view.by_size), "file": "metrics.csv"}
        notes.append(_("The first {shown} of {count:,} series. {file} has them all.", **counts))
    return Table(filled(columns), _("{model} by series, from the largest", model=view.main), notes)
