"""A run's rows as a table. Each column's format follows from its name, so that it looks the same everywhere."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import Any

import pandas as pd

from forecast_cli.core.text import N_, _, listed, pgettext
from forecast_cli.report.counts import count, percent, signed_percent
from forecast_cli.report.labels import model_label, weekday_name
from forecast_cli.report.run import Run
from forecast_cli.report.tables.formats import between, chance, fixed, p_cell, yes_or_no
from forecast_cli.report.tables.table import Columns, Table, filled
from forecast_cli.runs.since import CAUSES

Headings = dict[str, str | Iterable[str]]
"""Under each heading: the name of a column of the rows, or else its cells."""
Layout = Sequence[str | Mapping[str, str | Iterable[str]]]
"""A table's columns in order. One that many tables have goes by its name alone."""
# fmt: off
_HEADINGS = {
    "series": N_("series"), "model": N_("model"), "period": N_("period"), "date": N_("date"), "start": N_("from"),
    "origin": N_("data through"), "actual": N_("actual"), "forecast": N_("forecast"), "last_year": N_("last year"),
    "range_80": N_("80% range"), "range_95": N_("95% range"), "change": N_("change"), "difference": N_("difference"),
    "before": N_("before"), "expected": N_("expected"), "effect": N_("estimated effect"), "scenario": N_("scenario"),
    "scenario_range_80": N_("its 80% range"), "scenario_chance_above": N_("its risk"),
    "scenario_chance_goal": N_("its chance"), "mae": "MAE", "mae_over_mean": N_("MAE over the mean"),
    "bias": N_("bias"), "coverage_80": N_("in the 80% range"), "coverage_95": N_("in the 95% range"),
    "p_value": "p", "p_holm": N_("Holm's p"),
}
# fmt: on
OF_SCENARIO = ["scenario", "scenario_range_80", "scenario_chance_above", "scenario_chance_goal"]
COVERAGE = ["coverage_80", "coverage_95"]
_FORMATS: dict[str, Callable[[Any], str]] = {
    "(scenario_)?chance_.*": chance,
    "change": signed_percent,
    "excess": partial(percent, style="+z.0"),
    "share|weight|coverage|mae_over_mean": percent,
    "coverage_.*": partial(percent, style=".0"),
    "n|rank|(last_year_)?days": count,
    "model": model_label,
    "period|name|cause|keyword|lead|input": str,
    "is_clear|kept": yes_or_no,
    "p_.*|adf_p": p_cell,
    "statistic|t_value|skewness|kurtosis|adf|kpss": fixed,
    "r|r_differenced": partial(fixed, decimals=3),
    "unusual": lambda is_unusual: _("unexpected") * is_unusual,
}
"""By a pattern of the column's name. Other columns hold dates, or amounts of their row's series."""
_CALENDAR = ["date", "series", "holiday", "workday_for", "closed", "event"]
_SIGNED = ("bias", "error", "effect", "difference", *CAUSES)


def cells_of(run: Run, rows: pd.DataFrame, column: str) -> Iterable[str]:
    """Return the cells of a column, or none if the rows lack it. `range_80` joins `lower_80` and `upper_80`."""
    if "range" in column:
        return map(
            between, *(cells_of(run, rows, column.replace("range", end)) for end in ("lower", "upper"))
        )
    values = rows.get(column, ())
    own = {"series": run.label, "day": run.day_text, "date|start|origin|peak": run.date_text}
    for pattern, write in (_FORMATS | own).items():
        if re.fullmatch(pattern, column):
            return map(write, values)
    amount = run.error_text if column.endswith(("mae", "bias")) else run.cell
    return map(amount, values, rows.get("series", ()), repeat(column in _SIGNED))


def frame_of(run: Run, rows: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Return these columns of the rows, less any empty one. A date brings its weekday and occasions."""
    columns: Columns = {}
    for part in layout:
        for heading, column in ({_(_HEADINGS[part]): part} if isinstance(part, str) else part).items():
            if isinstance(column, str):
                columns |= when(run, rows) if column in ("date", "day") else {}
                column = cells_of(run, rows, column)
            columns[heading] = column
    return filled(columns)


def listing(run: Run, rows: pd.DataFrame, layout: Layout, caption: str, **options: Any) -> Table:
    """Return a table of the first of these rows, with the unit in its caption. The `options` are further fields."""
    return Table(frame_of(run, run.first_rows(rows), layout), run.in_unit(caption), rows=len(rows), **options)


def changes(run: Run, now: pd.Series, then: pd.Series) -> Iterable[str]:
    """Return each change as a percentage or, for a share such as occupancy, in percentage points."""
    if run.points_per_unit:
        points = [count(each, 1, signed=True) for each in (now - then) * run.points_per_unit]
        return [each and _("{points} points", points=each) for each in points]
    return map(signed_percent, (now / then - 1).where(then > 0))


def when(run: Run, rows: pd.DataFrame) -> dict[str, list[str]]:
    """Return the columns of each row's date, its weekday, and what is special about it."""
    columns = {_("date"): list(map(run.date_text, rows["date"]))}
    if run.frequency.by_day:
        columns[pgettext("of the week", "day")] = [weekday_name(date, short=True) for date in rows["date"]]
    return columns | {_("calendar"): occasions(run, rows["date"], rows["series"])}


def occasions(run: Run, dates: pd.Series, series: Iterable[str]) -> list[str]:
    """Return what the calendar says of each date: in its own series or, for a sum or no series, in any."""
    data = run.table("data")
    data = data[data["date"].isin(dates) & ~data["series"].isin(run.sums)]
    found: dict[pd.Timestamp, dict[str, list[str]]] = defaultdict(dict)
    for date, name, holiday, workday, closed, event in data.reindex(columns=_CALENDAR).to_numpy(
        object, na_value=""
    ):
        for text in filter(None, [holiday, workday and _("make-up workday"), _closure(closed), event]):
            found[date].setdefault(text, []).append(name)
    every = data["date"].value_counts()

    def texts(date: pd.Timestamp, own: str) -> Iterator[str]:
        """Yield each occasion of a date in this series. For a sum or no series, one that only some have names them."""
        for text, where in found[date].items():
            if own in where or len(where) == every[date]:
                yield text
            elif own in ("", *run.sums):
                yield _("{name} ({series})", name=text, series=listed(where, 2))

    return list(map(listed, map(texts, dates, series)))


def _closure(name: str) -> str:
    """Return the words for a closure, or nothing if there is none. One with no name is called by its kind."""
    return _("closed") if name == "closed" else name and _("closed: {name}", name=name)
