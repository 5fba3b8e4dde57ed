"""An error in the data that a key of the config can settle."""

from collections.abc import Sequence
from pathlib import Path

from forecast_cli.core.errors import InputError


class NeedsKeys(InputError):
    """`keys` are those that the message names, so that `init` can offer its own options for them."""

    def __init__(self, message: str, keys: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.keys = keys
        self.search_file: Path | None = None
        """The file at fault, where that is not the main one."""


class OutsideSpan(NeedsKeys):
    """A series has no rows in the span that is used. Among many series, that is no failure."""
