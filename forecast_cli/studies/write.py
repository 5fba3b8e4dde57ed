"""The tables, figures and page of a reproduction."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from forecast_cli.core import files
from forecast_cli.core.text import N_, _, ngettext, speaking
from forecast_cli.report.document import Blocks, Bullets, Code, Document, Sections
from forecast_cli.report.labels import paragraph
from forecast_cli.report.marks import SIMULATED, Mark, marks
from forecast_cli.report.page.html import write_page
from forecast_cli.report.remarks import failure_lines, shareable
from forecast_cli.report.run import credits_of, marks_of
from forecast_cli.report.tables import latex
from forecast_cli.report.tables.export import table_files
from forecast_cli.report.tables.scores import EVERY_ROW
from forecast_cli.report.tables.table import Table
from forecast_cli.runs.results import Manifest
from forecast_cli.studies.claims import claims_table, sentence, summary
from forecast_cli.studies.figures import draw_figures
from forecast_cli.studies.study import PAPER, QUICK, Trial


def write_findings(
    trials: Sequence[Trial], not_run: Sequence[str], manifest: Manifest, folder: Path
) -> Document:
    """Write every table and figure, and their page. Return what the terminal shows: each study's first table."""
    gaps, results = [*not_run, *failure_lines(manifest.failures)], []
    found: Sections = {_("Not run"): Bullets(gaps)}
    if trials:
        basis, own = (_("quick run"), [QUICK]) if trials[0].quick else ("", [])
        found[_("Claims")] = _written(
            _marked(claims_table(trials), basis, own, manifest.look_ahead), folder / "claims"
        )
        inputs = {_("Claims"): _latex_in(folder, "*.tex")}
        for trial in trials:
            heading = _("{study}: {source}", study=_(trial.study.place), source=trial.source)
            tables = _tables(trial, folder / trial.name / "tables")
            # Both of a study's configs may have run on the user's own data.
            found[heading] = [found.get(heading), _blocks(trial, tables, folder / trial.name / "plots")]
            inputs.setdefault(heading, {}).update(_latex_in(folder, f"{trial.name}/tables/*.tex"))
            verdicts = [sentence(trial, claim) for claim in trial.study.claims]
            results.append(replace(tables[0], notes=verdicts, brief=EVERY_ROW))
        files.write_text(latex.document(inputs), folder / latex.DOCUMENT)
    subtitle = _(
        "forecast reproduce, {date}. Each table is also saved as Markdown, CSV and LaTeX.",
        date=manifest.created[:10],
    )
    page = Document(
        _("The papers, reproduced"), _overall_marks(trials, manifest), summary(trials), found, subtitle
    )
    write_page(page, folder)
    return replace(page, answer=[*page.answer, *gaps], parts={page.title: results})


def _overall_marks(trials: Sequence[Trial], manifest: Manifest) -> list[Mark]:
    """Return the marks of the whole page. That of simulated data is reworded if only some trials ran on it."""
    found = marks(manifest.simulated, manifest.look_ahead)
    if any(trial.quick for trial in trials):
        found.insert(0, QUICK)
    if all(trial.manifest.simulated for trial in trials):
        return found
    partly = replace(SIMULATED, meaning=N_("Results marked so say nothing about accuracy on real data."))
    return [partly if mark == SIMULATED else mark for mark in found]


def _blocks(trial: Trial, tables: list[Table], plots: Path) -> Blocks:
    """Return a trial's part of the page, once its figures are written."""
    about = ngettext(
        "{study}, on {source}, with {count} test point.",
        "{study}, on {source}, with {count} test points.",
        trial.test_points,
        study=_(trial.study.title),
        source=trial.source,
    )
    notes = shareable(trial.manifest.notes, trial.results.config)
    again = Code(
        _("To run it again, in the folder that holds this page:"), f"forecast run {trial.name}/config.yaml"
    )
    return [
        paragraph(about, *credits_of([trial.run])),
        tables,
        draw_figures(trial, plots),
        Bullets(notes),
        again,
    ]


def _latex_in(folder: Path, pattern: str) -> dict[str, str]:
    """Return the text of each of these files, by its path from the folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in sorted(folder.glob(pattern))
    }


def _tables(trial: Trial, folder: Path) -> list[Table]:
    """Return a trial's tables, once written. One that is copied out of the folder still says what it rests on."""
    with speaking("en"):
        columns = {"data": trial.source, "simulated": trial.manifest.simulated, "quick": trial.quick}
    basis, tables = _("{study}, {basis}", study=_(trial.study.place), basis=trial.basis), []
    folder.mkdir()
    for name, table in trial.study.exhibits(trial).items():
        if table:
            switches = trial.switches(trial.models) if PAPER in table.frame else []
            table.exact = table.exact.assign(**columns, look_ahead=" ".join(switches))
            table.notes = [*table.notes, *credits_of([trial.run])]
            marked = _marked(table, basis, marks_of([trial.run], look_ahead=False), switches)
            tables.append(_written(marked, folder / name, f"{trial.name}:"))
    return tables


def _marked(table: Table, basis: str, own: Sequence[Mark], switches: Sequence[str]) -> Table:
    """Return the table in the reader's language, with its marks and the look-ahead of the paper's protocol."""
    notes, shown = [mark.note for mark in own], table.frame
    if switches:
        shown = shown.rename(columns={PAPER: N_("paper's protocol (look-ahead)")})
        notes.append(
            _("Look-ahead. The paper's protocol uses the future: {switches}.", switches=", ".join(switches))
        )
    caption = _("{caption} ({basis})", caption=table.caption, basis=basis) if basis else table.caption
    return Table(shown.rename(columns=_), caption, [*notes, *table.notes], table.exact)


def _written(table: Table, stem: Path, prefix: str = "") -> Table:
    """Return the table, once written in every format. `prefix` starts its LaTeX label."""
    for name, content in table_files(table, stem.name, prefix + stem.name).items():
        files.write_bytes(content, stem.with_name(name))
    return table
