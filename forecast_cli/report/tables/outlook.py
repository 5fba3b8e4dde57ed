"""The tables of a prediction: the coming periods, and the holiday breaks among them."""

import pandas as pd

from forecast_cli.core.text import _
from forecast_cli.report.labels import from_to, plural_noun, range_label, weekday_name
from forecast_cli.report.tables.formats import numbers
from forecast_cli.report.tables.table import Table
from forecast_cli.report.view import View


def amounts(view: View, values: pd.Series) -> list[str]:
    return numbers(values, like=[view.precision_like])


def _forecast_columns(view: View, rows: pd.DataFrame, heading: str) -> dict[str, list[str]]:
    columns = {heading: amounts(view, rows["forecast"])}
    for level in (80, 95):
        if f"lower_{level}" in rows:
            ends = zip(
                amounts(view, rows[f"lower_{level}"]), amounts(view, rows[f"upper_{level}"]), strict=True
            )
            columns[range_label(level)] = [from_to(lower, upper) if lower else "" for lower, upper in ends]
    return columns


def _first_series(rows: pd.DataFrame, most: int, file: str) -> tuple[pd.DataFrame, list[str]]:
    """As many whole series as fit in `most` rows, and at least one."""
    if "series" not in rows or len(rows) <= most:
        return rows, []
    sizes = rows.groupby("series", sort=False).size()
    kept = sizes.index[: max(1, (sizes.cumsum() <= most).sum())]
    note = _(
        "The first {shown} of {count:,} series. {file} has them all.",
        shown=len(kept),
        count=len(sizes),
        file=file,
    )
    return rows[rows["series"].isin(kept)], [note]


def coming(view: View, most: int) -> Table | None:
    if (rows := view.table("forecasts")).empty:
        return None
    rows, notes = _first_series(rows, most, "forecasts.csv")
    rows = rows.merge(view.table("data").drop(columns="actual"), how="left")
    columns = {_("series"): list(rows["series"])} if view.many else {}
    columns[_("date")] = [view.date_text(date) for date in rows["date"]]
    if view.by_day:
        columns[_("day")] = [weekday_name(date, short=True) for date in rows["date"]]
    if "holiday" in rows and any(names := list(rows["holiday"].fillna(""))):
        columns[_("holiday")] = names
    frame = pd.DataFrame(columns | _forecast_columns(view, rows, _("forecast")))
    return Table(frame, _("Forecast of {target} by {model}", target=view.data.target, model=view.main), notes)


def breaks(view: View, most: int) -> Table | None:
    if (rows := view.table("breaks")).empty:
        return None
    rows, notes = _first_series(rows, most, "breaks.csv")
    columns = {_("series"): list(rows["series"])} if view.many else {}
    columns[_("holiday")] = [
        name if whole else _("{holiday} (part)", holiday=name)
        for name, whole in rows[["holiday", "whole"]].to_numpy()
    ]
    columns[_("from")] = [view.date_text(date) for date in rows["start"]]
    columns[plural_noun(view.frequency)] = [str(count) for count in rows["periods"]]
    if not rows["whole"].all():
        notes.append(
            _("(part): the break reaches outside the forecast, and only the part inside is counted.")
        )
    return Table(
        pd.DataFrame(columns | _forecast_columns(view, rows, _("total"))), _("Holiday totals"), notes
    )
