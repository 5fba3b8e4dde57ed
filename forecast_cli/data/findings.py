"""What reading has to say about the data, short of refusing it: every step reports in this one form."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from forecast_cli.core.notices import code_of, keys_in, notice


@dataclass(frozen=True, eq=False)
class Finding:
    """A worded notice, how much it matters, and the numbers that were dropped or replaced because of it."""

    message: str
    severity: Literal["detail", "note", "warning"] = "note"
    """Only `check` shows a detail. A warning is for what may well make a forecast wrong."""
    left_out: pd.DataFrame | None = None
    """A row for each number: its `file`, `row` (from 1), `column` and `value`, and the table's `heading` above it."""

    @property
    def code(self) -> str | None:
        """Return the name by which programs know this kind of finding."""
        return code_of(self.message)

    @property
    def keys(self) -> list[str]:
        """Return the config keys that settle it."""
        return keys_in(self.message)


def detail(code: str, template: str, left_out: pd.DataFrame | None = None, /, **fields: object) -> Finding:
    """Return a finding that only `check` shows, such as a title that was ignored."""
    return Finding(notice(code, template, **fields), "detail", left_out)


def note(code: str, template: str, left_out: pd.DataFrame | None = None, /, **fields: object) -> Finding:
    """Return a finding that every command shows as a note."""
    return Finding(notice(code, template, **fields), "note", left_out)


def warning(code: str, template: str, left_out: pd.DataFrame | None = None, /, **fields: object) -> Finding:
    """Return a finding that every command shows as a warning."""
    return Finding(notice(code, template, **fields), "warning", left_out)
