"""The rows of a demand graph, from a table of text cells."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import N_, _

ParseDates = Callable[[pd.Series, str], pd.DatetimeIndex]
"""Turns cells into dates. Its second argument says where they are, for errors."""

HEADERS = {
    N_("seed"): (
        "seed",
        "种子词",
        "seed word",
        "seed keyword",
        "keyword",
        "种子关键词",
        "基准关键词",
        "关键词",
    ),
    N_("related word"): (
        "related",
        "相关词",
        "related word",
        "related keyword",
        "word",
        "相关关键词",
        "拓展词",
    ),
    N_("week"): ("week", "周", "date", "period", "日期", "时间", "周期", "时间段"),
    N_("heat"): ("heat", "热度", "pv", "index", "搜索热度", "搜索指数", "指数"),
}
_HEAT = re.compile(r"(\d+(?:\.\d+)?|\d{1,3}(?:[, ]\d{3})+(?:\.\d+)?) ?(万?)")
_REST_OF_RANGE = r"\s*(?:[~～|至到–—]|\s-\s|(?<=\d{8})-).*"


class Relation(NamedTuple):
    seed: str
    word: str
    week: pd.Timestamp
    """Its first day."""
    heat: float


def read_relations(records: pd.DataFrame, parse_dates: ParseDates, file: str) -> tuple[Relation, ...]:
    """Return a relation for each row. `records` has the header as columns, and row numbers as its index."""
    cells = pd.DataFrame({role: _column(records, role, file) for role in HEADERS})
    cells = cells[(cells != "").any(axis=1)]
    if cells.empty:
        raise InputError(_("{file} has no rows under its header", file=file))
    for role in HEADERS:
        if len(blank := cells.index[cells[role] == ""]):
            raise InputError(
                _(
                    "{file}, row {row}: the {column} is empty. Fill it in, or delete the row.",
                    file=file,
                    row=blank[0],
                    column=_(role),
                )
            )
    first_days = cells["week"].map(lambda text: re.sub(_REST_OF_RANGE, "", text))
    weeks = parse_dates(first_days, file)
    heats = [_heat(text, file, row) for row, text in cells["heat"].items()]
    return tuple(map(Relation, cells["seed"], cells["related word"], weeks, heats))


def _column(records: pd.DataFrame, role: str, file: str) -> pd.Series:
    """Return the text of the column that has one of this role's headers, or raise an error if none has."""
    headers = [str(header).replace("_", " ").strip().casefold() for header in records.columns]
    for name in HEADERS[role]:
        if name in headers:
            return records.iloc[:, headers.index(name)].fillna("").astype(str).str.strip()
    english, chinese = HEADERS[role][:2]
    found = _(", ").join(map(str, records.columns))
    raise InputError(
        _(
            "{file} has no column for the {column}: head it {english} or {chinese}. Found: {found}",
            file=file,
            column=_(role),
            english=english,
            chinese=chinese,
            found=found,
        )
    )


def _heat(text: str, file: str, row: object) -> float:
    """Return the number in a cell such as `1,234` or `1.2万`, or raise an error that names its row."""
    found = _HEAT.fullmatch(unicodedata.normalize("NFKC", text))
    if not found:
        raise InputError(
            _(
                "{file}, row {row}: the heat {text!r} is not a number such as 1234 or 1.2万",
                file=file,
                row=row,
                text=text,
            )
        )
    return float(re.sub("[, ]", "", found[1])) * (10_000 if found[2] else 1)
