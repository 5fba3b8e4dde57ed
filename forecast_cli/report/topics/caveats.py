"""What tempers a backtest's verdict: a test span unlike the rest, and a last value that does better."""

import math

import pandas as pd

from forecast_cli.core.last_year import WHOLE_WEEKS
from forecast_cli.core.text import _
from forecast_cli.report.counts import percent
from forecast_cli.report.run import MOMENT, Run
from forecast_cli.runs.long_tables import labelled

UNLIKE = 4
"""A level this many times above or below the usual is another regime."""
YEARS_BACK = 5


def last_value_gain(run: Run) -> float:
    """Return the share of the error that repeating the last value would save, over the best model asked for."""
    error, last = run.errors[_best_asked_for(run)], last_value_error(run)
    return 1 - last / error if last < 0.999 * error else 0


def _best_asked_for(run: Run) -> str:
    """Return the best leak-free model, passing over any baseline that was added other than seasonal naive."""
    added = [r.name for r in run.records if r.role == "baseline" and r.name != run.baseline]
    return min(run.ranked, key=added.__contains__)


def last_value_error(run: Run) -> float:
    """Return the error of the naive forecast, which repeats each origin's last value, by the ranking's measure."""
    data, rows = run.table("data"), labelled(run.with_scales(judged=True))
    last = data[["series"]].assign(origin=data["date"], last=data.groupby("series")["actual"].ffill())
    rows = rows[rows["model"] == _best_asked_for(run)].merge(last)
    errors = (rows["actual"] - rows["last"]).abs() / (rows["scale"] if run.many else 1)
    return errors.groupby(rows["series"]).mean().mean()


def last_value_wins(run: Run) -> str:
    """Return the sentence that the last value beats every model that was asked for, or nothing if it does not."""
    if not (gain := last_value_gain(run)):
        return ""
    return _(
        "No model beats the last value: repeating it has an error {share} lower than that of the best, {model}.",
        share=percent(gain),
        model=_best_asked_for(run),
    )


def unlike_the_rest(run: Run) -> str:
    """Return a sentence if the test span's level is far above or below the usual one.

    It is set against the same span in earlier years, so that a low season is not taken for a collapse.
    """
    if run.many and not run.has_total:
        return ""
    actual, dates = run.history()["actual"], run.of_lead("forecasts")["date"]
    before, test = actual[: dates.min() - MOMENT], actual[dates.min() : dates.max()]
    year = run.frequency.periods(WHOLE_WEEKS)
    backs = range(year * math.ceil(len(test) / year), len(before) + 1, year)[:YEARS_BACK]
    earlier = [before.tail(back).head(len(test)) for back in backs] or [before]
    level, usual = test.mean(), pd.Series([span.mean() for span in earlier]).max()
    if not (usual > 0 and actual.min() >= 0) or usual / UNLIKE <= level <= usual * UNLIKE:
        return ""
    return _(
        "The test span is unlike the rest: it averages {level} per {period}, against {usual} before. These "
        "scores say little about ordinary times; `dataset.end` or `split.test` chooses another span.",
        level=run.amount(level),
        usual=run.amount(usual),
        period=run.frequency.noun,
    )
