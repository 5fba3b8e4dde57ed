"""The tables of a paper's results section, from one run."""

from collections.abc import Sequence
from dataclasses import replace

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.report.marks import credit_lines
from forecast_cli.report.paper.ablation import ablation
from forecast_cli.report.paper.descriptive import descriptive
from forecast_cli.report.paper.differences import diebold_mariano
from forecast_cli.report.paper.errors import errors
from forecast_cli.report.paper.keywords import keywords
from forecast_cli.report.paper.steps import chosen_steps
from forecast_cli.report.tables.table import Table
from forecast_cli.report.view import View
from forecast_cli.runs.results import Results


def paper_tables(results: Results, steps: Sequence[int] = ()) -> dict[str, Table | str]:
    """By the stems of their files. One that the run cannot give is a sentence that says why."""
    view = _backtest(results)
    shown = chosen_steps(view, steps)
    found = {
        "descriptive": descriptive(view),
        "keywords": keywords(view),
        "errors": errors(view, shown),
        "diebold_mariano": diebold_mariano(view, shown),
        "ablation": ablation(view),
    }
    return {
        name: _marked(table, view) if isinstance(table, Table) else table for name, table in found.items()
    }


def _backtest(results: Results) -> View:
    kind = results.manifest.kind
    if kind in ("sweep", "reproduce"):
        raise InputError(_("this folder holds several runs. Name one of the run folders inside it."))
    if kind != "run":
        raise InputError(
            _("this is from `forecast {kind}`, which has no test. Give one from `forecast run`.", kind=kind)
        )
    view = View(results)
    if not view.ranked or any(view.table(name).empty for name in ("data", "forecasts", "steps")):
        raise InputError(_("this run has no scores of a leak-free model, so there are no tables to make."))
    return view


def _marked(table: Table, view: View) -> Table:
    """A table that is copied out of its folder still says what it rests on."""
    assert table.exact is not None
    marks = view.marks(*table.exact.get("model", ()))
    caption = table.caption
    if view.manifest.simulated:
        caption = _("{caption} (simulated data)", caption=caption)
    return replace(
        table,
        caption=caption,
        notes=[*(mark.note for mark in marks), *table.notes, *credit_lines(view.data.credit)],
        exact=table.exact.assign(simulated=view.manifest.simulated).reset_index(drop=True),
    )
