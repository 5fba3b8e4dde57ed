"""Writing files whole or not at all, in a form that Excel opens safely."""

import errno
import hashlib
import re
import uuid
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
from charset_normalizer import CharsetMatch, from_bytes

from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.text import _

_FORMULA_START = ("=", "+", "-", "@", "\t", "\r", "'")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_ROWS_AT_ONCE = 50_000
_WINDOWS_LONGEST_PATH = 259
_DRAFT_LENGTH = 18


def cannot_write(path: Path, error: OSError, further: int = _DRAFT_LENGTH) -> ForecastError:
    """Return the error for a path that could not be written, with advice that suits the cause.

    `further` is the length of what was to be written under `path`, or beside it.
    """
    # Windows reports a path that is too long as one that does not exist, or as invalid.
    is_long = len(str(path.absolute())) + further >= _WINDOWS_LONGEST_PATH
    if is_long and error.errno in (errno.ENOENT, errno.EINVAL, errno.ENAMETOOLONG):
        return ForecastError(
            _(
                "cannot write {path}: the path is too long, and Windows allows 260 characters. Choose a shorter "
                "folder or name, as with --out C:\\runs.",
                path=path,
            )
        )
    return ForecastError(
        _(
            "cannot write {path}: {cause}. "
            "Check that the disk has space, the folder is writable and the file is not open in Excel.",
            path=path,
            cause=error.strerror or error,
        )
    )


def as_unicode(content: bytes) -> CharsetMatch | None:
    """Return the content decoded as UTF-8 wherever that is valid, else as UTF-16 or GBK, or None if it is no text."""
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=10)
    return min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)


def sha256(content: bytes) -> str:
    """Return the SHA-256 hash of the content, in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


def refuse_to_replace(path: Path, hashes: Iterable[str], option: str) -> None:
    """Raise an error if the file at `path` is one of the inputs, which have these hashes.

    It goes by content, so that no link or other spelling of an input's path gets through.
    """
    if path.is_file() and sha256(path.read_bytes()) in hashes:
        raise InputError(
            _(
                "{option} {path} is one of the data files, and would be lost. Name another file.",
                option=option,
                path=path,
            )
        )


def write_bytes(content: bytes, path: Path) -> None:
    """Write a file atomically: a reader sees the old file or the new one, never a part."""
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.tmp")
    try:
        try:
            draft.write_bytes(content)
            _move(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def _move(draft: Path, path: Path) -> None:
    """Move the draft into place. If that fails, keep it under a spare name, and raise an error that gives it."""
    try:
        draft.replace(path)
    except OSError as error:  # Windows and network drives, while another program has the file open.
        spare = path.with_stem(f"{path.stem}-{datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}")
        draft.rename(spare)
        raise ForecastError(
            _(
                "cannot replace {path}, which may be open in Excel. It still has its old contents, "
                "and the new ones are in {spare}.",
                path=path,
                spare=spare,
            )
        ) from error


def write_text(text: str, path: Path) -> None:
    """Write a UTF-8 file atomically."""
    write_bytes(text.encode(), path)


def _cell(value: object) -> str:
    """Return a value as a CSV cell: quoted if need be, and after an apostrophe if it could pass for a formula."""
    text = f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_START) else str(value)
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def _speller(column: pd.Series) -> Callable[[slice], list[str]]:
    """Return a function that gives the column's cells in some rows, as `to_csv` would.

    It is several times as fast, since a repeated value is spelt once.
    """

    def spelt(values: pd.Series) -> np.ndarray:
        """Return the text of each value, which is empty for a missing one."""
        if values.dtype == object:  # Here 1, 1.0 and True would count as repeats.
            return np.where(values.isna(), "", values.map(_cell))
        codes, distinct = pd.factorize(values)
        if values.dtype == float:
            return np.array([*map(repr, distinct.tolist()), ""], object)[codes]
        texts = map(_cell, distinct) if values.dtype.kind == "O" else distinct.astype(str)
        return np.array([*texts, ""], object)[codes]

    if column.dtype == float:
        return lambda rows: spelt(column.iloc[rows]).tolist()
    whole = spelt(column)  # Dates have a time of day if any of them needs one.
    return lambda rows: whole[rows].tolist()


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a table atomically, in the form of `csv_bytes`."""
    write_bytes(csv_bytes(frame), path)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Return a table as CSV, in UTF-8 with a BOM.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    pieces = [(",".join(map(_cell, frame)) + "\n").encode("utf-8-sig")]
    columns = [_speller(column) for _name, column in frame.items()]
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        rows = zip(*(spell(slice(start, start + _ROWS_AT_ONCE)) for spell in columns), strict=True)
        pieces.append("".join([(",".join(row) or '""') + "\n" for row in rows]).encode())
    return b"".join(pieces)


def read_csv(path: Path, text: Collection[str], dates: Collection[str]) -> pd.DataFrame:
    """Return the table that `write_csv` wrote, given the columns that hold text and dates."""
    frame = pd.read_csv(
        path,
        encoding="utf-8-sig",
        dtype=dict.fromkeys(text, str),
        keep_default_na=False,
        na_values=[""],
    ).rename(columns=lambda name: name.removeprefix("'"))
    for name in frame.filter(text):
        frame[name] = frame[name].str.removeprefix("'")
    for name in frame.filter(dates):
        frame[name] = pd.to_datetime(frame[name], format="ISO8601")
    return frame


def file_name(text: str) -> str:
    """Return users' text as one harmless part of a path, on any system."""
    return re.sub(r"[^\w-]+", "_", text).strip("_")[:60] or "unnamed"
