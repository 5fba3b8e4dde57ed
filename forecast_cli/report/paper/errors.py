"""Model by step by metric."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forecast_cli.core.text import _
from forecast_cli.report.labels import from_to
from forecast_cli.report.paper.steps import about_origins, about_repeats
from forecast_cli.report.remarks import failure_lines, shareable
from forecast_cli.report.run import Run
from forecast_cli.report.run_tables import MEASURES
from forecast_cli.report.tables.formats import plus_minus
from forecast_cli.report.tables.scores import SCORES, about_dates, measure_texts
from forecast_cli.report.tables.table import Table

ALL_STEPS = "all"


def with_spread(rows: pd.DataFrame, measure: str) -> list[str]:
    """Return one measure's cells, each with its spread over the repeats."""
    means, spreads = (measure_texts(rows[name], measure, rows["mae"]) for name in (measure, f"{measure}_sd"))
    return list(map(plus_minus, means, spreads))


def in_bold(is_best: pd.DataFrame, first_column: int) -> list[tuple[int, int]]:
    """Return the places of the true cells, in a table where these columns begin at `first_column`."""
    return [(row, column + first_column) for row, column in np.argwhere(is_best)]


def errors(run: Run, steps: Sequence[int]) -> Table:
    """Return each model's errors at each of these steps, and over all steps."""
    models = [record.name for record in sorted(run.records, key=lambda record: bool(record.look_ahead))]
    blocks = {str(step): run.table("steps").query("step == @step").set_index("model") for step in steps}
    pooled, about_pooled = from_to("1", str(run.horizon)), ""
    if run.horizon > 1:
        blocks[ALL_STEPS] = run.judged
        about_pooled = _(
            "The rows for {steps} pool all of those steps. Each other row is one step alone.", steps=pooled
        )
    columns = [*SCORES, "first_date", "last_date"]
    blocks = {
        step: block.filter(models, axis="index").reindex(columns=columns) for step, block in blocks.items()
    }
    rows = pd.concat(blocks, names=["step", "model"]).reset_index()
    rows["look_ahead"] = rows["model"].isin(run.leaky)

    frame = pd.DataFrame(
        {_("step"): rows["step"].replace(ALL_STEPS, pooled), _("model"): rows["model"]}
        | {name: with_spread(rows, measure) for measure, name in MEASURES.items()}
    )
    honest = rows[list(MEASURES)].where(~rows["look_ahead"])
    bold = in_bold(honest == honest.groupby(rows["step"]).transform("min"), 2)

    first = _(
        "Step 1 is {period} ahead. The lowest leak-free error is in bold.", period=run.frequency.counted(1)
    )
    notes = [first, about_origins(run), *about_dates(run), about_pooled]
    if (run.judged["mape_n"] < run.judged["n"]).any():
        notes.append(_("MAPE leaves out the points whose actual value is zero."))
    notes += [about_repeats(rows["repeats"]), *shareable(failure_lines(run.manifest.failures), run.config)]
    caption = _("Test errors by model and step: {subject}", subject=run.subject(len(run.scored_series)))
    return Table(frame, caption, notes, rows, bold, grouped=True)
