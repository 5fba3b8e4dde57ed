"""The size of an error, in figures."""

import pandas as pd

from forecast_cli.core.names import LAST_YEAR
from forecast_cli.core.text import N_, _
from forecast_cli.report.counts import percent
from forecast_cli.report.run import Run
from forecast_cli.report.tables.formats import higher_or_lower


def miss(run: Run, model: str) -> str:
    """Return the leading series' MAE, in its own unit and as a share of its mean. Empty if it was not scored."""
    if (rows := run.of_lead("metrics", model=model, part=run.part)).empty:
        return ""
    row = with_mae_over_mean(run, rows, model, run.lead).iloc[0]
    size, share = run.with_unit(run.error_text(row.mae)), percent(row.mae_over_mean)
    return _("{value} ({share} of the mean)", value=size, share=share) if share else size


def weighed_miss(run: Run, rows: pd.DataFrame) -> str:
    """Return the weighted absolute percentage error (WAPE) as text, without a network's sums.

    It is all errors over all actual values, so that a closed or tiny series counts for as little as it is.
    """
    rows = rows[rows["actual"].notna() & ~rows["series"].isin(run.sums)]
    size = rows["actual"].abs().sum()
    return percent((rows["actual"] - rows["forecast"]).abs().sum() / size) if size else ""


def against_rule(run: Run, model: str, rule: str) -> str:
    """Return a sentence that sets a model's error on the leading series beside a baseline's, if both were scored."""
    errors = run.of_lead("metrics", part=run.part).set_index("model")["mae"]
    if model == rule or not errors.get(rule, 0) > 0:
        return ""
    change = higher_or_lower(errors[model] / errors[rule] - 1)
    words = (
        N_("The error is {change} than that of the usual rule: last year, times recent growth.")
        if rule == LAST_YEAR
        else N_(
            "The error is {change} than that of seasonal naive, which repeats the value of {season} before."
        )
    )
    return _(words, change=change, season=run.frequency.counted(run.frequency.season))


def with_mae_over_mean(run: Run, scores: pd.DataFrame, model: str, series: str = "") -> pd.DataFrame:
    """Return rows of metrics.csv with each MAE as a share of its series' mean, which one empty day cannot swell."""
    means = scores["series"].map(run.judged_means(model, series))
    return scores.assign(mae_over_mean=scores["mae"] / means.where(means > 0))


def worst_first(rows: pd.DataFrame) -> pd.DataFrame:
    """Return forecasts with their `error`, from the largest in size."""
    return rows.eval("error = forecast - actual").sort_values(
        "error", key=abs, ascending=False, kind="stable"
    )
