"""Which of the main table's columns are its series, and which are search indexes."""

import re
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.text import _, listed
from forecast_cli.data.read.cells import folded
from forecast_cli.data.read.table import Table
from forecast_cli.data.read.words import parts_named
from forecast_cli.data.series.parts import part_columns
from forecast_cli.data.series.targets import series_columns
from forecast_cli.data.series.variables import variables_in
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.data.totals import counted_twice

_PEOPLE = re.compile(
    r"游客|遊客|旅客|客流|客运|運量|乘客|接待|入园|人[数數次]|者数|visit|tourist|arriv|rider|passenger|guest|attendance|flow|"
    r"\b(counts?|entries|trips|boardings)\b|^total$|^[合总總][计計]$"
)
_NO_FLOW = re.compile(
    r"同比|环比|累计|增[速长幅]|占比|收入|消费|价|率|%|[温溫]|降[水雨]|[编代][号码]|星期|yoy|growth|revenue|cumul|price|"
    r"weather:|(?<![a-z])(rate|share|temp\w*|tmax|rain|wind|id|code|no|weekday|day of \w+)(?![a-z])"
)
_INDEX = re.compile(r"(\bsearch|trends|baidu|google|百度|搜索|检索)(?!.*人[数次]$)|@(pc|mobile)$|: \(.+\)$")
_QUERY = re.compile(
    r"(?<=.)(天气|门票|攻略|旅游|酒店|住宿|地图|在哪|美食|小吃|景点|签证|机票)|"
    r"\b(weather|hotel|tickets|map|flight|travel|visa|food|restaurant|tour|things to do|how to)(?=s?\b)"
)
"""What people search for beside a place's name. Queries are typed in lower case."""
_PLACE = re.compile(r"gate|entrance|door|station|terminal|[东西南北大正侧号][门口]|口岸|码头|站")
_MEASURE = re.compile(r"gate|entrance|door|sold|sales|nights|rooms|[东西南北大正侧号][门口]$|[站数量额]$")


def is_no_flow(heading: str) -> bool:
    """Return whether a heading is that of money, a rate, the weather or a code."""
    return bool(_NO_FLOW.search(folded(heading)))


def _is_place(heading: str) -> bool:
    """Return whether a heading names a gate or a place, and not a measure such as rooms or overnight visitors."""
    text = folded(heading)
    return bool(_PLACE.search(text)) or not (_PEOPLE.search(text) or _MEASURE.search(text))


def search_indexes(table: Table) -> list[str]:
    """Return the number columns that hold searches: those whose headings say so, or that stand among queries."""
    unexplained = [
        name
        for name in table.measures
        if not (is_no_flow(name) or _MEASURE.search(folded(name)))
        and (_QUERY.search(name) or not _PEOPLE.search(folded(name)))
    ]
    # A place's name alone may be a query or a gate, and kinds of ticket all have one word, so the neighbours must tell.
    words = [found[0] for found in map(_QUERY.search, unexplained) if found]
    are_queries = len(set(words)) > 1 and 5 * len(words) >= len(unexplained)
    return [
        name
        for name in table.measures
        if (are_queries and name in unexplained) or _INDEX.search(folded(name))
    ]


def has_only_searches(table: Table) -> bool:
    """Return whether a table is an export of search indexes, with nothing that could be the target."""
    first, *others = table.measures or [""]
    is_query = (
        _INDEX.search(folded(first)) or _QUERY.search(first) or any(name.startswith(first) for name in others)
    )
    return bool(is_query and search_indexes(table) == table.measures) or variables_in(table, first).is_export


def series_keys(
    table: Table, spec: DatasetSpec, reasons: list[str], adds_places: bool = False
) -> dict[str, Any]:
    """Return the `target` and `series` that a user would choose where the config has none. Adds to `reasons`.

    With `adds_places`, columns that are all gates or places are the parts of one flow, even with no total beside them.
    """
    keys: dict[str, Any] = {}
    labels = part_columns(table, table.records, table.dates)
    is_open = not (spec.series or spec.aggregate) and spec.target in (None, *table.columns)
    if is_open and len(labels) == 1 and labels[0] not in table.measures:
        keys["series"] = labels[0]
    names = [name for name in table.measures if name not in (*spec.column_names(), *labels)]
    if spec.target or not names or (spec.series and not series_columns(table, spec)):
        return keys
    values = _numbers_by_date(table).replace(np.inf, np.nan)
    indexes = search_indexes(table)
    flows = values[
        [name for name in names if not (name in indexes or is_no_flow(name) or _is_code(values[name]))]
    ]
    is_total = counted_twice(flows.to_numpy(), list(flows), spec.subtotals, asks=False).any(axis=0)
    if is_total.any():
        target = flows.sum()[is_total].idxmax()
        remainder = (flows[target] - flows.loc[:, ~is_total].sum(axis=1)).abs().median()
        if is_open and not labels and remainder < 1e-6:
            reasons.append(
                _(
                    "{target} is the sum of the others, so each is forecast too; --target picks one alone.",
                    target=target,
                )
            )
            return {
                "series": "all" if list(flows) == table.measures and folded(target) != "all" else list(flows)
            }
    elif adds_places and is_open and not labels and flows.shape[1] > 1 and all(map(_is_place, flows)):
        reasons.append(
            _(
                "Added up as the parts of one flow: {names}. `--set dataset.target=` picks one alone.",
                names=listed(flows),
            )
        )
        return {"series": list(flows)}
    else:
        target = min(list(flows) or names, key=lambda name: _doubts(values[name]))
    if others := [name for name in flows if name != target]:
        reasons.append(
            _(
                "The target is taken to be {target}; --target picks another: {others}.",
                target=target,
                others=listed(others, 5),
            )
        )
    return {"target": target} | keys


def _numbers_by_date(table: Table) -> pd.DataFrame:
    """Return the table's number columns in the order of its dates, with infinity for text."""
    columns = {name: table.parsed(name) for name in table.measures}
    return pd.DataFrame(columns, table.dates).sort_index(kind="stable")


def _is_code(values: pd.Series) -> bool:
    """Return whether a column is a constant, a flag, a part of the date or a count of the rows."""
    only_steps = values[values > 0].diff().isin((0, 1)).mean() > 0.9
    return bool(only_steps or values.nunique() <= 2 or parts_named(values.name))


def _doubts(values: pd.Series) -> tuple[bool, ...]:
    """Return what speaks against a column as the target, weightiest first: closed, not of people, paused, no total."""
    days_silent = (values.index[-1] - values.index[values > 0].max()).days
    text = folded(values.name)
    return (
        not days_silent < 366,
        not _PEOPLE.search(text),
        days_silent > 31,
        not re.search("total|[总總]|^全", text),
    )


def own_keywords(table: Table, taken: list[str], reasons: list[str]) -> str | list[str]:
    """Return `columns` for the main table's search indexes that can be read and cover it. Adds to `reasons`."""
    values = _numbers_by_date(table)
    others = values.columns.difference(taken, sort=False)
    values = values.groupby(level=0).max().dropna(how="all", subset=values.columns.difference(others))
    is_faulty = (values.isna().rolling(3).sum() == 3) | np.isinf(values)
    usable = [name for name in search_indexes(table) if name in others and not is_faulty[name].any()]
    if unused := [name for name in others if name not in usable]:
        reasons.append(
            _(
                "Not used: {names}. Name a column under `known` if it is known in advance, or under `search` if "
                "only its past is.",
                names=listed(unused, 5),
            )
        )
    return "all" if usable and not unused else usable
