"""A caller's config and DataFrame, in the forms that files take."""

import re
from collections.abc import Sequence
from typing import TypeAlias

import pandas as pd
from pandas.api.types import is_integer_dtype, is_numeric_dtype

from forecast_cli.api import plugins
from forecast_cli.config.document import Document, Source
from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import typed_period
from forecast_cli.core.text import _, chosen_language, follow
from forecast_cli.runs.folder import FRAME_FILE

Table: TypeAlias = pd.DataFrame | pd.Series
_KEYS_OF_A_FILE = ["name", "query", "sheet", "encoding", "layout"]
"""They describe the file that the frame stands in for."""
_ISO_DATE = re.compile(rb"\b\d{4}-\d\d-\d\d\b")


def read(
    config: Source, data: Table | None = None, overrides: Sequence[str] = ()
) -> tuple[Document, bytes | None]:
    """Return the config with its overrides, and any DataFrame as the CSV that stands in for its file."""
    plugins.load_installed()
    document = Document.of(config).overridden(overrides)
    if language := chosen_language():
        document.tree["language"] = language
    follow(document.tree.get("language"))
    if data is None:
        return document, None
    if not isinstance(data, Table):
        raise InputError(_("data: give a pandas DataFrame, not a {kind}.", kind=type(data).__name__))
    given, content = document.tree.get("dataset") or {}, _as_csv(data)
    if isinstance(given, dict):
        # Only dates that the frame holds as other text can still need their format.
        dropped = _KEYS_OF_A_FILE + ["date_format"] * bool(_ISO_DATE.search(content))
        own = {key: value for key, value in given.items() if key not in dropped}
        document.tree["dataset"] = own | {"path": FRAME_FILE, "decimal": "."}
    return document, content


def period_of(option: str, text: str) -> pd.Period:
    """Return the year, month, day or minute that was given for an option, or raise an error that names the option."""
    try:
        return typed_period(text)
    except ValueError as error:
        raise InputError(f"{option}: {error}") from error


def _as_csv(data: Table) -> bytes:
    """Return the data as a CSV file, for the reader to check as any other. Floats are in full, so none changes."""
    frame = data.to_frame(data.name or "value") if isinstance(data, pd.Series) else data
    if isinstance(frame.columns, pd.MultiIndex):
        frame = frame.set_axis(_flat(frame.columns), axis=1)
    frame = frame if _only_counts_rows(frame) else frame.reset_index(allow_duplicates=True)
    frame = frame.apply(
        lambda column: column.dt.start_time if isinstance(column.dtype, pd.PeriodDtype) else column
    )
    return frame.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")


def _flat(headings: pd.MultiIndex) -> list[str]:
    """Return one heading for each column, from the levels that tell the columns apart.

    A level that is the same throughout, as `pivot` leaves one, is left out.
    """
    telling = [at for at in range(headings.nlevels) if headings.get_level_values(at).nunique() > 1] or [-1]
    return [" ".join(str(heading[at]) for at in telling).strip() for heading in headings]


def _only_counts_rows(frame: pd.DataFrame) -> bool:
    """Return whether the index is mere row numbers: unnamed integers that are not the years of a table of numbers."""
    if frame.index.name is not None or not is_integer_dtype(frame.index):
        return False
    are_years = frame.index.isin(range(1900, 2100)).all() and all(map(is_numeric_dtype, frame.dtypes))
    return not are_years
