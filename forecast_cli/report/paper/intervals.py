"""How often each model's intervals held the actual value, and how wide they were."""

import pandas as pd

from forecast_cli.core.distribution import RANGES
from forecast_cli.core.text import _
from forecast_cli.report.run import Run
from forecast_cli.report.tables.columns import Headings, frame_of
from forecast_cli.report.tables.formats import numbers
from forecast_cli.report.tables.table import Table


def intervals(run: Run) -> Table | None:
    """Return the coverage, mean width and interval score of each model at each level, if the run has intervals."""
    if "lower_80" not in run.forecasts:
        return None
    rows = run.with_scales(judged=True).dropna(subset=["actual", "lower_80"])
    blocks = {}
    for level in RANGES:
        lower, upper = rows[f"lower_{level}"], rows[f"upper_{level}"]
        miss = (rows["actual"] - rows["actual"].clip(lower, upper)).abs()
        sizes = pd.DataFrame(
            {"width": upper - lower, "interval_score": upper - lower + miss * 200 / (100 - level)}
        )
        sizes = sizes.div(rows["scale"] if run.many else 1, axis="index")
        blocks[level] = sizes.assign(coverage=miss == 0).groupby(rows["model"], sort=False).mean()
    exact = pd.concat(blocks, names=["level"]).reset_index()
    levels = {_("nominal level"): list(exact["level"].map("{}%".format))}
    scores: Headings = {
        _("coverage"): "coverage",
        _("mean width"): numbers(exact["width"]),
        _("interval score"): numbers(exact["interval_score"]),
    }
    note = _(
        "The interval score is Winkler's: the width, plus 10 times any miss at 80% and 40 times at 95%. "
        "All steps are pooled, and many series are scaled as for MASE."
    )
    return Table(
        frame_of(run, exact, [levels, "model", scores]),
        _("Prediction intervals on the test"),
        [note],
        exact,
        grouped=True,
    )
