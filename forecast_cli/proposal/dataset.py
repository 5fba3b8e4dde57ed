"""The config that fits a user's files."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.notices import code_of, fields_of, keys_in
from forecast_cli.core.options import as_list
from forecast_cli.core.text import _
from forecast_cli.data.dataset import Data
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.issued.target import reservations_table
from forecast_cli.data.load import load
from forecast_cli.data.read.formats import matching_files
from forecast_cli.data.read.sheets import read_table
from forecast_cli.data.read.table import Table
from forecast_cli.data.read.words import is_chinese, script_of
from forecast_cli.data.series.select import selected
from forecast_cli.data.series.variables import variables_in
from forecast_cli.data.spec import DatasetSpec, with_defaults
from forecast_cli.proposal.columns import has_only_searches, is_no_flow, own_keywords, series_keys
from forecast_cli.proposal.continuing import continuing
from forecast_cli.proposal.holidays import chosen_holidays
from forecast_cli.proposal.issued import issued_among
from forecast_cli.proposal.split import proposed_split
from forecast_cli.proposal.titles import title_and_unit

Keys = dict[str, Any]
_READING_KEYS = ("encoding", "sheet", "date_format", "decimal")
_RUNNING_TOTALS = {"looks_year_to_date": "year", "looks_like_meter": "always"}


@dataclass(frozen=True)
class Proposal:
    """A config for some files, and what it reads."""

    config: Keys
    """As a config file would have it, with whole paths."""
    data: Data
    table: Table
    """The main file's rows."""
    is_chinese: bool
    """Whether the names in the files are."""
    reasons: list[str]
    """What was chosen that the user might have chosen otherwise."""


def propose(files: list[Path], given: Keys, adds_places: bool = False) -> Proposal:
    """Return the config that a user would write for these files. `given` are the `dataset` keys already settled."""
    reasons: list[str] = []
    exports = dict(_search_exports(files))
    keys, searches, table = _main_keys(files, given, exports)
    keys |= series_keys(table, with_defaults(_spec(keys)), reasons, adds_places)
    if "series" in keys and keys.get("aggregate", "sum") in ("sum", "count"):
        keys.setdefault("total", True)
    if searches:
        keys["search"] = [{"path": path} for path in _as_pattern(searches, as_list(keys["path"])[0])]
    elif keys.get("series") != "all" and (
        columns := own_keywords(table, _spec(keys).column_names(), reasons)
    ):
        keys["search"] = [{"columns": columns}]
    data = _load_and_settle(keys, reasons)
    first, split = data.datasets[0], proposed_split(data.datasets, reasons)
    names = [
        *(path.name for path in files),
        table.date_column,
        *table.columns,
        *(dataset.series for dataset in data.datasets),
    ]
    # Bookings that stand alone have their headings only in the note on how they were read.
    names += [fields_of(note).get("columns") for note in data.notes]
    is_from_china = script_of(str([names, *first.search])) == "simplified" or any(exports.values())
    if "holidays" not in keys and (
        places := chosen_holidays(data.datasets, split["test"], is_from_china, reasons)
    ):
        keys["holidays"] = places
    title, unit = title_and_unit(table, str(first.target.name))
    if unit:
        keys.setdefault("unit", unit)
    config = {"title": title, "dataset": keys, "model": "auto", "split": split}
    return Proposal(config, load(_spec(keys)), table, is_chinese(names), list(dict.fromkeys(reasons)))


def _spec(keys: Keys) -> DatasetSpec:
    """Return the keys as a checked `dataset` section, or raise an error that names the wrong one."""
    try:
        return DatasetSpec.model_validate(keys)
    except ValidationError as error:
        problem = error.errors()[0]
        key = next(iter(problem["loc"]), "dataset")
        cause = problem["ctx"]["error"] if problem["type"] == "value_error" else problem["msg"]
        raise refusal("bad_option", "{place}: {cause}", place=key, cause=cause) from None


def _search_exports(files: list[Path]) -> Iterator[tuple[Path, bool]]:
    """Yield each file that holds only search indexes, and whether it has PC and mobile apart, as Baidu's do."""
    for path in files:
        with suppress(InputError):  # It is read again, with the user's options, and any error is raised then.
            if has_only_searches(table := read_table(path, FileOptions())):
                yield path, any(name.endswith("@pc") for name in variables_in(table, "").by_name)


def _main_keys(files: list[Path], given: Keys, exports: Collection[Path]) -> tuple[Keys, list[Path], Table]:
    """Return the keys that name the main file, bookings and forecasts; the search files; and the main table."""
    # The keys that say how to read a lone file hold for it whatever it turns out to be.
    of_file = {key: given[key] for key in _READING_KEYS if key in given and len(files) == 1}
    issued, others = issued_among(files, **of_file)
    if not others and given.keys() & {"date", "aggregate"}:  # The user reads the list as a series.
        issued, others = {}, files
    for key, path in issued.items():
        own = of_file | given.get(key, {})
        given = given | {key: {"path": path} | own if own else path}
    if not others:
        return given, [], reservations_table(_spec(given))
    # A shell may have sorted the names.
    main = next((path for path in others if path not in exports), others[0])
    if main in exports and not given.keys() & {"target", "series"}:
        raise refusal(
            "no_target_file",
            "{file} holds search indexes. Name the file of visitors or passengers too; or, to forecast the "
            "searches themselves, pick one as `target`.",
            file=main.name,
        )
    own_files, joins = continuing(main, others, _spec({"path": main} | given))
    keys = {"path": main} | joins | given
    table = selected(read_table(own_files, with_defaults(_spec(keys))))
    return keys, [path for path in others if path not in own_files], table


def _as_pattern(files: list[Path], main: Path) -> list[Path]:
    """Return a pattern if the files are all of their kind in one folder, so that later ones count; else the files."""
    pattern = files[0].with_name(f"*{files[0].suffix}")
    # Beside the main file, a pattern would later pick up exported results.
    is_whole = files[1:] and pattern.parent != main.parent and matching_files(pattern) == sorted(files)
    return [pattern] if is_whole else files


def _load_and_settle(keys: Keys, reasons: list[str]) -> Data:
    """Return the data, after changing `keys` as reading asks, wherever that has one safe answer."""
    try:
        data = load(_spec(keys | {"holidays": "none"}))
    except InputError as error:
        if _settle(keys, error.args[0], reasons):
            return _load_and_settle(keys, reasons)
        raise
    # Of many series, most must have the same trouble.
    causes = data.rejected.values() if len(data.rejected) >= len(data.datasets) else ()
    adds_up = (
        not data.rejected and data.datasets[1:] and not any(is_no_flow(d.target.name) for d in data.datasets)
    )
    if any(_settle(keys, cause, reasons) for cause in causes) or (not adds_up and keys.pop("total", None)):
        return _load_and_settle(keys, reasons)
    return data


def _settle(keys: Keys, cause: str, reasons: list[str]) -> bool:
    """Change `keys` so as to settle an error, if that is safe, and return whether they changed."""
    before, code = dict(keys), code_of(cause)
    if code in _RUNNING_TOTALS:
        keys.setdefault("cumulative", _RUNNING_TOTALS[code])
    elif code == "sum_of_rates":
        keys.pop("total", None)
    elif code == "uncovered" and (span := re.findall(r"`(?:start|end): ([^`]+)`", cause)):
        # A date for the end would hide the later rows from `predict` too.
        ends_early = "ends_with_keywords" in keys_in(cause) and "ends_with_keywords" not in keys
        keys |= {"ends_with_keywords": True} if ends_early else {"start": span[0]}
        reasons.append(
            _("The backtest keeps to the span that the keywords cover, up to {last}.", last=span[-1])
        )
    return keys != before
