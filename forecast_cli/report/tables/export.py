"""A table as a Markdown, CSV or LaTeX file."""

import re

from forecast_cli.core import files
from forecast_cli.report.tables.formats import one_line
from forecast_cli.report.tables.latex import latex
from forecast_cli.report.tables.table import Table

SUFFIXES = (".csv", ".md", ".tex")

# An underscore inside a word is not emphasis, so `seasonal_naive` stays readable.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_])")


def _escape(text: str) -> str:
    """Return text on one line, with a backslash before each character that Markdown would act on."""
    return _MARKDOWN.sub(lambda found: f"\\{found[0]}", one_line(text))


def markdown(table: Table) -> str:
    """Return the table as a Markdown pipe table, with its caption above and its notes below."""
    body = table.shown.map(_escape).to_numpy(object, copy=True)
    for place in table.bold:
        body[place] = f"**{body[place]}**"
    rule = ["--:" if is_number else ":--" for is_number in table.numeric]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [map(_escape, table.shown), rule, *body])
    title = [f"**{_escape(table.caption)}**"] if table.caption else []
    return "\n\n".join([*title, grid, *map(_escape, table.notes)]) + "\n"


def table_files(table: Table, name: str, label: str = "") -> dict[str, bytes]:
    """Return a table in every format, by the files' names. LaTeX can refer to it as `tab:` and its `label`."""
    return {
        f"{name}.csv": files.csv_bytes(table.exact),
        f"{name}.md": markdown(table).encode(),
        f"{name}.tex": latex(table, label).encode(),
    }
