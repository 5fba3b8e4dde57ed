"""Whether the models' errors differ by more than luck."""

import math
from collections.abc import Sequence

import pandas as pd

from forecast_cli.core.text import N_, _
from forecast_cli.report.labels import from_to, shown_label
from forecast_cli.report.paper.errors import ALL_STEPS
from forecast_cli.report.paper.steps import about_origins
from forecast_cli.report.run import MEASURES, Run
from forecast_cli.report.tables.formats import ABSENT
from forecast_cli.report.tables.scores import about_dates, measure_texts, p_text
from forecast_cli.report.tables.table import Table
from forecast_cli.scoring.significance import LEVEL, Losses, holm

POWERS = {"absolute": 1, "squared": 2}
_LOSSES = {"absolute": N_("absolute"), "squared": N_("squared")}


def _losses(run: Run, step: int | None = None, loss: str = "absolute") -> Losses:
    rows, split = run.table("forecasts"), run.results.config["split"]
    if step:
        rows = rows[rows["step"] == step]
    if run.many:
        rows = rows.assign(scale=rows["series"].map(_scales(run)))
    # Errors at step h are related while their origins are under h periods apart.
    overlap = math.ceil((step or split["horizon"]) / (split["step"] or split["horizon"]))
    return Losses.of(rows, overlap, [r.name for r in run.manifest.models if r.is_random], POWERS[loss])


def differences(
    run: Run, pairs: list[tuple[str, str]], step: int | None = None, loss: str = "absolute"
) -> pd.DataFrame:
    """A test of each pair, at one step or over all of them. Holm's correction is over the pairs."""
    tests = _losses(run, step, loss).tests(pairs)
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
    reasons = filter(None, tests["reason"].unique())
    return [*notes, *(_("No p-value where {reason}.", reason=shown_label(reason)) for reason in reasons)]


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

    pooled = from_to("1", str(horizon))
    columns = {
        _("step"): list(tests["step"].replace(ALL_STEPS, pooled)),
        _("loss"): [_(_LOSSES[loss]) for loss in tests["loss"]],
        _("model"): list(tests["model"]),
        _("statistic"): [ABSENT if pd.isna(value) else f"{value:z.2f}" for value in tests["statistic"]],
        **({} if run.many else {_("textbook p"): p_texts(tests["p_textbook"])}),
        "p": p_texts(tests["p_value"]),
        _("Holm's p"): p_texts(tests["p_holm"]),
    }
    bold = [(row, len(columns) - 1) for row, p_value in enumerate(tests["p_holm"]) if p_value < LEVEL]

    notes = [
        _("A positive statistic means that {main} has the lower loss, absolute or squared.", main=main),
        _(
            "Holm's p is corrected for the models tested at that step on that loss, and is bold below {level}.",
            level=LEVEL,
        ),
        *about_dates(run),
        *about_origins(run),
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
                "The statistic and the textbook p are Diebold and Mariano's, with Harvey's correction. That p is "
                "too small where errors overlap or persist, so nothing is marked by it."
            )
        )
    return Table(pd.DataFrame(columns), caption, notes, tests, bold, grouped=True)


def confidence_set(run: Run) -> Table | str:
    if len(run.ranked) < 2:
        return _("There is no model confidence set: it needs scores of two leak-free models.")
    losses, measure = _losses(run), MEASURES[run.measure]
    rows = losses.confidence_set(run.ranked)
    frame = pd.DataFrame(
        {
            _("model"): run.ranked,
            measure: measure_texts(run.judged.loc[run.ranked, run.measure], run.measure),
            "p": p_texts(rows["p_value"]),
            _("in the set"): [
                _("not tested") if pd.isna(row.p_value) else _("yes") if row.kept else _("no")
                for row in rows.itertuples()
            ],
        }
    )
    notes = [
        _(
            "The set holds the models that cannot be told from the best by {measure}, over all steps. While some "
            "pair differs after Bonferroni's correction, the worse of the clearest pair leaves it.",
            measure=measure,
        ),
        *about_origins(run),
        *about_test(run, losses.tests([(name, run.ranked[0]) for name in run.ranked])),
    ]
    bold = [(row, 0) for row in rows.index[rows["p_value"] >= LEVEL]]
    return Table(frame, _("The {level:.0%} model confidence set", level=1 - LEVEL), notes, rows, bold)
