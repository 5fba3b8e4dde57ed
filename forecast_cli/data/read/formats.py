"""From a CSV, TSV, Excel, JSON or Parquet file to grids of cells."""

import glob
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse, islice
from pathlib import Path

from forecast_cli.core.errors import refusal
from forecast_cli.core.options import as_list
from forecast_cli.core.text import N_, listed
from forecast_cli.data import limits
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.read.cells import Grid
from forecast_cli.data.read.json_tables import json_grids
from forecast_cli.data.read.parquet import is_parquet, parquet_grid
from forecast_cli.data.read.text_files import decoded, delimited_grid
from forecast_cli.data.read.workbooks import is_workbook, workbook_grids

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".json", ".jsonl", ".parquet")
Opener = Callable[[Path], bytes]
"""Gives a file's bytes. A load has its own, which records what was read."""
_LOCK = "~$"
"""Begins the name of the file that Excel keeps beside each open workbook, which a shell's pattern matches."""


def matching_files(path: Path) -> list[Path]:
    """Return the file itself, the tables in a folder, or those that match a pattern with * or ?, sorted."""
    if path.is_file():
        return [] if path.name.startswith(_LOCK) else [path]
    if path.is_dir():
        path /= "*"
    # Brackets are common in folder names, so only * and ? are wildcards.
    pattern = glob.escape(str(path)).replace("[*]", "*").replace("[?]", "?")
    matches = list(map(Path, islice(glob.iglob(pattern), limits.FILES + 1)))  # noqa: PTH207
    limits.enforce(path, len(matches), limits.FILES, N_("{count:,} files"), N_("Use a narrower pattern."))
    files = [
        f for f in matches if f.suffix.lower() in SUFFIXES and f.is_file() and not f.name.startswith(_LOCK)
    ]
    if not files:
        raise refusal(
            "no_such_file",
            "{path}: no such file. A path in a config is relative to the config's folder.",
            path=path,
        )
    return sorted(files)


def content_of(path: Path) -> bytes:
    """Return a file's bytes, or raise an error if it is too large or cannot be opened."""
    try:
        limits.enforce(
            path.name,
            path.stat().st_size,
            limits.FILE_BYTES,
            N_("{count:,} bytes"),
            N_("Export a smaller table."),
        )
        return path.read_bytes()
    except OSError as error:
        raise refusal("cannot_open", "{place}: {cause}", place=path, cause=error.strerror) from None


def read_grids(paths: Iterable[Path], options: FileOptions, opener: Opener) -> Iterator[list[Grid]]:
    """Yield each file's grids: of the sheets that `sheet` names, or else of all that are visible."""
    cells = 0
    for path in paths:
        grids = _grids_of_file(path, opener(path), options)
        cells += sum(grid.cells.size for grid in grids)
        limits.enforce_shape(path.name, cells)
        if not grids:
            raise refusal("no_visible_sheet", "{file} has no visible sheet. Set `sheet`.", file=path.name)
        yield grids


def _grids_of_file(path: Path, content: bytes, options: FileOptions) -> list[Grid]:
    """Return the grids of one file, whichever its format. The lists of a JSON file count as sheets."""
    if is_workbook(content):
        return workbook_grids(path.name, content, lambda names: _chosen_sheets(path, names, options))
    is_json = path.suffix.lower() in (".json", ".jsonl")
    if options.sheet not in (None, "all") and not is_json:
        raise refusal("not_a_workbook", "{file} is not a workbook; remove `sheet`.", file=path.name)
    if is_parquet(content):
        return [parquet_grid(path.name, content)]
    text = decoded(path.name, content, options.encoding)
    if not is_json:
        return [delimited_grid(path.name, text)]
    grids = json_grids(path.name, text)
    return [grids[name] for name in _chosen_sheets(path, list(grids), options) or grids]


def _chosen_sheets(path: Path, names: list[str], options: FileOptions) -> list[str]:
    """Return those of a file's sheets that `sheet` names; none if it is `all` or unset."""
    by_name = {name.strip(): name for name in reversed(names)}
    wanted = [name.strip() for name in as_list(options.sheet) if name != "all" or name in by_name]
    for name in filterfalse(by_name.__contains__, wanted):
        raise refusal(
            "no_such_sheet",
            "{file} has no sheet {sheet!r}. It has: {names}.",
            file=path.name,
            sheet=name,
            names=listed(names, 50),
        )
    return [by_name[name] for name in wanted]
