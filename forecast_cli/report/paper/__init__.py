"""The tables of a paper's results section, from one run."""

from collections.abc import Sequence
from dataclasses import replace

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.report.marks import credit_lines
from forecast_cli.report.paper.ablation import ablation
from forecast_cli.report.paper.descriptive import descriptive
from forecast_cli.report.paper.differences import confidence_set, diebold_mariano
from forecast_cli.report.paper.errors import errors
from forecast_cli.report.paper.keywords import keywords
from forecast_cli.report.paper.steps import chosen_steps
from forecast_cli.report.paper.study import StudyRuns, datasets_table, marked, ranks_table
from forecast_cli.report.run import Run
from forecast_cli.report.tables.table import Table
from forecast_cli.runs.folder import dataset_folders
from forecast_cli.runs.results import Results


def paper_tables(results: Results, steps: Sequence[int] = ()) -> dict[str, Table | str]:
    """By the stems of their files. One that the run cannot give is a sentence that says why."""
    if results.manifest.kind == "study":
        return _of_a_study(StudyRuns(results), steps)
    run = _backtest(results)
    shown = chosen_steps(run, steps)
    found = {
        "descriptive": descriptive(run),
        "keywords": keywords(run),
        "errors": errors(run, shown),
        "diebold_mariano": diebold_mariano(run, shown),
        "confidence_set": confidence_set(run),
        "ablation": ablation(run),
    }
    return {name: _marked(table, run) if isinstance(table, Table) else table for name, table in found.items()}


def _of_a_study(study: StudyRuns, steps: Sequence[int]) -> dict[str, Table | str]:
    """The tables over all datasets, and then each one's own, named after its folder."""
    if not study.runs:
        raise InputError(_("this run has no scores of a leak-free model, so there are no tables to make."))
    chosen_steps(max(study.runs.values(), key=lambda run: run.manifest.horizon), steps)
    whole = {"datasets": datasets_table(study), "ranks": ranks_table(study)}
    found = {
        name: marked(table, study) if isinstance(table, Table) else table for name, table in whole.items()
    }
    folders = dataset_folders(study.results.config)
    for dataset, run in study.runs.items():
        own = paper_tables(run.results, [step for step in steps if step <= run.manifest.horizon])
        for name, table in own.items():
            if isinstance(table, Table):
                caption = _("{whose}: {note}", whose=dataset, note=table.caption)
                found[f"{folders[dataset]}_{name}"] = replace(table, caption=caption)
    return found


def _backtest(results: Results) -> Run:
    kind = results.manifest.kind
    if kind in ("sweep", "reproduce"):
        raise InputError(_("this folder holds several runs. Name one of the run folders inside it."))
    if kind != "run":
        raise InputError(
            _("this is from `forecast {kind}`, which has no test. Give one from `forecast run`.", kind=kind)
        )
    run = Run(results)
    if not run.ranked or any(run.table(name).empty for name in ("data", "forecasts", "steps")):
        raise InputError(_("this run has no scores of a leak-free model, so there are no tables to make."))
    return run


def _marked(table: Table, run: Run) -> Table:
    """A table that is copied out of its folder still says what it rests on."""
    assert table.exact is not None
    marks = run.marks(*table.exact.get("model", ()))
    caption = table.caption
    if run.manifest.simulated:
        caption = _("{caption} (simulated data)", caption=caption)
    return replace(
        table,
        caption=caption,
        notes=[*(mark.note for mark in marks), *table.notes, *credit_lines(run.data.credit)],
        exact=table.exact.assign(simulated=run.manifest.simulated).reset_index(drop=True),
    )
