"""A document in the terminal: its brief tables, and then its answer, where that is still on the screen."""

from collections.abc import Iterable
from pathlib import Path

from rich import box
from rich.table import Table as Grid
from rich.text import Text

from forecast_cli.core import console
from forecast_cli.core.text import _
from forecast_cli.report.contents import document_of
from forecast_cli.report.document import Bullets, Document
from forecast_cli.report.remarks import first_lines
from forecast_cli.report.tables.formats import one_line
from forecast_cli.report.tables.table import Table
from forecast_cli.report.write import WRITTEN
from forecast_cli.runs.results import Results


def show(results: Results, folder: Path) -> None:
    """Print a run's report: the one that its page was made from, if it has just been given one."""
    document = WRITTEN.get(results) or document_of(results, "terminal")
    print_document(document, folder, results.config.get("report", True))


def print_document(document: Document, folder: Path, has_page: bool = True) -> None:
    """Print a document's brief tables and notes, its answer, where its files are, and any warnings and failures."""
    heading = Text(f"\n{one_line(document.title)}", "bold")
    for mark in document.marks:
        heading.append(f"  [{mark.shown_label.lower()}]", "red")
    console.out.print(heading, soft_wrap=True)
    _say(document.assumptions, "yellow")
    notes = []
    for block in document.blocks:
        if isinstance(block, Table) and block.brief:
            print_table(block.cut(block.brief))
        elif isinstance(block, Bullets) and block.brief:
            notes += first_lines(block.lines, block.brief)
    notes += document.credits
    _say(["", *notes, ""] if notes else [""], "dim")
    _say(document.assumptions, "yellow")
    _say(document.answer[:1], "bold")
    _say(document.answer[1:])
    _say((mark.note for mark in document.marks), "red")
    where = _("Report: {path}", path=folder / "report.html") if has_page else _("Tables: {path}", path=folder)
    console.say("\n" + where)
    for warning in document.warnings:
        console.warn(warning)
    for failure in document.failures:
        console.complain(failure)


def _say(lines: Iterable[str], style: str | None = None) -> None:
    """Print each text on a line of its own, in this style of Rich's."""
    for line in lines:
        console.say(one_line(line), style)


def print_table(table: Table) -> None:
    """Print a table at its full width in any terminal: a number that is cut short reads as another number."""
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    grid.width = sum(width + 2 for width in table.widths()) - 2
    for name, right in zip(table.shown, table.numeric, strict=True):
        grid.add_column(Text(name), justify="right" if right else "left", no_wrap=True)
    for row in table.shown.to_numpy():
        grid.add_row(*map(Text, row))
    _say(["", table.caption], "bold")
    console.out.print(grid, crop=False)
    _say(table.notes, "dim")
