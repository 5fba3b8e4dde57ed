"""The workbook's tables, as columns of real dates and rounded numbers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from forecast_cli.core.names import TOTAL
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed, pgettext
from forecast_cli.report.labels import effect_label, plural_noun, weekday_name
from forecast_cli.report.tables import outlook
from forecast_cli.report.view import View, expected
from forecast_cli.report.workbook.book import Column

_MOST_ROWS = 1_000_000
_CHANGE, _CHANCE = "+0.0%;-0.0%;0.0%", '[<0.01]"<1%";[>0.99]">99%";0%'


def rounded_to_sum(parts: np.ndarray, decimals: int) -> np.ndarray:
    """Each row keeps its rounded sum: the parts that are nearest to the next unit go up, and the rest go down."""
    scaled = np.round(parts * 10.0**decimals, 6)
    low = np.floor(scaled)
    short = np.round(scaled.sum(axis=1)) - low.sum(axis=1)
    ranks = np.argsort(np.argsort(low - scaled, axis=1, kind="stable"), axis=1)
    return (low + (ranks < short[:, None])) / 10.0**decimals


def decimals_of(view: View, series: str | None) -> int:
    """A network has one precision, or its parts could not add up. Whole people stay whole."""
    if not view.has_total:
        return view.decimals(series)
    return 0 if view.decimals(TOTAL) == 0 and view.is_whole(TOTAL) else max(map(view.decimals, view.by_size))


def number_style(decimals: int) -> str:
    return f"#,##0.{'0' * decimals}" if decimals else "#,##0"


def amounts(view: View, rows: pd.DataFrame, heading: str, values: pd.Series, adds_up_by: str = "") -> Column:
    """With `adds_up_by`, the parts of a network that share that column's value add up to their total."""
    names = rows["series"] if view.many else pd.Series("", rows.index)
    places = names.map({name: decimals_of(view, name or None) for name in names.unique()})
    rounded = (values * 10.0**places).round() / 10.0**places
    if adds_up_by and view.has_total:
        wide = rows.assign(value=values).pivot(index=adds_up_by, columns="series", values="value")
        parts = wide.drop(columns=TOTAL).fillna(0)
        # Not where a part is missing, as from a holiday that only some of them have.
        parts = parts[np.isclose(parts.sum(axis="columns"), wide[TOTAL])]
        parts[:] = rounded_to_sum(parts.to_numpy(), places.iloc[0])
        settled = parts.assign(**{TOTAL: parts.sum(axis="columns").round(places.iloc[0])}).stack()
        at = pd.MultiIndex.from_frame(rows[[adds_up_by, "series"]])
        rounded = settled.reindex(at).set_axis(rows.index).fillna(rounded).where(values.notna())
    return Column(heading, rounded, [number_style(each) for each in places])


def dates_column(view: View, heading: str, dates: Iterable[pd.Timestamp]) -> Column:
    shorter = {Frequency.MONTHLY: "yyyy-mm", Frequency.QUARTERLY: "yyyy-mm", Frequency.YEARLY: "yyyy"}
    usual = "yyyy-mm-dd hh:mm" if view.frequency.within_day else "yyyy-mm-dd"
    return Column(heading, dates, shorter.get(view.frequency, usual))


def _when(view: View, rows: pd.DataFrame, occasions: list[str]) -> list[Column]:
    days = [weekday_name(date, short=True) if view.by_day else "" for date in rows["date"]]
    return [
        dates_column(view, _("date"), rows["date"]),
        Column(pgettext("of the week", "day"), days),
        Column(_("calendar"), occasions),
    ]


def names_column(view: View, rows: pd.DataFrame) -> list[Column]:
    return [Column(_("series"), map(view.label, rows["series"]))] if view.many else []


def across(view: View, name: str) -> list[Column]:
    """Dates down, and series across."""
    rows = view.table("forecasts")
    rows = rows.assign(value=amounts(view, rows, "", rows[name], "date").values)
    rows = rows if view.many else rows.assign(series="")
    wide = rows.pivot(index="date", columns="series", values="value")
    occasions = view.occasions_of_all(wide.index)
    if name == "scenario":
        days = wide.index.normalize()
        for row in view.table("scenario").itertuples():
            for place in np.flatnonzero((days >= row.date) & (days <= row.end)):
                occasions[place] = listed(filter(None, [occasions[place], row.name]))
    columns = _when(view, wide.index.to_frame(), occasions)
    for series in view.by_size or [""]:
        style = number_style(decimals_of(view, series or None))
        columns.append(Column(view.label(series) or view.data.target, wide[series], style))
    return columns


def _ends(view: View, rows: pd.DataFrame, *levels: int) -> list[Column]:
    headings = {}
    for level in levels:
        headings[f"lower_{level}"] = _("{level}% range, from", level=level)
        headings[f"upper_{level}"] = _("{level}% range, to", level=level)
    return [amounts(view, rows, heading, rows[key]) for key, heading in headings.items() if key in rows]


def periods(view: View) -> list[Column]:
    """A row for each series and date, with the leading series first."""
    rows = view.in_order(view.table("forecasts")).head(_MOST_ROWS).reset_index(drop=True)
    groups = rows.groupby("series", sort=False)["date"] if view.many else [(None, rows["date"])]
    before = np.concatenate([view.last_year(series)[dates] for series, dates in groups])
    columns = [*names_column(view, rows), *_when(view, rows, view.occasions(rows))]
    columns += [amounts(view, rows, _("forecast"), rows["forecast"], "date"), *_ends(view, rows, 80, 95)]
    columns.append(amounts(view, rows, _("last year"), pd.Series(before)))
    for key, heading in {"mean": _("expected value"), "scenario": _("scenario")}.items():
        columns += [amounts(view, rows, heading, rows[key], "date")] if key in rows else []
    if "chance_above" in rows:
        columns.append(Column(_("chance above the limit"), rows["chance_above"], _CHANCE))
    return columns


def totals(view: View, rows: pd.DataFrame) -> list[Column]:
    columns = [amounts(view, rows, _("total"), expected(rows), "start"), *_ends(view, rows, 80)]
    if "last_year" in rows:
        columns += [
            amounts(view, rows, _("last year"), rows["last_year"]),
            Column(pgettext("on last year", "change"), rows["change"], _CHANGE),
        ]
    if "scenario_mean" in rows:
        columns.append(amounts(view, rows, _("scenario"), rows["scenario_mean"], "start"))
    return columns


def holidays(view: View, rows: pd.DataFrame) -> list[Column]:
    noun = plural_noun(view.frequency)
    return [
        *names_column(view, rows),
        Column(_("holiday"), outlook.break_names(rows)),
        dates_column(view, _("from"), rows["start"]),
        Column(noun, rows["periods"], "0"),
        *totals(view, rows),
        Column(_("{periods} last year", periods=noun), rows.get("last_year_periods", ()), "0"),
    ]


def why(view: View, pieces: pd.DataFrame) -> list[Column]:
    decimals = decimals_of(view, view.lead)
    rounded, style = rounded_to_sum(pieces.to_numpy(), decimals), number_style(decimals)
    columns = [Column(effect_label(name), rounded[:, place], style) for place, name in enumerate(pieces)]
    return [
        dates_column(view, _("date"), pieces.index),
        *columns,
        Column(_("forecast"), rounded.sum(axis=1).round(decimals), style),
    ]


def by_series(view: View) -> list[Column]:
    rows = view.in_order(view.totals())
    peaks = view.peaks.loc[rows["series"]].reset_index() if view.many else view.peaks
    columns = [
        *names_column(view, rows),
        *totals(view, rows),
        dates_column(view, _("peak"), peaks["date"].where(peaks["forecast"] != 0)),
    ]
    columns.append(amounts(view, peaks, _("at the peak"), peaks["forecast"]))
    if "above" in rows:
        columns.append(amounts(view, rows, _("limit"), rows["above"]))
        columns.append(Column(_("chance that it is passed"), rows["chance_above"], _CHANCE))
    return columns
