"""What reading has to say about the data, short of refusing it: every step reports in this one form."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import pandas as pd

from forecast_cli.core.notices import code_of, coded, notice
from forecast_cli.core.text import _

_MOST_OF_A_KIND = 5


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


def detail(code: str, template: str, left_out: pd.DataFrame | None = None, /, **fields: object) -> Finding:
    """Return a finding that only `check` shows, such as a title that was ignored."""
    return Finding(notice(code, template, **fields), "detail", left_out)


def note(code: str, template: str, left_out: pd.DataFrame | None = None, /, **fields: object) -> Finding:
    """Return a finding that every command shows as a note."""
    return Finding(notice(code, template, **fields), "note", left_out)


def warning(code: str, template: str, left_out: pd.DataFrame | None = None, /, **fields: object) -> Finding:
    """Return a finding that every command shows as a warning."""
    return Finding(notice(code, template, **fields), "warning", left_out)


def few_of_each(messages: Iterable[str]) -> list[str]:
    """Return the first few different messages of each code, the last with a count of the rest.

    A thousand series may all have the same fault.
    """
    by_code: dict[str | None, list[str]] = {}
    for message in dict.fromkeys(messages):
        by_code.setdefault(code_of(message), []).append(message)
    for code, own in by_code.items():
        if more := len(own[_MOST_OF_A_KIND:]):
            del own[_MOST_OF_A_KIND:]
            own[-1] = coded(code, _("{message} ({count:,} more like this.)", message=own[-1], count=more))
    return list(chain(*by_code.values()))
