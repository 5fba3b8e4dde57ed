"""The `dataset:` section that fits a user's files."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from forecast_cli.core.errors import InputError
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.dataset import Data
from forecast_cli.data.gaps import Uncovered
from forecast_cli.data.load import Raw, align, read_raw
from forecast_cli.data.read.cells import folded
from forecast_cli.data.read.continuing import continuing
from forecast_cli.data.read.formats import matching_files
from forecast_cli.data.read.rows import selected
from forecast_cli.data.read.searches import keywords_in
from forecast_cli.data.read.sheets import read_table
from forecast_cli.data.read.targets import series_in
from forecast_cli.data.spec import DatasetSpec, FileOptions

_COUNTS_PEOPLE = re.compile(
    r"游客|遊客|旅客|客流|客运|乘客|接待|入园|人数|人次|visit|touris|arriv|rider|passenger|guest|attendance|flow"
)
_IS_DERIVED = re.compile(r"同比|环比|累计|增[速长幅]|占比|收入|消费|率|%|yoy|growth|rate|share|revenue|cumul")


@dataclass
class Proposal:
    keys: dict[str, Any]
    data: Data
    date_column: str
    other_series: list[str]
    """In the main file, apart from the target."""
    has_terminals: bool
    """Whether every search file has PC and mobile apart, as Baidu's exports do."""
    reasons: list[str] = field(default_factory=list)
    """What was chosen that the user might have chosen otherwise."""


def propose(files: list[Path], given: dict[str, Any]) -> Proposal:
    """`given` holds the keys that the user has settled."""
    main = main_file(files)
    own, joins = continuing(main, files, _spec({"path": main} | given))
    files, given = [path for path in files if path not in own], joins | given
    keys: dict[str, Any] = {"path": main} | given
    spec = _spec(keys)
    table = selected(read_table(own, spec))
    names = [name for name in series_in(table, spec).by_name() if name not in spec.known]

    reasons = []
    if names and spec.target is None and (spec.series is None or spec.series in list(table.columns)):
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
    raw = read_raw(_spec(keys))
    if searches := [path for path in files if path != main]:
        keys["search"] = [{"path": path} for path in _as_patterns(searches, main)]
        data = _on_shared_span(keys, reasons)
    elif other_series:
        data = _with_own_columns(keys, other_series, reasons)
        # Only the user can tell a plan from searches that are merely published sooner.
        later = data.datasets[0].search.iloc[len(data.datasets[0]) :].dropna(axis=1, how="all")
        if len(later.columns):
            reasons.append(
                _(
                    "Past the target's end, there are values for {names}. Name a column under `known` if "
                    "it is planned in advance, as a promotion is: of a keyword, models see only the past.",
                    names=listed(later.columns, 4),
                )
            )
    else:
        data = align(raw, _spec(keys))
    if len(data.datasets) == 1:
        reasons += _collapse_advice(data.datasets[0].target)
    has_terminals = all({"pc", "mobile"} <= (_export_terminals(path) or set()) for path in searches)
    return Proposal(keys, data, table.date_column, other_series, has_terminals and bool(searches), reasons)


def _collapse_advice(target: pd.Series) -> list[str]:
    """The longest run of months, if three or more, at under half of their best in earlier years."""
    months = target.resample("MS").mean().dropna()
    dates = pd.DatetimeIndex(months.index)
    best = months.groupby(dates.month).cummax()
    start, stop = max(
        stretches((months < best / 2).to_numpy()), key=lambda run: run[1] - run[0], default=(0, 0)
    )
    if stop - start < 3 or stop == len(months) or months.min() < 0:
        return []  # One that has not ended is the level to forecast from.
    first, last = dates[[start, stop - 1]].strftime("%Y-%m")
    return [
        _(
            "From {first} to {last}, {name} is under half of what earlier years reached. If that will not "
            "recur, add `exclude: [[{first}, {last}]]` under `dataset`, or it will weigh on forecasts and "
            "ranges.",
            first=first,
            last=last,
            name=target.name,
        )
    ]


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
        found = keywords_in(read_table(path, FileOptions()), path.stem)
    except InputError:
        return None  # It is read again, with the user's options, and any error is raised then.
    return {terminal for picks in found.picks.values() for terminal in picks} if found.is_export else None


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


def _on_shared_span(keys: dict[str, Any], reasons: list[str]) -> Data:
    raw = read_raw(_spec(keys))
    targets = [table for table in raw.tables if table.role == "target"]
    if not targets:
        return align(raw, _spec(keys))
    # Of many series, the longest speaks for the rest.
    longest = replace(max(targets, key=lambda table: len(table.frame)), series=None)
    searches = [table for table in raw.tables if table.role == "search"]
    try:
        align(Raw([longest, *searches]), _spec(keys))
    except Uncovered as error:
        if not error.bounds:
            raise
        before = align(Raw([longest]), _spec(keys)).datasets[0]
        keys |= error.bounds
        kept = len(align(Raw([longest]), _spec(keys)).datasets[0])
        bounds = _(" and ").join(f"`{key}: {date}`" for key, date in error.bounds.items())
        reasons.append(
            _(
                "With {bounds}, the config keeps {kept:,} of the target's {length}, since these keywords "
                "cover less: {names}.",
                bounds=bounds,
                kept=kept,
                length=before.frequency.counted(len(before)),
                names=listed(error.columns, 4),
            )
        )
    return align(raw, _spec(keys))


def _with_own_columns(keys: dict[str, Any], names: list[str], reasons: list[str]) -> Data:
    """The main file's other columns become keywords, unless that would shorten the target."""
    keys["search"] = [{"columns": "all"}]
    try:
        return align(read_raw(_spec(keys)), _spec(keys))
    except Uncovered as error:
        short = set(error.columns)
    reasons.append(
        _(
            "Left out, since they cover less than the target: {names}.",
            names=listed(n for n in names if n in short),
        )
    )
    keys["search"] = [{"columns": [name for name in names if name not in short]}]
    if not keys["search"][0]["columns"]:
        del keys["search"]
    return align(read_raw(_spec(keys)), _spec(keys))
