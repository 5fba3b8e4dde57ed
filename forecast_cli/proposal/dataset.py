"""The `dataset:` section that fits a user's files."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import code_of
from forecast_cli.core.options import as_list
from forecast_cli.core.text import _, listed
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.gaps import Uncovered
from forecast_cli.data.load import load
from forecast_cli.data.read.cells import folded
from forecast_cli.data.read.continuing import continuing
from forecast_cli.data.read.formats import matching_files
from forecast_cli.data.read.sheets import read_table
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.parts import code_columns
from forecast_cli.data.series.select import selected
from forecast_cli.data.series.targets import candidates, series_columns
from forecast_cli.data.series.variables import Cells, variables_in
from forecast_cli.data.spec import DatasetSpec, with_defaults
from forecast_cli.proposal.holidays import choose_holidays
from forecast_cli.proposal.split import proposed_split

_PART_OF_DATE = re.compile(
    r"(年[份度]?|财年|月份?|季度|周次?|星期|日|小时)|((fiscal|financial|calendar|iso)[ _]?)?"
    r"(year|yr|fy|quarter|month|mnth|week|weekday|day|hour|hr)([ _]?(of[ _]?(week|month|year)|no|num|number))?"
)
_COUNTS_PEOPLE = re.compile(
    r"游客|遊客|旅客|客流|客运|乘客|接待|入园|人数|人次|visit|touris|arriv|rider|passenger|guest|attendance|flow"
)
_IS_DERIVED = re.compile(r"同比|环比|累计|增[速长幅]|占比|收入|消费|率|%|yoy|growth|rate|share|revenue|cumul")


@dataclass
class Proposal:
    keys: dict[str, Any]
    data: Data
    split: dict[str, int]
    date_column: str
    other_series: list[str]
    """In the main file, apart from the target."""
    has_terminals: bool
    """Whether every search file has PC and mobile apart, as Baidu's exports do."""
    holidays: str = ""
    """Which calendar was chosen, and why."""
    reasons: list[str] = field(default_factory=list)
    """What was chosen that the user might have chosen otherwise."""


def propose(files: list[Path], given: dict[str, Any]) -> Proposal:
    """`given` holds the keys that the user has settled."""
    main = main_file(files)
    own, joins = continuing(main, files, _spec({"path": main} | given))
    files, given = [path for path in files if path not in own], joins | given
    keys: dict[str, Any] = {"path": main} | given
    spec = with_defaults(_spec(keys))
    found = candidates(selected(read_table(own, spec)), spec)
    table, picks = (
        found.table,
        {n: pick for n, pick in found.by_name().items() if n not in (*spec.known, *spec.where)},
    )
    codes = code_columns(table)
    names = [
        n for n, pick in picks.items() if pick.column not in codes and not _follows_from_date(table, pick)
    ]
    names = [] if spec.aggregate == "count" else names or list(picks)

    reasons = []
    if names and spec.target is None and (spec.series is None or series_columns(table, spec)):
        target = min(names, key=_unlikeliness)
        keys = {"path": main, "target": target} | given
        if len(names) > 1:
            others = listed((name for name in names if name != target), 5)
            reasons.append(
                _(
                    "{target} is only the first candidate for the target; --target picks another: {others}.",
                    target=target,
                    others=others,
                )
                if any(_unlikeliness(target))
                else _(
                    "{target} looks like the target; --target picks another: {others}.",
                    target=target,
                    others=others,
                )
            )
    other_series = [name for name in names if name != keys.get("target")] if spec.series is None else []
    data = _with_cumulative(keys)
    if _is_network(data, spec):
        keys["total"] = True
        data = _load(keys)
    if searches := [path for path in files if path != main]:
        keys["search"] = [{"path": path} for path in _as_patterns(searches, main)]
        data = _on_shared_span(keys, data, reasons)
    elif usable := _readable(table, {name: picks[name] for name in other_series}, reasons):
        data = _with_own_columns(keys, usable, len(usable) == len(picks) - 1, reasons) or data
    if "total" in keys and (data.rejected or len(data.datasets) < 2):
        del keys["total"]
        data = _load(keys)
    has_terminals = all({"pc", "mobile"} <= (_export_terminals(path) or set()) for path in searches)
    split = proposed_split(data.datasets, reasons)
    proposal = Proposal(keys, data, split, table.date_column, other_series, has_terminals and bool(searches))
    headings = [as_list(keys["path"])[0].stem, table.date_column, *other_series]
    holidays = choose_holidays(keys, data.datasets, split["test"], headings, proposal.has_terminals)
    return replace(proposal, data=load(_spec(keys)), holidays=holidays, reasons=reasons)


def _follows_from_date(table: Table, pick: Cells) -> bool:
    """As a column of years or week numbers does."""
    if _PART_OF_DATE.fullmatch(folded(pick.column)):
        return True
    records = pick.records[:: max(len(pick.records) // 50, 1)]
    values = table.numbers(pick.column, records, strict=False)
    if not np.isfinite(values).all():
        return False
    dates = pd.DatetimeIndex(table.dates[records])
    year, month, day = (np.asarray(part, np.int64) for part in (dates.year, dates.month, dates.day))
    parts = [year, month, day, dates.quarter, dates.day_of_year, dates.day_of_week, dates.day_of_week + 1]
    return any(np.array_equal(values, part) for part in (*parts, 100 * year + month))


def _readable(table: Table, picks: dict[str, Cells], reasons: list[str]) -> list[str]:
    """A column that nobody asked for must not stop `init`."""
    faults = {}
    for name, pick in picks.items():
        try:
            table.numbers(pick.column, pick.records)
        except InputError as error:
            faults[name] = error
    if faults:
        cause = next(iter(faults.values()))
        reasons.append(
            _("Left out, since they cannot be read: {names}. {cause}", names=listed(faults), cause=cause)
        )
    return [name for name in picks if name not in faults]


def _load(keys: dict[str, Any]) -> Data:
    """Return what these keys give, before any bookings or forecasts are added."""
    return load(_spec({"holidays": "none"} | keys | {"bookings": None, "forecasts": None}))


def _is_network(data: Data, spec: DatasetSpec) -> bool:
    """Many series that can be added up."""
    are_counts = not any(
        each.is_rate or _IS_DERIVED.search(folded(each.target.name)) for each in data.datasets
    )
    return (
        len(data.datasets) > 1
        and are_counts
        and not data.rejected
        and spec.aggregate in (None, "sum", "count")
    )


def _with_cumulative(keys: dict[str, Any]) -> Data:
    """Return what the keys give, with `cumulative` set among them if most series are running totals."""
    kinds = {"looks_year_to_date": "year", "looks_like_meter": "always"}
    try:
        data = _load(keys)
        codes = [code_of(cause) for cause in data.rejected.values()] + [None] * len(data.datasets)
    except InputError as error:
        if error.code not in kinds:
            raise
        codes = [error.code]
    for code, kind in kinds.items():
        if 2 * codes.count(code) > len(codes):
            keys["cumulative"] = kind
            return _load(keys)
    return data


def main_file(files: list[Path]) -> Path:
    """The first that is not a search export, since a shell may have sorted them."""
    return next((path for path in files if _export_terminals(path) is None), files[0])


def _spec(keys: dict[str, Any]) -> DatasetSpec:
    try:
        return DatasetSpec.model_validate(keys)
    except ValidationError as error:
        problem = error.errors()[0]
        key = problem["loc"][0] if problem["loc"] else problem.get("ctx", {}).get("key", "dataset")
        cause = problem["ctx"]["error"] if problem["type"] == "value_error" else problem["msg"]
        raise InputError(f"{key}: {cause}") from None


def _export_terminals(path: Path) -> set[str] | None:
    """None unless the file is plainly a search-index export."""
    try:
        found = variables_in(read_table(path, FileOptions()), path.stem)
    except InputError:
        return None  # It is read again, with the user's options, and any error is raised then.
    return (
        {terminal for picks in found.by_terminal.values() for terminal in picks} if found.is_export else None
    )


def _unlikeliness(name: str) -> tuple[bool, bool]:
    return bool(_IS_DERIVED.search(folded(name))), not _COUNTS_PEOPLE.search(folded(name))


def _as_patterns(files: list[Path], main: Path) -> list[Path]:
    """A pattern for files that are all of their kind in a folder, so that later exports are read too."""
    kinds: dict[Path, list[Path]] = {}
    for path in files:
        kinds.setdefault(path.with_name(f"*{path.suffix}"), []).append(path)
    paths = []
    for pattern, own in kinds.items():
        # Beside the main file, a pattern would later pick up exported results.
        whole = len(own) > 1 and pattern.parent != main.parent and matching_files(pattern) == sorted(own)
        paths += [pattern] if whole else own
    return paths


def _only(dataset: Dataset, keys: dict[str, Any]) -> dict[str, Any]:
    """Return the keys that narrow a config of many series down to this one."""
    if dataset.series is None:
        return {}
    labels = dataset.labels or {as_list(keys["series"])[0]: dataset.series}
    where = keys.get("where", {}) | ({} if dataset.series == dataset.target.name else labels)
    return {"series": None, "total": False, "target": dataset.target.name, "where": where}


def _on_shared_span(keys: dict[str, Any], alone: Data, reasons: list[str]) -> Data:
    # Of many series, the longest speaks for the rest.
    before = max(alone.datasets, key=len)
    try:
        _load(keys | _only(before, keys))
    except Uncovered as error:
        if not error.bounds:
            raise
        keys |= {"start": error.bounds["start"]} if "start" in error.bounds else {}
        # A date here would hide the later rows from `predict` too.
        keys |= {"ends_with_keywords": True} if "end" in error.bounds else {}
        kept = len(_load(keys | _only(before, keys)).datasets[0])
        bounds = _(" and ").join(f"`{key}: {date}`" for key, date in error.bounds.items())
        reasons.append(
            _(
                "As with {bounds}, the backtest keeps {kept:,} of the target's {length}, since these keywords "
                "cover less: {names}.",
                bounds=bounds,
                kept=kept,
                length=before.frequency.counted(len(before)),
                names=listed(error.columns, 4),
            )
        )
    return _load(keys)


def _with_own_columns(
    keys: dict[str, Any], names: list[str], are_all: bool, reasons: list[str]
) -> Data | None:
    """The main file's other columns become keywords, unless that would shorten the target."""
    keys["search"] = [{"columns": "all" if are_all else names}]
    try:
        return _load(keys)
    except Uncovered as error:
        short = [name for name in names if name in error.columns]
        if not short:
            raise
    del keys["search"]
    reasons.append(_("Left out, since they cover less than the target: {names}.", names=listed(short)))
    rest = [name for name in names if name not in short]
    return _with_own_columns(keys, rest, False, reasons) if rest else None
