"""Errors that are shown to the user as a message, without a traceback."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from forecast_cli.core.notices import code_of, keys_in, notice
from forecast_cli.core.text import _


class ForecastError(Exception):
    """The work could not be done."""

    exit_status = 1

    @property
    def code(self) -> str | None:
        """Return the name by which programs know this kind of error, if it has one."""
        return code_of(self.args[0]) if self.args else None

    @property
    def keys(self) -> list[str]:
        """Return the config keys that settle it."""
        return keys_in(str(self))


class InputError(ForecastError):
    """The config or the data is wrong. The message says where, and how to fix it."""

    exit_status = 2
    search_file: Path | None = None
    """The file at fault, where that is a search file."""


def refusal(code: str, template: str, /, **fields: object) -> InputError:
    """Return an error to raise, as in `refusal("no_sheet", "{file} has no sheet. Set `sheet`.", file=name)`."""
    return InputError(notice(code, template, **fields))


class TooFewRows(ForecastError):
    def __init__(self, needed: int, given: int, advice: str = "") -> None:
        super().__init__(needed, given, advice)

    def __str__(self) -> str:
        needed, given, advice = self.args
        shortage = _("too few rows: {needed} needed, {given} given", needed=needed, given=given)
        return _("{shortage}; {advice}", shortage=shortage, advice=advice) if advice else shortage


def require_two_seasons(season: int, rows: int) -> None:
    """Raise an error unless there is a season, and rows for the two cycles that it takes to estimate one."""
    if season == 1:
        raise ForecastError(_("yearly data has no season; set `season` to give it a cycle"))
    if rows < 2 * season:
        raise TooFewRows(2 * season, rows, _("a season takes two cycles to estimate"))


@dataclass(frozen=True, kw_only=True)
class Failure:
    """What could not be done, in a run that went on without it."""

    model: str | None = None
    """None when a whole series could not be used."""
    series: str | None = None
    cause: str


def nearest(name: str, names: Iterable[str], count: int = 3) -> list[str]:
    """Return the names that a user most likely meant, the closest first."""
    return get_close_matches(name, list(names), n=count, cutoff=0)
