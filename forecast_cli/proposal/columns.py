"""Which of the main table's columns are its series, and which are search indexes."""

import re
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.text import N_, _, listed
from forecast_cli.data.read import trends
from forecast_cli.data.read.cells import folded, letter
from forecast_cli.data.read.table import Table
from forecast_cli.data.read.words import parts_named
from forecast_cli.data.series.parts import code_columns, part_columns
from forecast_cli.data.series.targets import candidates, series_columns
from forecast_cli.data.series.variables import variables_in
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.data.totals import counted_twice, is_named_total

_PEOPLE = re.compile(
    r"游客|遊客|旅客|客流|客运|運量|乘客|接待|入园|人[数數次]|者数|visit|tourist|arriv|rider|passenger|guest|attendance|flow"
)
_NO_FLOW = re.compile(
    r"同比|环比|累计|增[速长幅]|占比|收入|消费|价|率|%|[温溫]|降[水雨]|[编代][号码]|星期|yoy|growth|revenue|cumul|price|"
    r"weather:|(?<![a-z])(rate|share|temp\w*|tmax|rain|wind|id|code|no|weekday|day of \w+)(?![a-z])"
)
_INDEX = re.compile(r"search|trends|baidu|google|百度|搜索|检索|@(pc|mobile)$|: \(.+\)$")
_QUERY = re.compile(
    r".(天气|门票|攻略|旅游|酒店|住宿|地图|在哪里?|美食|小吃|景点|签证|机票)|"
    r"(?=.+ ).*\b(weather|hotels?|tickets|map|flights?|travel|visa|food|restaurants?|tours?|things to do|how to)\b"
)
_MEASURE = re.compile(r"gate|entrance|door|sold|sales|nights|rooms|[东西南北大正侧号][门口]$|[站数量额]$")


def search_indexes(table: Table) -> list[str]:
    """Return the number columns that hold searches: those whose headings say so, or that stand among queries."""
    others = [name for name in table.measures if not _is_measure(name)]
    queries = [name for name in others if _QUERY.search(folded(name))]
    # A place's name alone may be a query or a gate, so its neighbours must tell.
    among_queries = others if len(queries) >= max(2, len(others) / 5) else []
    named = [name for name in table.measures if _INDEX.search(folded(name)) and not _PEOPLE.search(name[-2:])]
    return [name for name in table.measures if name in {*named, *among_queries}]


def _is_measure(heading: str) -> bool:
    """Return whether a heading is that of people, money, the weather or a code, and of no query."""
    text = folded(heading)
    return bool(
        _MEASURE.search(text) or _NO_FLOW.search(text) or (_PEOPLE.search(text) and not _QUERY.search(text))
    )


def has_only_searches(table: Table) -> bool:
    """Return whether a table is an export of search indexes, with nothing that could be the target."""
    is_export = variables_in(table, table.where).is_export or trends.is_export(table)
    first = [
        name for name in table.measures[:1] if _INDEX.search(folded(name)) or _QUERY.search(folded(name))
    ]
    return is_export or (bool(first) and search_indexes(table) == table.measures)


def series_keys(table: Table, spec: DatasetSpec, reasons: list[str]) -> dict[str, Any]:
    """Return the `target` and `series` that a user would choose where the config has none. Adds to `reasons`."""
    keys: dict[str, Any] = {}
    labels = [name for name in part_columns(table, table.records, table.dates) if name not in spec.where]
    is_long = (
        len(labels) == 1 and labels[0] in table.holding("labels") and spec.target in (None, *table.columns)
    )
    if is_long and not (spec.series or spec.aggregate):
        keys["series"] = labels[0]
    if spec.target or (spec.series and not series_columns(table, spec)):
        return keys
    offered, unwanted = candidates(table, spec).by_name(), {*spec.known, *spec.where, *code_columns(table)}
    columns = {
        name: pd.Series(table.numbers(column, records, strict=False), records)
        for name, (column, records) in offered.items()
        if column not in unwanted
    }
    values = pd.DataFrame(columns, table.records).set_index(table.dates).sort_index(kind="stable")
    if values.columns.empty:
        return keys
    indexes = search_indexes(table)
    doubts = {name: _doubts(name, values[name], name in indexes) for name in values}
    flows = values[[name for name, own in doubts.items() if not any(own[:3])]].replace(np.inf, np.nan)
    is_total = counted_twice(flows.to_numpy(), list(flows), spec.subtotals, asks=False).mean(axis=0) > 0.5
    totals = flows.loc[:, is_total].sum()
    target = totals.idxmax() if len(totals) else min(doubts, key=doubts.__getitem__)
    is_whole = len(totals) and np.isclose(flows.loc[:, ~is_total].sum().sum(), totals.max(), rtol=0.01)
    if is_whole and not (labels or spec.series or spec.aggregate):
        reasons.append(
            _(
                "{target} is the sum of the others, so each is forecast too; --target picks one alone.",
                target=target,
            )
        )
        return {"series": "all" if list(flows) == table.measures else list(flows)}
    if others := [name for name in flows if name != target]:
        template = (
            N_("{target} is only the first candidate for the target; --target picks another: {others}.")
            if any(doubts[target]) and not len(totals)
            else N_("{target} looks like the target; --target picks another: {others}.")
        )
        reasons.append(_(template, target=target, others=listed(others, 5)))
    return {"target": target} | keys


def _doubts(name: str, values: pd.Series, is_index: bool) -> tuple[bool, ...]:
    """Return what speaks against a column as the target, the weightiest first. With any of three it is no flow."""
    dates, text = pd.DatetimeIndex(values.index), folded(name)
    parts = (dates.year, dates.month, dates.day, dates.day_of_week, dates.day_of_week + 1)
    is_code = (
        values.nunique() <= 2 or parts_named(name) or any(np.array_equal(values, part) for part in parts)
    )
    silence = dates[-1] - dates[values > 0].max()
    is_closed, is_quiet = not silence < pd.Timedelta(days=366), not silence < (dates[-1] - dates[0]) / 10
    is_of_people = bool(_PEOPLE.search(text)) or is_named_total(name)
    return bool(is_code), bool(_NO_FLOW.search(text)), is_index, is_closed, not is_of_people, is_quiet


def own_keywords(table: Table, taken: list[str], reasons: list[str]) -> str | list[str]:
    """Return `columns` for the main table's search indexes that can be read and cover it. Adds to `reasons`."""
    indexes = [name for name in search_indexes(table) if name not in taken]
    is_valued = (
        np.isfinite(table.numbers(taken[0], table.records, strict=False))
        if taken[0] in table.measures
        else True
    )
    usable = []
    for name in indexes:
        values = table.numbers(name, table.records, strict=False)
        lacks = pd.Series(np.isnan(values) & is_valued).groupby(table.dates).all()
        usable += [name] * (not np.isinf(values).any() and not (lacks.rolling(3).sum() == 3).any())
    if unused := [name for name in table.measures if name not in (*usable, *taken)]:
        reasons.append(
            _(
                "Not used: {names}. Name a column under `known` if it is known in advance, or under `search` if "
                "only its past is.",
                names=listed(unused, 5),
            )
        )
    positions = [table.columns[name].position for name in usable]
    if len(usable) > 12 and table.is_plain and np.ptp(positions) < len(usable):
        return f"{letter(positions[0])}:{letter(positions[-1])}"
    return usable
