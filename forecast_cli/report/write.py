"""A run's report as files: the plots and the page of its folder, or one file of a kind that the user names."""

from collections.abc import Mapping
from pathlib import Path

from forecast_cli.core import files
from forecast_cli.report import latex
from forecast_cli.report.contents import document_of
from forecast_cli.report.document import Image
from forecast_cli.report.page import html
from forecast_cli.report.paper.study import StudyRuns
from forecast_cli.report.paper.write import write_tables
from forecast_cli.report.questions import abnormal
from forecast_cli.report.run import Run
from forecast_cli.report.tables.table import Table
from forecast_cli.runs.results import Results

SUFFIXES = (".xlsx", ".tex", ".html")
_SHEET_ROWS = 1_000_000


def write_report(results: Results, folder: Path) -> None:
    from forecast_cli.report.plots import draw_plots  # matplotlib is slow to import

    run = Run(results)
    if len(run.table("abnormal")):
        # No table of the run, so the folder still opens after its reader has edited this.
        files.write_csv(abnormal.calendar(run), folder / abnormal.FILE)
    drawn = draw_plots(run, folder / "plots")
    images = {path.stem: Image(path, title) for path, title in drawn.items()}
    html.write_page(document_of(results, html.MOST_ROWS, images), folder)


def write_paper(
    results: Results, found: Mapping[str, Table | str], out: Path | None, run: Path | None
) -> Path:
    """A paper's tables, with a study's diagram. Returns their folder."""
    tables = {name: table for name, table in found.items() if isinstance(table, Table)}
    folder = write_tables(tables, results.manifest.name, out, run)
    if results.datasets and not any(folder.glob("critical_difference.*")):
        from forecast_cli.report.plots.ranks import critical_difference

        critical_difference(StudyRuns(results), folder, ["pdf"])
    return folder


def report_file(results: Results, suffix: str) -> bytes:
    """`suffix` is one of `SUFFIXES`."""
    if suffix == ".xlsx":
        from forecast_cli.report.workbook import workbook

        return workbook(document_of(results, _SHEET_ROWS))
    document = document_of(results, html.MOST_ROWS)
    return (html.page(document) if suffix == ".html" else latex.report(document, html.MOST_ROWS)).encode()
