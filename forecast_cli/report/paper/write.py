"""The tables as files. Nothing that is already there is replaced."""

import itertools
from collections.abc import Mapping
from pathlib import Path

from forecast_cli.core import files
from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _, listed
from forecast_cli.report.tables import latex
from forecast_cli.report.tables.export import table_files
from forecast_cli.report.tables.table import Table


def write_tables(tables: Mapping[str, Table], title: str, out: Path | None, run: Path | None) -> Path:
    """Write the tables in every format into `out`, or else a folder of their own inside `run`. Return that folder."""
    contents: dict[str, bytes] = {}
    for name, table in tables.items():
        contents |= table_files(table, name, name)
    inputs = {name: contents[f"{name}.tex"].decode() for name in tables}
    contents[latex.DOCUMENT] = latex.document({title: inputs}).encode()
    contents["all_tables.md"] = b"\n".join(contents[f"{name}.md"] for name in tables)
    try:
        folder = _checked(out, contents) if out else _free_folder(run, contents)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise files.cannot_write(out or run or Path(), error) from error
    for name, content in contents.items():
        if not (folder / name).exists():
            files.write_bytes(content, folder / name)
    return folder


def _clashes(folder: Path, contents: dict[str, bytes]) -> list[str]:
    """Return the names of the folder's files that are not as they would be written."""
    return [
        name
        for name, content in contents.items()
        if (path := folder / name).exists() and (path.is_dir() or path.read_bytes() != content)
    ]


def _checked(out: Path, contents: dict[str, bytes]) -> Path:
    """Return `out`, or raise an error if it is a file or a run folder, or if any of its files would be lost."""
    if out.is_file():
        raise InputError(_("{path} is a file. Name a folder for the tables.", path=out))
    if (out / "manifest.json").exists() and (out / "config.yaml").exists():
        raise InputError(_("{path} is a run folder, with tables of its own. Name another folder.", path=out))
    if clashes := _clashes(out, contents):
        raise InputError(
            _(
                "{path} already has {names}, which would be lost. Name another folder.",
                path=out,
                names=listed(clashes, 3),
            )
        )
    return out


def _free_folder(run: Path | None, contents: dict[str, bytes]) -> Path:
    """Return the first of `tables`, `tables-2` and so on inside the run's folder in which nothing would be lost."""
    if run is None:
        raise InputError(_("this result has no run folder, so name a folder for its tables."))
    folders = (run / ("tables" if number == 1 else f"tables-{number}") for number in itertools.count(1))
    return next(folder for folder in folders if not folder.is_file() and not _clashes(folder, contents))
