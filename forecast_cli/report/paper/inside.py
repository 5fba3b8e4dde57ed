"""Inside the models: the errors of their parts, the worth of their inputs, and the settings that they chose."""

from dataclasses import replace

import pandas as pd

from forecast_cli.core.text import _
from forecast_cli.report.labels import shown_label
from forecast_cli.report.run import Run
from forecast_cli.report.tables import details
from forecast_cli.report.tables.columns import frame_of
from forecast_cli.report.tables.formats import numbers
from forecast_cli.report.tables.table import Table


def _of_lead(run: Run, name: str, caption: str) -> tuple[pd.DataFrame, str]:
    """Return a table's rows and its caption. Of many series they are the largest one's, which the caption names."""
    named = _("{whose}: {note}", whose=run.lead, note=caption) if run.many else caption
    return run.of_lead(name), named


def parts(run: Run) -> Table | None:
    """Return the test errors of each component and member, if any model has some."""
    rows, caption = _of_lead(run, "parts", _("Test errors of each component or member"))
    if rows.empty:
        return None
    rows = rows.dropna(subset="actual").eval("bias = forecast - actual").eval("mae = abs(bias)")
    groups = rows.groupby(["model", "part"], sort=False)
    spreads = groups[["actual", "forecast"]].std().add_suffix("_sd")
    exact = groups[["mae", "bias"]].mean().join(spreads).reset_index()
    headings = {
        "mae": "MAE",
        "bias": _("bias"),
        "actual_sd": _("sd of actual"),
        "forecast_sd": _("sd of forecast"),
    }
    columns = {_("model"): exact["model"], _("part"): exact["part"].map(shown_label)}
    columns |= {heading: numbers(exact[name], exact["mae"]) for name, heading in headings.items()}
    note = _(
        "These are of the first repeat, over all steps. A member is scored against the series, and a component against "
        "its values in a decomposition through the end of the test. A flat forecast has an sd far below the actual's."
    )
    return Table(pd.DataFrame(columns), caption, [note], exact, grouped=True)


def importance(run: Run) -> Table | None:
    """Return each model's inputs from the most important, if the config asked for them."""
    rows, caption = _of_lead(run, "importance", _("Permutation importance of each input"))
    if rows.empty:
        return None
    frame = frame_of(run, rows, ["model", {_("input"): "input"}, "change"])
    note = _(
        "The change is in test MAE when that input is shuffled over the test, with no refit. Inputs that move "
        "together can stand in for each other, and then each seems to matter less."
    )
    return Table(frame, caption, [note], rows if run.many else rows.drop(columns="series"), grouped=True)


def settings(run: Run) -> Table | None:
    """Return what each model was tuned to, or chose by itself."""
    table = details.settings(run)
    return table and replace(
        table, notes=[_("At the last fit of the first repeat.")], exact=run.results.tables["settings"]
    )
