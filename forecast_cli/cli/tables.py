"""`forecast tables`: a paper's results section from one run."""

import re
from pathlib import Path

from forecast_cli.core import console
from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _, follow
from forecast_cli.report.paper import paper_tables
from forecast_cli.report.paper.span import within
from forecast_cli.report.tables.formats import one_line
from forecast_cli.report.tables.table import Table
from forecast_cli.report.write import write_paper
from forecast_cli.runs.folder import RunFolder


def tables(run: Path, out: Path | None, steps: str, start: str | None, end: str | None) -> None:
    """Write a paper's tables from a run folder, and print each one's caption or the reason that it is missing."""
    wanted = re.findall(r"[^\s,，、]+", steps)
    if not all(map(str.isdecimal, wanted)):
        raise InputError(_("--steps {steps}: list whole numbers, as in 1,3,6.", steps=steps))
    results = RunFolder(run).read()
    follow(results.config.get("language"))
    results = within(results, start, end)
    found = paper_tables(results, list(map(int, wanted)))
    folder, width = write_paper(results, found, out, run), max(map(len, found)) + 2
    for name, table in found.items():
        if isinstance(table, Table):
            console.say(f"{name:{width}}{one_line(table.caption)}")
        else:
            console.say(f"{name:{width}}{table}", "dim")
    console.say("")
    console.say(_("Tables, as Markdown, CSV and LaTeX: {path}", path=folder))
