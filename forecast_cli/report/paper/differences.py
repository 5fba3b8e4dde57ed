"""Whether the models' errors differ by more than luck."""

import math
from collections.abc import Sequence

import pandas as pd

from forecast_cli.core.notices import notice
from forecast_cli.core.text import N_, _
from forecast_cli.report.labels import from_to
from forecast_cli.report.paper.errors import ALL_STEPS, in_bold
from forecast_cli.report.paper.steps import about_origins
from forecast_cli.report.run import Run
from forecast_cli.report.tables.columns import Headings, frame_of
from forecast_cli.report.tables.formats import fixed, yes_or_no
from forecast_cli.report.tables.scores import about_dates, about_no_test, measure_texts
from forecast_cli.report.tables.table import Table
from forecast_cli.scoring.significance import LEVEL, Losses, holm

POWERS = {N_("absolute"): 1, N_("squared"): 2}


def overlap_of(run: Run, step: int | None = None) -> int:
    """Return how many origins in a row have related errors: at step h, those that are under h periods apart."""
    return math.ceil((step or run.horizon) / (run.config["split"]["step"] or run.horizon))


def _losses(run: Run, step: int | None = None, loss: str = "absolute") -> Losses:
    """Return the models' absolute or squared losses on the judged series, at one step or over all of them."""
    rows, random = run.with_scales(judged=True), [r.name for r in run.records if r.is_random]
    return Losses.of(
        rows[rows["step"] == step] if step else rows, overlap_of(run, step), random, POWERS[loss]
    )


def differences(
    run: Run, pairs: list[tuple[str, str]], step: int | None = None, loss: str = "absolute"
) -> pd.DataFrame:
    """Return a row with the test of each pair, at one step or over all. Holm's correction is over the pairs."""
    tests = _losses(run, step, loss).tests(pairs)
    return tests.assign(p_holm=holm(tests["p_value"].astype(float)))


def significant(tests: pd.DataFrame, frame: pd.DataFrame) -> list[tuple[int, int]]:
    """Return the places of the significant tests in the frame's last column, which is Holm's p."""
    return in_bold(tests[["p_holm"]] < LEVEL, frame.shape[1] - 1)


def about_test(run: Run, tests: pd.DataFrame) -> list[str]:
    """Return the notes on which test gave the p-values, how it treats repeats, and why any is lacking."""
    if run.many:
        notes = [_("The test is a two-sided paired t-test over the series, with errors scaled as for MASE.")]
    else:
        notes = [
            _(
                "p is from a two-sided Diebold-Mariano test with a cosine estimate of the long-run variance, "
                "which holds its level with few origins and with errors that persist."
            )
        ]
    if run.judged.loc[[*tests["model"], *tests["against"]], "repeats"].max() > 1:
        notes.append(
            _("A random model's loss is its mean over the repeats, whose spread adds to the variance.")
        )
    return notes + about_no_test(tests["reason"])


def diebold_mariano(run: Run, steps: Sequence[int]) -> Table | str:
    """Return the table of each rival's test against the main model, by step and loss, or why there is none."""
    main, horizon = run.main, run.horizon
    pairs = [(r.name, main) for r in run.records if r.name in run.ranked and r.name != main]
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

    pooled = from_to("1", str(horizon))
    names: Headings = {
        _("step"): tests["step"].replace(ALL_STEPS, pooled),
        _("loss"): map(_, tests["loss"]),
    }
    textbook = {} if run.many else {_("textbook statistic"): "statistic", _("textbook p"): "p_textbook"}
    ours: Headings = {"t": "t_value", _("degrees"): [fixed(each, 1) for each in tests["degrees"]]}
    frame = frame_of(run, tests, [names, "model", textbook, ours, "p_value", "p_holm"])

    notes = [
        _("A positive statistic means that {main} has the lower loss, absolute or squared.", main=main),
        _(
            "Holm's p is corrected for the models tested at that step on that loss, and is bold below {level}.",
            level=LEVEL,
        ),
        *about_dates(run),
        about_origins(run),
        *about_test(run, tests),
    ]
    if horizon > 1:
        notes.append(_("The rows for {steps} test each origin's mean loss over those steps.", steps=pooled))
    if run.many:
        caption = _("Paired t-tests against {main}, by step", main=main)
    else:
        caption = _("Diebold-Mariano tests against {main}, by step", main=main)
        notes.append(
            _(
                "The textbook columns are Diebold and Mariano's, with Harvey's correction and no allowance for seeds. "
                "That p is too small where errors overlap or persist, so nothing is marked by it. p goes with t."
            )
        )
    return Table(frame, caption, notes, tests, significant(tests, frame), grouped=True)


def confidence_set(run: Run) -> Table | str:
    """Return the table of the model confidence set, or a sentence on why there is none."""
    if len(run.ranked) < 2:
        return _("There is no model confidence set: it needs scores of two leak-free models.")
    losses, measure = _losses(run), run.measure_name
    rows = losses.confidence_set(run.ranked)
    verdicts = rows["kept"].map(yes_or_no).mask(rows["p_value"].isna(), _("not tested"))
    errors = measure_texts(run.judged.loc[run.ranked, run.measure], run.measure)
    frame = frame_of(run, rows, ["model", {measure: errors}, "p_value", {_("in the set"): verdicts}])
    notes = [
        _(
            "The set holds the models that cannot be told from the best by {measure}, over all steps. The worst "
            "leaves it while it differs from a better one after Bonferroni's correction.",
            measure=measure,
        ),
        about_origins(run),
        *about_test(run, losses.tests([(name, run.best) for name in run.ranked])),
    ]
    if rows["kept"].all():
        notes.insert(
            0,
            notice(
                "no_power",
                "The test has no power here: it cannot tell even the worst model from the best. That does not show "
                "the models to be alike. Use more origins, more repeats or fewer models.",
            ),
        )
    bold = in_bold(rows[["p_value"]] >= LEVEL, 0)
    return Table(frame, _("The {level:.0%} model confidence set", level=1 - LEVEL), notes, rows, bold)
