"""The tables of a prediction: the coming periods, their totals, and what lies behind them."""

from collections.abc import Callable

import pandas as pd

from forecast_cli.core.text import N_, _, pgettext
from forecast_cli.report.labels import (
    effect_label,
    from_to,
    plural_noun,
    range_label,
    weekday_name,
)
from forecast_cli.report.tables.formats import chance, percent
from forecast_cli.report.tables.table import Table, filled
from forecast_cli.report.view import View, expected

Columns = dict[str, list[str]]
MEANS = N_(
    "Totals are expected values. A single period's forecast is its middle value, so the periods need not "
    "add up to exactly the total."
)
_BASES = {
    "assumed": N_("your assumption"),
    "learnt": N_("the model, from past dates"),
    "closed": N_("what a closed day counts"),
    "outside": N_("nothing: it is outside the forecast"),
}


def _texts(view: View, rows: pd.DataFrame) -> Callable[[pd.Series], list[str]]:
    """Each row has the decimals of its own series."""
    names = list(rows["series"]) if view.many else [None] * len(rows)
    return lambda values: [view.amounts([value], name)[0] for value, name in zip(values, names, strict=True)]


def _with_ranges(
    view: View, rows: pd.DataFrame, heading: str, values: pd.Series, levels: tuple[int, ...]
) -> Columns:
    texts = _texts(view, rows)
    columns = {heading: texts(values)}
    for level in levels:
        if f"lower_{level}" in rows:
            ends = zip(texts(rows[f"lower_{level}"]), texts(rows[f"upper_{level}"]), strict=True)
            columns[range_label(level)] = [from_to(lower, upper) if lower else "" for lower, upper in ends]
    return columns


def _of_totals(view: View, rows: pd.DataFrame, levels: tuple[int, ...]) -> Columns:
    columns = _with_ranges(view, rows, _("total"), expected(rows), levels)
    rows, texts = (
        rows.reindex(columns=list({*rows, "last_year", "change", "scenario_mean"})),
        _texts(view, rows),
    )
    return columns | {
        _("last year"): texts(rows["last_year"]),
        pgettext("on last year", "change"): [percent(change, "+z.1") for change in rows["change"]],
        _("scenario"): texts(rows["scenario_mean"]),
    }


def when(view: View, rows: pd.DataFrame) -> Columns:
    """Each row's date, and what is special about it."""
    columns = {_("date"): [view.date_text(date) for date in rows["date"]]}
    if view.by_day:
        columns[pgettext("of the week", "day")] = [weekday_name(date, short=True) for date in rows["date"]]
    return columns | {_("calendar"): view.occasions(rows)}


def _largest_first(view: View, rows: pd.DataFrame, most: int, file: str) -> tuple[pd.DataFrame, list[str]]:
    """As many whole series as fit in `most` rows, or else the start of one."""
    rows = view.in_order(rows)
    if len(rows) <= most:
        return rows, []
    sizes = rows.groupby("series", sort=False).size() if view.many else pd.Series([len(rows)])
    if fitting := int((sizes.cumsum() <= most).sum()):
        note = _(
            "The first {shown} of {count:,} series. {file} has them all.",
            shown=fitting,
            count=len(sizes),
            file=file,
        )
        return rows.head(sizes.iloc[:fitting].sum()), [note]
    note = _(
        "The first {shown} of {count:,} rows. {file} has them all.", shown=most, count=len(rows), file=file
    )
    return rows.head(most), [note]


def coming(view: View, most: int, only: str | None = None) -> Table | None:
    if (rows := view.table("forecasts", series=only)).empty:
        return None
    rows, notes = _largest_first(view, rows, most, "forecasts.csv")
    columns = {_("series"): list(map(view.label, rows["series"]))} if view.many and not only else {}
    columns |= when(view, rows) | _with_ranges(view, rows, _("forecast"), rows["forecast"], (80, 95))
    if "scenario" in rows:
        columns[_("scenario")] = _texts(view, rows)(rows["scenario"])
    if "chance_above" in rows:
        columns[_("above the limit")] = list(map(chance, rows["chance_above"]))
    return Table(filled(columns), caption(view, only), notes)


def caption(view: View, only: str | None = None) -> str:
    target = view.name_of(only) if only or view.is_named else view.subject(len(view.by_size) - view.has_total)
    return _("Forecast of {target} by {model}", target=target, model=view.main)


def by_series(view: View, most: int, with_peaks: bool = True) -> Table | None:
    if not view.many or not view.models:
        return None
    rows, notes = _largest_first(view, view.totals(), most, "totals.csv")
    peaks = view.peaks.loc[rows["series"]].reset_index()
    columns = {_("series"): list(map(view.label, rows["series"]))} | _of_totals(view, rows, (80,))
    if with_peaks and view.manifest.horizon > 1:
        columns[_("peak")] = [view.date_text(row.date) if row.forecast else "" for row in peaks.itertuples()]
        columns[_("at the peak")] = _texts(view, peaks)(peaks["forecast"])
    if "above" in rows:
        columns[_("limit")] = _texts(view, rows)(rows["above"])
        columns[_("ever above it")] = list(map(chance, rows["chance_above"]))
    span = view.span(view.table("forecasts")["date"])
    return Table(filled(columns), _("Totals by series, {span}", span=span), [*notes, _(MEANS)])


def breaks(view: View, most: int, only: str | None = None) -> Table | None:
    if (rows := view.table("breaks", series=only)).empty:
        return None
    rows, notes = _largest_first(view, rows, most, "breaks.csv")
    columns = {_("series"): list(map(view.label, rows["series"]))} if view.many and not only else {}
    columns[_("holiday")] = break_names(rows)
    columns[_("from")] = [view.date_text(date) for date in rows["start"]]
    columns[plural_noun(view.frequency)] = [str(count) for count in rows["periods"]]
    columns |= _of_totals(view, rows, (80, 95))
    if differs := _other_lengths(rows):
        columns[_("last year")] = [
            _("{value} ({length})", value=text, length=view.frequency.counted(differs[place]))
            if place in differs
            else text
            for place, text in enumerate(columns[_("last year")])
        ]
    return Table(filled(columns), _("Holiday totals"), [*notes, *break_notes(rows)])


def break_names(rows: pd.DataFrame) -> list[str]:
    return [
        name if whole else _("{holiday} (part)", holiday=name)
        for name, whole in rows[["holiday", "whole"]].to_numpy()
    ]


def _other_lengths(rows: pd.DataFrame) -> dict[int, int]:
    """By position: the length of last year's break, where it was another."""
    pairs = rows.reindex(columns=["periods", "last_year_periods"]).to_numpy(float)
    return {place: int(then) for place, (now, then) in enumerate(pairs) if then > 0 and then != now}


def break_notes(rows: pd.DataFrame) -> list[str]:
    notes = []
    if not rows["whole"].all():
        notes.append(
            _("(part): the break reaches outside the forecast, and only the part inside is counted.")
        )
    if _other_lengths(rows):
        notes.append(_("Where last year's break had another length, the change is per day."))
    return notes


def why(view: View, most: int) -> Table | None:
    """Of more than `most` periods, the busiest."""
    if (pieces := view.pieces(view.lead)).empty:
        return None
    forecast = pieces.sum(axis="columns")
    shown = forecast.nlargest(most).index.sort_values()
    columns = {_("date"): [view.date_text(date) for date in shown]}
    for effect, values in pieces.loc[shown].items():
        texts = view.amounts(values, view.lead, signed=effect != "level")
        columns[effect_label(effect)] = [text if text.strip("+-0.") else "" for text in texts]
    columns[_("forecast")] = view.amounts(forecast[shown], view.lead)
    target = view.name_of(view.lead)
    if len(shown) < len(pieces):
        title = _("What makes up the highest forecasts of {target}", target=target)
    else:
        title = _("What makes up the forecast of {target}", target=target)
    return Table(filled(columns), title)


def scenario(view: View, most: int) -> Table | None:
    if (rows := view.table("scenario").head(most)).empty:
        return None
    spans = zip(rows["date"].dt.strftime("%Y-%m-%d"), rows["end"].dt.strftime("%Y-%m-%d"), strict=True)
    columns = {
        _("date"): [first if first == last else from_to(first, last) for first, last in spans],
        _("name"): list(rows["name"]),
        _("series"): [view.label(name) if name else "" for name in rows["series"].fillna("")],
        _("change"): [percent(change, "+z.1") for change in rows["change"]],
        _("rests on"): [_(_BASES[basis]) for basis in rows["basis"]],
    }
    return Table(filled(columns), _("The scenario"))
