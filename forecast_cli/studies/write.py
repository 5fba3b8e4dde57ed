"""The tables, figures and page of a reproduction."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from forecast_cli.report import terminal
from forecast_cli.report.marks import SIMULATED, Mark, credit_lines, marks
from forecast_cli.report.page import html
from forecast_cli.report.remarks import shareable
from forecast_cli.report.tables import export
from forecast_cli.report.tables.table import Table
from forecast_cli.runs.results import Manifest
from forecast_cli.studies.claims import claims_table, sentence, summary
from forecast_cli.studies.figures import draw_figures
from forecast_cli.studies.study import PAPER, QUICK, Exhibit, Trial


def write_findings(trials: Sequence[Trial], not_run: Sequence[str], manifest: Manifest, folder: Path) -> None:
    quick = any(trial.quick for trial in trials)
    sections = [html.Section("Not run", [html.Bullets(gaps)] if (gaps := _gaps(not_run, manifest)) else [])]
    if trials:
        basis, own = ("quick run", [QUICK]) if quick else ("", [])
        claims = _write_table(_marked(claims_table(trials), basis, own), folder)
        sections.append(html.Section("Claims", [claims]))
    sections += [_section(trial, folder / trial.name) for trial in trials]
    subtitle = (
        f"forecast reproduce, {manifest.created[:10]}. Each table is also saved as Markdown, CSV and LaTeX."
    )
    html.Page(
        "The papers, reproduced", _overall_marks(trials, manifest), summary(trials), sections, subtitle
    ).write(folder / "report.html")


def _overall_marks(trials: Sequence[Trial], manifest: Manifest) -> list[Mark]:
    found = marks(manifest.simulated, manifest.look_ahead)
    if any(trial.quick for trial in trials):
        found.insert(0, QUICK)
    if all(trial.results.manifest.simulated for trial in trials):
        return found
    partly = replace(SIMULATED, meaning="Results marked so say nothing about accuracy on real data.")
    return [partly if mark == SIMULATED else mark for mark in found]


def _gaps(not_run: Sequence[str], manifest: Manifest) -> list[str]:
    return [*not_run, *(f"{f.series}: {f.model} failed: {f.cause}" for f in manifest.failures)]


def _section(trial: Trial, folder: Path) -> html.Section:
    manifest = trial.results.manifest
    about = f"{trial.study.title}, on {trial.source}, with {trial.test_points} test points."
    blocks: list[html.Block] = [" ".join([about, *credit_lines(trial.credit)])]
    for name in ("tables", "plots"):
        (folder / name).mkdir()
    blocks += [_write_table(exhibit, folder / "tables") for exhibit in _exhibits(trial)]
    pictures = draw_figures(trial, folder / "plots")
    blocks += [html.Image(path, description) for path, description in pictures.items()]
    if manifest.notes:
        blocks.append(html.Bullets(shareable(manifest.notes, trial.results.config)))
    blocks += [
        "To run it again, in the folder that holds this page:",
        html.Code(f"forecast run {trial.name}/config.yaml"),
    ]
    return html.Section(f"{trial.study.name.capitalize()}: {trial.source}", blocks)


def _exhibits(trial: Trial) -> list[Exhibit]:
    """A table that is copied out of the folder still says what it rests on."""
    columns = {"data": trial.source, "simulated": trial.results.manifest.simulated, "quick": trial.quick}
    exhibits = []
    for exhibit in filter(None, trial.study.exhibits(trial)):
        exact = exhibit.exact.assign(**columns, look_ahead=" ".join(exhibit.look_ahead))
        marked = _marked(replace(exhibit, exact=exact), f"{trial.study.name}, {trial.basis}", trial.marks())
        exhibits.append(replace(marked, notes=[*marked.notes, *credit_lines(trial.credit)]))
    return exhibits


def _marked(exhibit: Exhibit, basis: str, own: Sequence[Mark]) -> Exhibit:
    notes, shown = [mark.note for mark in own], exhibit.shown
    if exhibit.look_ahead:
        shown = shown.rename(columns={PAPER: f"{PAPER} (look-ahead)"})
        notes.append(f"Look-ahead. The {PAPER} uses the future: {', '.join(exhibit.look_ahead)}.")
    caption = f"{exhibit.caption} ({basis})" if basis else exhibit.caption
    return replace(exhibit, caption=caption, shown=shown, notes=[*notes, *exhibit.notes])


def _write_table(exhibit: Exhibit, folder: Path) -> Table:
    for suffix in export.SUFFIXES:
        export.write_table(
            Table(exhibit.shown, exhibit.caption, exhibit.notes, exhibit.exact),
            folder / f"{exhibit.file}{suffix}",
        )
    return Table(exhibit.shown, exhibit.caption, exhibit.notes)


def show(trials: Sequence[Trial], not_run: Sequence[str], manifest: Manifest, folder: Path) -> None:
    """Each study's result table, with its claims under it."""
    for trial in trials:
        result = _exhibits(trial)[0]
        verdicts = [sentence(trial, claim) for claim in trial.study.claims]
        terminal.print_table(Table(result.shown, result.caption, verdicts))
    terminal.print_ending(
        [*summary(trials), *_gaps(not_run, manifest)], [], _overall_marks(trials, manifest), folder
    )
