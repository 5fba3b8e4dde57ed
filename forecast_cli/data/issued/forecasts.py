"""Reading `dataset.forecasts`: others' forecasts, as they were issued."""

import math
import re
from itertools import filterfalse

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.data.issued.entries import (
    PLACE,
    Entries,
    at_lead,
    one_for_each_place,
    places_of_rows,
    values_under,
    without_repeats,
)
from forecast_cli.data.issued.roles import leads_in, roles_in
from forecast_cli.data.issued.rows import no_column_for, read_rows, require_dates, series_of
from forecast_cli.data.issued_spec import ForecastsSpec
from forecast_cli.data.read.cells import folded, map_distinct
from forecast_cli.data.read.table import Column
from forecast_cli.data.series.reading import Reading
from forecast_cli.data.spacing import DAY

_GRADES = (
    r"晴|[云雲阴陰曇雾霧霾]|sun|clear|fair|cloud|overcast|fog|mist|haze",
    r"[小阵陣][雨雪]|drizzle|shower|light (rain|snow)",
    r"(?<![小阵陣])[雨雪]|(?<!light )(rain|snow)(?! shower)|sleet|thunder",
    r"大[雨雪]|heavy",
    r"暴[雨雪]|[台颱][风風]|typhoon|hurricane|blizzard",
)
"""The weather in words, from dry to the worst."""
_RANGE = re.compile(r"(-?\d+(?:\.\d+)?) ?(?:°[cf]?)? ?[~/至-] ?(-?\d+(?:\.\d+)?) ?(?:°[cf]?|[级級度])")


def read_forecasts(spec: ForecastsSpec, reading: Reading, target: str, names: list[str]) -> Entries:
    """Return the forecasts for the series that have these `names`. One with no date of issue has NaT for it."""
    table = read_rows(spec, reading)
    roles, findings = roles_in(table), reading.findings
    places = places_of_rows(table, roles, series_of(table, reading.spec, names))
    leads = leads_in(table) if len(roles) == 1 else {}
    taken = {name for own in roles.values() for name in own} | {*PLACE, *spec.where}
    # Undated rows are visible at every origin, so they must never bring the target with them.
    taken |= {target, *names} if places["as_of"].isna().any() else set()
    by_lead: dict[int, dict[str, np.ndarray]] = {}
    used = []
    for name in filterfalse(taken.__contains__, spec.columns or table.columns):
        column, (variable, days) = table.column(name, "forecasts"), leads.get(name, (name, 0))
        values = _graded(column)
        if values is None and (spec.columns or name in table.measures):
            values = values_under(table, name, findings)
        if values is not None:
            by_lead.setdefault(days, {})[variable or "value"] = values
            used.append(name)
    if not used:
        raise no_column_for(table, "columns")
    frames = {days: places.assign(**columns) for days, columns in by_lead.items()}
    if leads and "date" in roles and not spec.date and _are_dated_by_issue(frames, table.where):
        roles = {"as_of": roles["date"]}
        frames = {days: frame.assign(as_of=frame["date"]) for days, frame in frames.items()}
    entries = pd.concat(at_lead(frame, days, roles) if leads else frame for days, frame in frames.items())
    require_dates(table, entries[["date"]])
    entries = one_for_each_place(table, without_repeats(table, entries, findings))
    return Entries(entries, table.where, roles | {"columns": used})


def _are_dated_by_issue(by_lead: dict[int, pd.DataFrame], where: str) -> bool:
    """Return whether a row's date is its day of issue, and not the day that all its leads are for.

    Two forecasts of one day agree better than those of two days do. If neither pairing does, an error asks.
    """
    leads = sorted(filter(None, by_lead))[:2]
    near, far = (
        by_lead[leads[at]].drop(columns="as_of").groupby(["series", "date"]).mean() for at in (0, -1)
    )
    shifted = far.rename(index=lambda date: date + (leads[-1] - leads[0]) * DAY, level="date")
    ratio = ((near - shifted).abs().mean() / (near - far).abs().mean()).median()
    if not (ratio < 0.9 or ratio > 1.1):
        raise refusal(
            "lead_in_doubt",
            "forecasts: {where} has a column for each lead. Name its column of dates with `as_of` if they are the "
            "days of issue, or with `date` if they are the days that are forecast.",
            where=where,
        )
    return bool(ratio < 1)


def _graded(column: Column) -> np.ndarray | None:
    """Return the grades of a column of weather in words, or the middles of ranges such as 12~25℃; else None."""
    if column.holds != "labels":
        return None
    values = map_distinct(column.texts, _grade_or_middle, float)
    # One word throughout, such as 连云港, is the name of a place.
    is_read = np.isfinite(values).sum() > 0.9 * (column.texts != "").sum() and pd.Series(values).nunique() > 1
    return values if is_read else None


def _grade_or_middle(text: str) -> float:
    """Return the middle of a range, or the grade of the worst weather that the text names, or NaN."""
    if ends := _RANGE.search(text := folded(text)):
        return (float(ends[1]) + float(ends[2])) / 2
    return max((grade for grade, words in enumerate(_GRADES) if re.search(words, text)), default=math.nan)
