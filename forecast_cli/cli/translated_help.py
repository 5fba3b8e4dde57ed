"""`--help` in the reader's language. The commands' help stays plain English, and is translated as it is shown."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

from forecast_cli.core.text import current_language, pgettext

HEADINGS = ("Usage:", "Arguments:", "Options:", "Commands:", "[default: ", "[required]")
"""What typer puts around the help texts."""
_UNWRAPPED = 1000
"""typer wraps at spaces and counts a Chinese character as one column, so the terminal does better."""


def described(command: Any, context: Any) -> list[Any]:
    """Return the command, its parameters and its subcommands: all that has a text on its page of help."""
    parts = [command, *command.get_params(context), *getattr(command, "commands", {}).values()]
    return [part for part in parts if part.help]


class _Translated:
    def get_help(self, context: Any) -> str:
        """Return the page of help in the reader's language."""
        if current_language() != "en":
            context.terminal_width = _UNWRAPPED
        for part in described(self, context):
            part.help = pgettext("help", part.help)
        page = super().get_help(context)  # type: ignore[misc]
        for heading in HEADINGS:
            page = page.replace(heading, pgettext("help", heading))
        return page


class Command(_Translated, TyperCommand):
    pass


class Group(_Translated, TyperGroup):
    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        """Return what is left to parse. `--help` goes last, so that a `--language` after it is read first."""
        return super().parse_args(context, sorted(arguments, key=lambda argument: argument == "--help"))
