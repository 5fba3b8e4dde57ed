"""The tables of a paper's results section, from one run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _, listed
from forecast_cli.report.marks import marks
from forecast_cli.report.paper import inside
from forecast_cli.report.paper.ablation import ablation
from forecast_cli.report.paper.descriptive import descriptive
from forecast_cli.report.paper.differences import confidence_set, diebold_mariano
from forecast_cli.report.paper.errors import errors
from forecast_cli.report.paper.intervals import intervals
from forecast_cli.report.paper.keywords import keywords
from forecast_cli.report.paper.span import PartOfTest
from forecast_cli.report.paper.steps import chosen_steps
from forecast_cli.report.paper.study import StudyRuns, datasets_table, ranks_table
from forecast_cli.report.run import Run, credits_of
from forecast_cli.report.tables.table import Table
from forecast_cli.runs.folder import dataset_folders
from forecast_cli.runs.provenance import not_audited
from forecast_cli.runs.results import Results

_OF_ALL_ROWS = ("descriptive", "keywords", "settings")


def paper_tables(results: Results, steps: Sequence[int] = ()) -> dict[str, Table | str]:
    """Return a backtest's or a study's tables by the stems of their files.

    In place of one that the run cannot give, there may be a sentence that says why.
    """
    if results.manifest.kind == "study":
        return _of_a_study(StudyRuns(results), steps)
    run = _backtest(results)
    shown, whole = chosen_steps(run, steps), Run(results.whole) if isinstance(results, PartOfTest) else run
    found = {
        "descriptive": descriptive(whole),
        "keywords": keywords(whole),
        "errors": errors(run, shown),
        "diebold_mariano": diebold_mariano(run, shown),
        "confidence_set": confidence_set(run),
        "ablation": ablation(run),
        "intervals": intervals(run),
        "settings": inside.settings(whole),
        "parts": inside.parts(run),
        "importance": inside.importance(run),
    }
    return _marked(found, [run])


def _of_a_study(study: StudyRuns, steps: Sequence[int]) -> dict[str, Table | str]:
    """Return the tables over all datasets, and then each dataset's own, named after its folder."""
    if not study.runs:
        raise InputError(_("this run has no scores of a leak-free model, so there are no tables to make."))
    chosen_steps(max(study.runs.values(), key=lambda run: run.horizon), steps)
    found = _marked(
        {"datasets": datasets_table(study), "ranks": ranks_table(study)}, list(study.runs.values())
    )
    folders = dataset_folders(study.results.config)
    for dataset, run in study.runs.items():
        own = paper_tables(run.results, [step for step in steps if step <= run.horizon])
        for name, table in own.items():
            if isinstance(table, Table):
                caption = _("{whose}: {note}", whose=dataset, note=table.caption)
                found[f"{folders[dataset]}_{name}"] = replace(table, caption=caption)
    return found


def _backtest(results: Results) -> Run:
    """Return the results as a `Run`, or raise an error unless they are one backtest with a leak-free score."""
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


def _marked(found: Mapping[str, Table | str | None], runs: list[Run]) -> dict[str, Table | str]:
    """Return the tables with what they rest on, so that one which is copied out of its folder still says so."""
    simulated = any(run.manifest.simulated for run in runs)
    records = {record.name: record for run in runs for record in run.records}
    credits = credits_of(runs)
    spans = [run.span(run.forecasts["date"]) for run in runs if isinstance(run.results, PartOfTest)]

    def marked(name: str, table: Table) -> Table:
        """Return one table with notes on its marks, its test span and its sources, and with a column `simulated`."""
        shown = [records[model] for model in dict.fromkeys(table.exact.get("model", ()))]
        notes = [mark.note for mark in marks(simulated, any(record.look_ahead for record in shown))]
        if spans and name not in _OF_ALL_ROWS:
            notes.append(_("Only part of the test is scored: {spans}.", spans=listed(dict.fromkeys(spans))))
        return replace(
            table,
            caption=_("{caption} (simulated data)", caption=table.caption) if simulated else table.caption,
            notes=[*notes, *not_audited(shown), *table.notes, *credits],
            exact=table.exact.assign(simulated=table.exact.get("simulated", simulated)).reset_index(
                drop=True
            ),
        )

    return {
        name: marked(name, each) if isinstance(each, Table) else each for name, each in found.items() if each
    }
