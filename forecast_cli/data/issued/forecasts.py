"""Reading `dataset.forecasts`: others' forecasts, as they were issued."""

import math
import re

import numpy as np
import pandas as pd

from forecast_cli.data.issued.entries import (
    PLACE,
    Entries,
    dated,
    lacks,
    one_for_each_issue,
    selected,
    series_of,
)
from forecast_cli.data.issued.roles import roles_in
from forecast_cli.data.issued.sheet import Sheet
from forecast_cli.data.issued_spec import ForecastsSpec
from forecast_cli.data.read.cells import folded, map_distinct
from forecast_cli.data.spec import DatasetSpec

_GRADES = (
    r"晴|[云雲阴陰曇雾霧霾]|sun|clear|fair|cloud|overcast|fog|mist|haze",
    r"[小阵陣][雨雪]|drizzle|shower|light (rain|snow)",
    r"(?<![小阵陣])[雨雪]|(?<!light )(rain|snow)(?! shower)|sleet|thunder",
    r"大[雨雪]|heavy",
    r"暴[雨雪]|[台颱][风風]|typhoon|hurricane|blizzard",
)
"""The weather in words, from dry to the worst."""
_RANGE = re.compile(r"(-?\d+(?:\.\d+)?) ?(?:°[cf]?)? ?[~/至-] ?(-?\d+(?:\.\d+)?) ?(?:°[cf]?|[级級度])")


def read_forecasts(spec: ForecastsSpec, main: DatasetSpec, target: str, names: list[str]) -> Entries:
    """A row with no date of issue has NaT for it."""
    sheet = selected(Sheet.read("forecasts", spec), main)
    roles = roles_in(sheet)
    places = dated(sheet, roles, series_of(sheet, main, names))
    if places["date"].isna().any():
        raise lacks(sheet, "date")
    taken = {name for own in roles.values() for name in own} | {*PLACE, *sheet.spec.where}
    # Undated rows are visible at every origin, so they must never bring the target with them.
    targets = {target, *names} if places["as_of"].isna().any() else set()
    columns = {}
    for name in (name for name in spec.columns or sheet.cells if name not in taken | targets):
        if (values := _from_words(sheet, name)) is not None:
            columns[name] = values
        elif spec.columns or sheet.holds(name) == "numbers":
            columns[name] = sheet.numbers(name)
    if not columns:
        raise lacks(sheet, "columns")
    table = one_for_each_issue(sheet, places.assign(**columns))
    return Entries(table, sheet.where, roles | {"columns": list(columns)}, sheet.hashes)


def _from_words(sheet: Sheet, name: str) -> np.ndarray | None:
    """Return the grades of a column of weather, or the middles of one of ranges such as 12~25℃. None for any other."""
    if sheet.holds(name) != "labels":
        return None
    texts = sheet.texts(name)
    values = map_distinct(texts, _value_of, float)
    # One word throughout, such as 连云港, is the name of a place.
    is_read = np.isfinite(values).sum() > 0.9 * (texts != "").sum() and pd.Series(values).nunique() > 1
    return values if is_read else None


def _value_of(text: str) -> float:
    if ends := _RANGE.search(text := folded(text)):
        return (float(ends[1]) + float(ends[2])) / 2
    return max((grade for grade, words in enumerate(_GRADES) if re.search(words, text)), default=math.nan)
