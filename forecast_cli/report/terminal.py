"""A run's results in the terminal."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.cells import cell_len
from rich.table import Table as Grid
from rich.text import Text

from forecast_cli.core import console
from forecast_cli.core.text import _, worded
from forecast_cli.report.headline import answer
from forecast_cli.report.marks import Mark, credit_lines
from forecast_cli.report.remarks import failure_lines, first_lines
from forecast_cli.report.tables import formats, issued, outlook, scores
from forecast_cli.report.tables.table import Table
from forecast_cli.report.view import View
from forecast_cli.runs.results import Results

_MOST_ROWS = 150
_MOST_SERIES = 30
_MOST_NOTES = 8


def show(results: Results, folder: Path) -> None:
    view, manifest = View(results), results.manifest
    if view.is_prediction:
        only = view.lead if view.has_total else None
        shown = [
            outlook.coming(view, _MOST_ROWS, only),
            outlook.by_series(view, _MOST_SERIES, with_peaks=False),
        ]
        shown += [
            outlook.breaks(view, _MOST_ROWS, only),
            outlook.why(view, 3),
            outlook.scenario(view, _MOST_SERIES),
        ]
    elif view.is_review:
        shown = [
            issued.summary(view),
            issued.by_step(view, 8),
            issued.worst(view, 5),
            issued.by_series(view, _MOST_SERIES),
        ]
    else:
        shown = [scores.ranking(view), scores.look_ahead(view), scores.significance(view)]
        shown += [
            scores.steps(view, 7),
            scores.holidays(view),
            scores.coverage(view),
            scores.by_series(view, 10),
        ]
    print_heading(manifest.name, view.marks(*view.models))
    _print_assumptions(view.assumptions)
    for table in filter(None, shown):
        print_table(table)
    credit = credit_lines(view.data.credit)
    print_ending(
        answer(view),
        [*first_lines(manifest.notes, _MOST_NOTES), *credit],
        view.marks(),
        folder,
        view.assumptions,
    )
    for warning in map(worded, manifest.warnings):
        console.warn(warning)
    for line in failure_lines(manifest.failures):
        console.complain(line)


def _print_assumptions(lines: Sequence[str]) -> None:
    for line in lines:
        console.say(formats.one_line(line), "yellow")


def print_heading(name: str, marks: Iterable[Mark]) -> None:
    heading = Text(f"\n{formats.one_line(name)}", "bold")
    for mark in marks:
        heading.append(f"  [{mark.shown_label.lower()}]", "red")
    console.out.print(heading, soft_wrap=True)


def print_table(table: Table) -> None:
    """At its full width in any terminal: a number that is cut short reads as another number."""
    shown = formats.cells(table.frame)
    widths = [max(map(cell_len, [name, *column])) for name, column in shown.items()]
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    grid.width = sum(widths) + 2 * (len(widths) - 1)
    for name, right in zip(shown.columns, formats.numeric(shown), strict=True):
        grid.add_column(Text(name), justify="right" if right else "left", no_wrap=True)
    for row in shown.to_numpy():
        grid.add_row(*map(Text, row))
    console.say(f"\n{formats.one_line(table.caption)}", "bold")
    console.out.print(grid, crop=False)
    for note in table.notes:
        console.say(formats.one_line(note), "dim")


def print_ending(
    sentences: Sequence[str],
    notes: Sequence[str],
    marks: Iterable[Mark],
    folder: Path,
    assumptions: Sequence[str] = (),
) -> None:
    """The answer comes last, where it is still on the screen, and so what it assumes is said again."""
    console.say("")
    for note in notes:
        console.say(formats.one_line(note), "dim")
    if notes:
        console.say("")
    _print_assumptions(assumptions)
    for place, sentence in enumerate(sentences):
        console.say(formats.one_line(sentence), None if place else "bold")
    for mark in marks:
        console.say(mark.note, "red")
    console.say("")
    console.say(_("Report: {path}", path=folder / "report.html"))
