"""The config that fits a user's files."""

import re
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
from forecast_cli.data.issued.recognise import issued_among
from forecast_cli.data.issued.target import reservations_table
from forecast_cli.data.load import load
from forecast_cli.data.read.continuing import continuing
from forecast_cli.data.read.formats import matching_files
from forecast_cli.data.read.sheets import read_table
from forecast_cli.data.read.table import Table
from forecast_cli.data.read.words import is_chinese, script_of
from forecast_cli.data.series.select import selected
from forecast_cli.data.series.variables import variables_in
from forecast_cli.data.spec import DatasetSpec, with_defaults
from forecast_cli.proposal.columns import has_only_searches, own_keywords, series_keys
from forecast_cli.proposal.holidays import chosen_holidays
from forecast_cli.proposal.split import proposed_split
from forecast_cli.proposal.titles import title_and_unit

Keys = dict[str, Any]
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


def propose(files: list[Path], given: Keys) -> Proposal:
    """Return the config that a user would write for these files. `given` are the `dataset` keys already settled."""
    reasons: list[str] = []
    exports = {path: table for path in files if (table := _search_export(path))}
    keys, searches, table = _main_keys(files, given, exports)
    spec = with_defaults(_spec(keys))
    keys |= series_keys(table, spec, reasons)
    if keys.get("series") and spec.aggregate in (None, "sum", "count"):
        keys.setdefault("total", True)
    if searches:
        keys["search"] = [{"path": path} for path in _as_patterns(searches, as_list(keys["path"])[0])]
    elif "target" in keys and (
        columns := own_keywords(table, [keys["target"], *_spec(keys).column_names()], reasons)
    ):
        keys["search"] = [{"columns": columns}]
    data = _load_and_settle(keys, reasons)
    first, split = data.datasets[0], proposed_split(data.datasets, reasons)
    # Bookings that stand alone have their headings only in the note on how they were read.
    names = [
        table.grid.file,
        table.date_column,
        *table.columns,
        *(fields_of(n).get("columns") for n in data.notes),
    ]
    names += [first.target.name, *(dataset.series for dataset in data.datasets)]
    if "holidays" not in keys:
        is_from_china = script_of(str([names, *first.search])) == "simplified" or any(
            map(_is_baidus, exports.values())
        )
        if places := chosen_holidays(data.datasets, split["test"], is_from_china, reasons):
            keys["holidays"] = places
    title, unit = title_and_unit(table, str(first.target.name)) if table.measures else (None, None)
    keys |= {"unit": unit} if unit and "unit" not in keys else {}
    config = ({"title": title} if title else {}) | {"dataset": keys, "model": "auto", "split": split}
    return Proposal(config, load(_spec(keys)), table, is_chinese(names), reasons)


def _spec(keys: Keys) -> DatasetSpec:
    """Return the keys as a checked `dataset` section, or raise an error that names the wrong one."""
    try:
        return DatasetSpec.model_validate(keys)
    except ValidationError as error:
        problem = error.errors()[0]
        key = problem["loc"][0] if problem["loc"] else problem.get("ctx", {}).get("key", "dataset")
        cause = problem["ctx"]["error"] if problem["type"] == "value_error" else problem["msg"]
        raise refusal("bad_option", "{place}: {cause}", place=key, cause=cause) from None


def _search_export(path: Path) -> Table | None:
    """Return a file's table if it holds only search indexes; else None."""
    with suppress(InputError):  # It is read again, with the user's options, and any error is raised then.
        return table if has_only_searches(table := read_table(path, FileOptions())) else None
    return None


def _is_baidus(export: Table) -> bool:
    """Return whether an export of searches has PC and mobile apart, as Baidu's do."""
    return any("pc" in terminals for terminals in variables_in(export, export.where).by_terminal.values())


def _main_keys(files: list[Path], given: Keys, exports: dict[Path, Table]) -> tuple[Keys, list[Path], Table]:
    """Return the keys that name the main file, bookings and forecasts; the search files; and the main table."""
    of_file = {
        key: value for key, value in given.items() if key in ("encoding", "sheet", "date_format", "decimal")
    }
    issued, others = issued_among(files, **(of_file if len(files) == 1 else {}))
    if not others and given.keys() & {"date", "aggregate"}:  # The user reads the list as a series.
        issued, others = {}, files
    for key, path in issued.items():
        own = given.get(key, {}) | ({} if others else of_file)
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


def _as_patterns(files: list[Path], main: Path) -> list[Path]:
    """Return the files, with a pattern for any that are all of their kind in a folder, so that later ones count."""
    kinds: dict[Path, list[Path]] = {}
    for path in files:
        kinds.setdefault(path.with_name(f"*{path.suffix}"), []).append(path)
    paths = []
    for pattern, own in kinds.items():
        # Beside the main file, a pattern would later pick up exported results.
        is_whole = len(own) > 1 and pattern.parent != main.parent and matching_files(pattern) == sorted(own)
        paths += [pattern] if is_whole else own
    return paths


def _load_and_settle(keys: Keys, reasons: list[str]) -> Data:
    """Return the data, after adding to `keys` whatever reading asks for that has one safe answer."""
    while True:
        try:
            data = load(_spec(keys | {"holidays": "none"}))
        except InputError as error:
            if not _settle(keys, error.args[0], reasons):
                raise
            continue
        # Of many series, most must have the same trouble.
        causes = [cause for cause in data.rejected.values() if 2 * len(data.rejected) > len(data.datasets)]
        if any(_settle(keys, cause, reasons) for cause in causes):
            continue
        if not (keys.get("total") and (data.rejected or len(data.datasets) < 2)):
            return data
        del keys["total"]


def _settle(keys: Keys, cause: str, reasons: list[str]) -> bool:
    """Change `keys` so as to settle an error, if that is safe, and return whether they changed."""
    before, code = dict(keys), code_of(cause)
    if code in _RUNNING_TOTALS:
        keys.setdefault("cumulative", _RUNNING_TOTALS[code])
    elif code == "sum_of_rates":
        del keys["total"]
    elif code == "uncovered" and (bounds := re.search(r"`start: ([^`]+)`.*?`end: [^`]+`", cause)):
        if not keys.keys() & {"start", "ends_with_keywords"}:
            reasons.append(
                _("The backtest keeps to the span that the keywords cover: {bounds}.", bounds=bounds[0])
            )
        # A date for the end would hide the later rows from `predict` too.
        keys |= (
            {"ends_with_keywords": True} if "ends_with_keywords" in keys_in(cause) else {"start": bounds[1]}
        )
    return keys != before
