"""The tables of a review. They are of the total, the only series, or else the largest."""

import numpy as np
import pandas as pd

from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import _
from forecast_cli.report.counts import count
from forecast_cli.report.labels import from_to, model_label, plural_noun
from forecast_cli.report.run import Run, expected
from forecast_cli.report.tables.columns import amounts, names, ranges, when
from forecast_cli.report.tables.formats import percent
from forecast_cli.report.tables.outlook import brief
from forecast_cli.report.tables.table import Columns, Table, filled


def _errors(run: Run, rows: pd.DataFrame, series: list[str | None]) -> Columns:
    """From rows of metrics.csv, each of its series."""
    rows = rows.reindex(columns=list({*rows, "coverage_80", "coverage_95"}))
    columns: Columns = {
        _("values"): list(map(count, rows["n"])),
        "MAE": [run.error_text(value, name) for value, name in zip(rows["mae"], series, strict=True)],
        "MAPE": [percent(share, ".1") for share in rows["mape"]],
        _("bias"): [
            run.error_text(value, name, True) for value, name in zip(rows["bias"], series, strict=True)
        ],
    }
    for level in (80, 95):
        columns[_("in the {level}% range", level=level)] = [
            percent(s, ".0") for s in rows[f"coverage_{level}"]
        ]
    return columns


def summary(run: Run) -> Table:
    rows = run.table("metrics", series=run.lead)
    columns = {_("model"): list(map(model_label, rows["model"]))} | _errors(run, rows, [run.lead] * len(rows))
    note = _(
        "Bias is the forecast less the actual value. Seasonal naive had only the data of the day of issue."
    )
    mape = _(
        "MAPE averages each period's miss as a share of its own value, so one nearly empty period can swell it."
    )
    return Table(
        filled(columns),
        run.in_unit(_("Issued forecasts of {target}", target=run.name_of(run.lead))),
        [note, mape],
        brief=len(rows),
    )


def by_step(run: Run, most: int) -> Table | None:
    """More than `most` steps are pooled: in weeks or days where that fits, so that each row has all weekdays."""
    rows = run.table("forecasts", series=run.lead)
    if (steps := rows["step"].max()) < 2:
        return None
    width, season = -(-steps // most), run.frequency.season
    if run.frequency.by_day and width > 1 and steps > 2 * season:
        width = season * -(-width // season)
    error, group = rows["forecast"] - rows["actual"], (rows["step"] - 1) // width
    ends = rows.groupby(group)["step"].agg(["min", "max"]).astype(str)
    heading = _("{periods} ahead", periods=plural_noun(run.frequency))
    columns = {heading: [first if first == last else from_to(first, last) for first, last in ends.to_numpy()]}
    for model in rows["model"].unique():
        own = error.where(rows["model"] == model)
        columns[model_label(model)] = [
            run.error_text(each, run.lead) for each in own.abs().groupby(group).mean()
        ]
        if model == run.main:
            columns[_("its bias")] = [
                run.error_text(each, run.lead, True) for each in own.groupby(group).mean()
            ]
    return Table(filled(columns), _("MAE by how far ahead it was forecast"), brief=most)


def worst(run: Run, most: int) -> Table:
    rows = run.table("forecasts", series=run.lead, model=run.main)
    rows = rows.iloc[np.argsort(-(rows["forecast"] - rows["actual"]).abs(), kind="stable")]
    rows = rows.drop_duplicates("date").head(most)
    columns = when(run, rows) | {
        _("data through"): [run.date_text(date) for date in rows["origin"]],
        _("actual"): run.amounts(rows["actual"], run.lead),
        _("forecast"): run.amounts(rows["forecast"], run.lead),
        _("error"): run.amounts(rows["forecast"] - rows["actual"], run.lead, signed=True),
    }
    return Table(filled(columns | ranges(run, rows, 80)), _("The worst misses"), brief=most // 2)


def breaks(run: Run, most: int) -> Table | None:
    """Of every series."""
    if (every := run.table("breaks")).empty:
        return None
    rows = run.in_order(every).head(most)
    rows = rows.assign(
        forecast=expected(rows), **({"scenario": expected(rows, "scenario")} if "scenario" in rows else {})
    )
    misses = (rows["forecast"] / rows["actual"] - 1).where(rows["actual"] > 0)
    columns = names(run, rows) | {
        _("holiday"): list(rows["holiday"]),
        _("from"): list(map(run.date_text, rows["start"])),
        plural_noun(run.frequency): list(map(count, rows["periods"])),
        _("data through"): list(map(run.date_text, rows["origin"])),
        _("actual"): amounts(run, rows, "actual"),
        _("forecast"): amounts(run, rows, "forecast"),
        _("error"): [percent(miss, "+z.1") for miss in misses],
    }
    columns |= ranges(run, rows, 80) | {_("scenario"): amounts(run, rows, "scenario")}
    return Table(
        filled(columns),
        run.in_unit(_("Holiday totals")),
        brief=brief(run, rows),
        file="breaks.csv",
        rows=len(every),
    )


def by_series(run: Run, most: int) -> Table | None:
    if not run.many:
        return None
    scores = run.table("metrics", model=run.main)
    rows = run.in_order(scores[scores["series"].isin(run.by_size)]).head(most)
    shown = list(rows["series"])
    naive = run.table("metrics", model=BASELINE)[["series", "mae"]].set_index("series")["mae"].reindex(shown)
    recent = run.table("recent").set_index("series").loc[shown]
    columns = {_("series"): list(map(run.label, shown))} | _errors(run, rows, shown)
    for heading, values in {
        _("seasonal naive's MAE"): naive,
        _("backtest's MAE"): recent["expected_mae"],
    }.items():
        if run.main != BASELINE or values is not naive:
            columns[heading] = [run.error_text(value, name) for name, value in values.items()]
    columns[_("recent errors")] = [_("unexpected") if is_unusual else "" for is_unusual in recent["unusual"]]
    caption = _("{model} by series, from the largest", model=run.main)
    return Table(filled(columns), caption, brief=30, file="metrics.csv", rows=len(run.by_size))
