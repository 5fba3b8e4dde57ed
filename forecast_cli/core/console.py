"""The terminal. Markup is off, so that a column named `[red]` stays text."""

import io
import re
import sys

from rich.console import Console

out = Console(markup=False, emoji=False, highlight=False)
err = Console(stderr=True, markup=False, emoji=False, highlight=False)

debug = False
"""Set by `--debug`: show tracebacks."""

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: object) -> str:
    """Users' text without the characters that would drive a terminal."""
    return _CONTROL.sub("?", str(text))


def say(text: str, style: str | None = None) -> None:
    out.print(plain(text), style=style, soft_wrap=True)


def warn(text: str) -> None:
    err.print(plain(f"warning: {text}"), style="yellow", soft_wrap=True)


def complain(text: str) -> None:
    err.print(plain(f"error: {text}"), style="red", soft_wrap=True)


def tolerate_any_code_page() -> None:
    """A GBK or cp1252 console shows `?` for what it cannot encode, instead of ending the run."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
