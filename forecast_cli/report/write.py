"""A run's report as files: the plots and the page of its folder, or one file of a kind that the user names."""

import os
from collections.abc import Mapping
from pathlib import Path
from weakref import WeakKeyDictionary

from forecast_cli.core import files
from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.report.contents import document_of, run_document
from forecast_cli.report.document import Document
from forecast_cli.report.page import html
from forecast_cli.report.paper.study import StudyRuns, study_document
from forecast_cli.report.paper.write import write_tables
from forecast_cli.report.rounding import run_as_shown
from forecast_cli.report.tables.table import Table
from forecast_cli.report.topics import abnormal
from forecast_cli.runs.results import Results

WRITTEN: WeakKeyDictionary[Results, Document] = WeakKeyDictionary()
"""The document behind each run's page, so that the terminal need not build it again."""


def write_report(results: Results, folder: Path) -> None:
    """Write the plots and the page of a run folder."""
    # matplotlib is slow to import.
    from forecast_cli.report.plots import draw_plots
    from forecast_cli.report.plots.ranks import critical_difference

    if results.manifest.kind == "study":
        study = StudyRuns(results)
        document = study_document(study, critical_difference(study, folder / "plots"))
    else:
        run = run_as_shown(results)
        if len(run.table("abnormal")):
            # No table of the run, so the folder still opens after its reader has edited this.
            files.write_csv(abnormal.calendar(run), folder / abnormal.FILE)
        document = run_document(run, draw_plots(run, folder / "plots"))
    html.write_page(document, folder)
    WRITTEN[results] = document


def write_paper(
    results: Results, found: Mapping[str, Table | str], out: Path | None, run: Path | None
) -> Path:
    """Write a paper's tables, with a study's critical-difference diagram, and return their folder."""
    tables = {name: table for name, table in found.items() if isinstance(table, Table)}
    folder = write_tables(tables, results.manifest.name, out, run)
    if results.datasets and not any(folder.glob("critical_difference.*")):
        from forecast_cli.report.plots.ranks import critical_difference

        critical_difference(StudyRuns(results), folder, ["pdf"])
    return folder


def report_workbook(results: Results) -> bytes:
    """Return a run's report as the content of an .xlsx file."""
    return _content(document_of(results, "workbook"), ".xlsx")


def check_suffix(output: str | os.PathLike[str] | None) -> None:
    """Raise an error if a document cannot be written as a file of that kind."""
    if output and Path(output).suffix.lower() not in (".docx", ".xlsx", ".html"):
        raise InputError(_("--output {path}: name a .docx, .xlsx or .html file.", path=output))


def write_document(document: Document, results: Results, path: Path) -> None:
    """Write a document on these results in place of any file at the path, unless that is one of their inputs."""
    files.refuse_to_replace(path, results.manifest.record.hashes.values(), "--output")
    files.write_bytes(_content(document, path.suffix.lower()), path)


def _content(document: Document, suffix: str) -> bytes:
    """Return any document as a Word file, a workbook or a page. Each library is imported only if it is needed."""
    if suffix == ".docx":
        from forecast_cli.report.word import word

        return word(document)
    if suffix == ".xlsx":
        from forecast_cli.report.workbook import workbook

        return workbook(document)
    return html.page(document).encode()
