"""Whether the models' errors differ by more than luck."""

import math
from collections.abc import Sequence

import pandas as pd

from forecast_cli.core.text import N_, _
from forecast_cli.report.labels import from_to
from forecast_cli.report.paper.errors import ALL_STEPS
from forecast_cli.report.paper.steps import about_origins
from forecast_cli.report.run import Run
from forecast_cli.report.tables.formats import ABSENT
from forecast_cli.report.tables.scores import p_text
from forecast_cli.report.tables.table import Table
from forecast_cli.scoring.significance import MIN_POINTS, holm, significance

POWERS = {"absolute": 1, "squared": 2}
LEVEL = 0.05
_HEADINGS = {
    "absolute": (N_("absolute: statistic"), N_("absolute: p"), N_("absolute: Holm's p")),
    "squared": (N_("squared: statistic"), N_("squared: p"), N_("squared: Holm's p")),
}


def differences(
    run: Run, pairs: list[tuple[str, str]], step: int | None = None, loss: str = "absolute"
) -> pd.DataFrame:
    """A test of each pair, at one step or over all of them. Holm's correction is over the pairs."""
    rows, split = run.table("forecasts"), run.results.config["split"]
    if step:
        rows = rows[rows["step"] == step]
    errors = (rows["actual"] - rows["forecast"]).abs()
    if run.many:
        errors /= rows["series"].map(_scales(run))
    losses = (
        (errors ** POWERS[loss]).groupby([rows["series" if run.many else "origin"], rows["model"]]).mean()
    )
    # Errors at step h are related while their origins are under h periods apart.
    overlap = math.ceil((step or split["horizon"]) / (split["step"] or split["horizon"]))
    tests = significance(losses.unstack(), pairs, None if run.many else overlap)
    return tests.assign(p_holm=holm(tests["p_value"].astype(float)))


def _scales(run: Run) -> pd.Series:
    """What MASE divides by, for each series that the overall scores cover."""
    rows = run.table("metrics", part="test")
    return (rows["mae"] / rows["mase"]).groupby(rows["series"]).first().reindex(run.scored_series)


def p_texts(p_values: pd.Series) -> list[str]:
    return [p_text(p_value) or ABSENT for p_value in p_values]


def about_test(run: Run, tests: pd.DataFrame) -> list[str]:
    if run.many:
        notes = [_("The test is a two-sided paired t-test over the series, with errors scaled as for MASE.")]
        declined = _("A dash: the test needs {least} series, and a difference that varies.", least=MIN_POINTS)
    else:
        notes = [
            _(
                "The test is Diebold and Mariano's, two-sided, with Harvey's correction and a Newey-West variance. "
                "For n origins and L lags, its t distribution has 1.5 n / (L + 1) degrees of freedom."
            )
        ]
        declined = _(
            "A dash: the test needs {least} origins, three times as many as overlap, and a difference that varies.",
            least=MIN_POINTS,
        )
    if run.judged.loc[[*tests["model"], *tests["against"]], "repeats"].max() > 1:
        notes.append(_("A random model's loss is its mean over the repeats."))
    return [*notes, declined] if tests["p_value"].isna().any() else notes


def diebold_mariano(run: Run, steps: Sequence[int]) -> Table | str:
    main, horizon = run.main, run.manifest.horizon
    pairs = [(r.name, main) for r in run.manifest.models if r.name in run.ranked and r.name != main]
    if main not in run.ranked or not pairs:
        return _("There is no Diebold-Mariano table: it needs scores of the main model and of a rival.")
    blocks: dict[str, int | None] = {str(step): step for step in steps}
    blocks |= {ALL_STEPS: None} if horizon > 1 else {}
    tests = pd.concat(
        {
            (name, loss): differences(run, pairs, step, loss)
            for name, step in blocks.items()
            for loss in POWERS
        },
        names=["step", "loss"],
    ).reset_index(["step", "loss"])

    pooled, parts = from_to("1", str(horizon)), dict(list(tests.groupby("loss")))
    first = parts["absolute"]
    columns = {_("step"): list(first["step"].replace(ALL_STEPS, pooled)), _("model"): list(first["model"])}
    bold = []
    for loss, (statistic, plain, corrected) in _HEADINGS.items():
        rows = parts[loss]
        columns[_(statistic)] = [ABSENT if pd.isna(value) else f"{value:z.2f}" for value in rows["statistic"]]
        columns |= {_(plain): p_texts(rows["p_value"]), _(corrected): p_texts(rows["p_holm"])}
        bold += [(row, len(columns) - 1) for row, p_value in enumerate(rows["p_holm"]) if p_value < LEVEL]

    notes = [
        _("A positive statistic means that {main} has the lower loss, absolute or squared.", main=main),
        _(
            "Holm's p is corrected for the models tested at that step on that loss, and is bold below {level}.",
            level=LEVEL,
        ),
        *about_origins(run),
        *about_test(run, tests),
    ]
    if horizon > 1:
        notes.append(_("The rows for {steps} test each origin's mean loss over those steps.", steps=pooled))
    if run.many:
        caption = _("Paired t-tests against {main}, by step", main=main)
    else:
        caption = _("Diebold-Mariano tests against {main}, by step", main=main)
    return Table(pd.DataFrame(columns), caption, notes, tests, bold, grouped=True)
