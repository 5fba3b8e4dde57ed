"""Which of a user's files and sheets continue the main one, for `init`."""

import re
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from forecast_cli.core.errors import InputError
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.read.formats import matching_files
from forecast_cli.data.read.joining import continue_one_another
from forecast_cli.data.read.layout.errors import NoTable
from forecast_cli.data.read.sheets import read_table
from forecast_cli.data.read.table import Table


def continuing(main: Path, files: list[Path], options: FileOptions) -> tuple[list[Path], dict[str, object]]:
    """Return the main file with those that continue it, and the keys that join them."""
    keys: dict[str, object] = {}
    if len(files) == 1 and main.suffix.lower() not in (".xlsx", ".xlsm", ".xls"):
        return files, keys
    try:
        first = read_table(main, options)
    except InputError as error:
        if error.code != "sheets_continue":
            raise
        keys["sheet"] = "all"
        first = read_table(main, options.model_copy(update=keys))
    alike = {main: first}
    for path in files:
        # A file that cannot be read so is taken for a search file, and its fault is reported then.
        with suppress(InputError):
            table = alike.get(path) or _read_like(first, path)
            if set(first.measures).intersection(table.spelt_as(first.columns).measures):
                alike[path] = table
    if not continue_one_another(list(alike.values())):
        return [main], keys
    return list(alike), keys | {"path": _shared_pattern(sorted(alike)) or sorted(alike)}


def _read_like(first: Table, path: Path) -> Table:
    """Return another file's table, read with the first one's keys and, if need be, its column of dates."""
    try:
        return read_table(path, first.options)
    except NoTable:  # It may have only one row so far.
        return read_table(path, first.options.model_copy(update={"date": first.date_column}))


def _shared_pattern(files: list[Path]) -> Path | None:
    """Return a pattern that matches just these files, if their names differ only in numbers; else None."""
    pieces = zip_longest(*(re.split(r"(\d+)", path.name) for path in files), fillvalue="")
    # As many digits as there are, so that an exported result of a like name is never matched.
    name = "".join(re.sub(r"\d", "?", own[0]) if len(set(own)) > 1 else own[0] for own in pieces)
    pattern = files[0].with_name(name)
    return pattern if matching_files(pattern) == files else None
