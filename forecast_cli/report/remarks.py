"""What a reader must know beside the numbers: failures, and the config without the author's folders."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from forecast_cli.core.errors import Failure
from forecast_cli.core.text import _, listed, worded
from forecast_cli.core.trees import map_leaves

MOST_CAUSES = 10
_FOLDERS = re.compile(r"(?<![\w:/.*…)\]<>])(?:[A-Za-z]:[\\/]|\\\\|/)(?:[^\s\\/]+[\\/])+")


def failure_lines(failures: Iterable[Failure]) -> list[str]:
    """Return a line for each of the first few failures. All the series that failed alike share one."""
    groups: dict[tuple[str | None, str], list[str]] = {}
    for failure in failures:
        groups.setdefault((failure.model, failure.cause), []).extend(filter(None, [failure.series]))
    lines = [_failure_line(model, series, cause) for (model, cause), series in groups.items()]
    return first_lines(lines, MOST_CAUSES)


def _failure_line(model: str | None, series: list[str], cause: str) -> str:
    """Return the sentence on what failed, on which series, and why."""
    names = listed(series, 3)
    if not model:
        return _("{series} could not be used: {cause}", series=names, cause=cause)
    if series:
        return _("{model} failed on {series}: {cause}", model=model, series=names, cause=cause)
    return _("{model} failed: {cause}", model=model, cause=cause)


def first_lines(lines: Iterable[str], most: int) -> list[str]:
    """Return the first `most` lines in the reader's language, and then a count of the rest, or the only one left."""
    lines = list(map(worded, lines))
    if len(lines) <= most + 1:
        return lines
    return [*lines[:most], _("{count:,} more are in manifest.json.", count=len(lines) - most)]


def _is_absolute(value: object) -> bool:
    """Return whether a value is an absolute path, on POSIX or on Windows."""
    return isinstance(value, str) and (
        PurePosixPath(value).is_absolute() or PureWindowsPath(value).is_absolute()
    )


def without_folders(config: Any) -> Any:
    """Return a config, or a part of one, with absolute paths cut to their names. A page is sent to other people."""
    return map_leaves(
        config, lambda value: f"…/{PureWindowsPath(value).name}" if _is_absolute(value) else value
    )


def shareable(lines: Iterable[str], config: Any) -> list[str]:
    """Return the messages without folders. The config's own go first, since only they are known to end past a space."""
    values: list[Any] = []
    map_leaves(config, values.append)
    folders = {path.removesuffix(PureWindowsPath(path).name) for path in filter(_is_absolute, values)} - {"/"}
    lines = list(map(worded, lines))
    for folder in sorted(folders, key=len, reverse=True):
        lines = [line.replace(folder, "…/") for line in lines]
    return [_FOLDERS.sub("…/", line) for line in lines]
