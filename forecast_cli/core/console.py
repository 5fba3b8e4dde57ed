"""The terminal. Markup is off, so that a column named `[red]` stays text."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

from forecast_cli.core.text import _

out = Console(markup=False, emoji=False, highlight=False)
err = Console(stderr=True, markup=False, emoji=False, highlight=False)

debug = False
"""Set by `--debug`: show tracebacks."""

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: object) -> str:
    """Return users' text with `?` in place of the characters that would drive a terminal."""
    return _CONTROL.sub("?", str(text))


def say(text: str, style: str | None = None) -> None:
    """Print a line to standard output."""
    out.print(plain(text), style=style, soft_wrap=True)


def warn(text: str) -> None:
    """Print a warning to standard error."""
    err.print(plain(_("warning: {text}", text=text)), style="yellow", soft_wrap=True)


def complain(text: str) -> None:
    """Print an error message to standard error."""
    err.print(plain(_("error: {text}", text=text)), style="red", soft_wrap=True)


@contextmanager
def silenced(wanted: bool) -> Iterator[None]:
    """Keep the terminal quiet for the length of the block, if that is wanted."""
    before = out.quiet, err.quiet
    out.quiet, err.quiet = (wanted or quiet for quiet in before)
    try:
        yield
    finally:
        out.quiet, err.quiet = before


def tolerate_any_code_page() -> None:
    """Make a GBK or cp1252 console show `?` for what it cannot encode, instead of ending the run."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
