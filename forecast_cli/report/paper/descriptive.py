"""The series in numbers, and whether they are stationary."""

import math
import warnings

import numpy as np
import pandas as pd

from forecast_cli.core.text import N_, _
from forecast_cli.report.run import MOMENT, Run
from forecast_cli.report.tables.columns import Headings, frame_of
from forecast_cli.report.tables.formats import numbers, p_cell
from forecast_cli.report.tables.table import Table

MOST_SERIES = 400
LEAST_TESTED = 12
MOST_TESTED = 10_000
"""Choosing ADF's lags takes minutes on far more."""
_STATISTICS = ["n", "missing", "mean", "sd", "min", "median", "max", "skewness", "kurtosis"]
_STATISTICS += ["adf", "adf_p", "adf_lags", "kpss", "kpss_p", "kpss_lags"]
_KPSS_ENDS = {0.01: "<0.01", 0.1: ">0.10"}
_PARTS = {
    "all": "{name}",
    "train": N_("{name}, training"),
    "test": N_("{name}, test"),
    "change": N_("{name}, differenced"),
}


def descriptive(run: Run) -> Table:
    """Return the table of summary statistics and stationarity tests.

    It has a row for each of many series, or else for a lone target, its training and test rows, its first differences
    and each keyword.
    """
    data = run.table("data")
    if run.many:
        series = {(name, "all"): values for name, values in data.groupby("series", sort=False)["actual"]}
        notes = [_("Each row pools all of a series' values, training and test.")]
    else:
        target, origin = run.history()["actual"], run.first_origin
        parts = [target, target[:origin], target[origin + MOMENT :], target.diff()]
        series = {(run.data.target, part): values for part, values in zip(_PARTS, parts, strict=True)}
        if len(searches := run.table("searches")):
            series |= {
                (word, "keyword"): values
                for word, values in searches.groupby("keyword", sort=False)["searches"]
            }
        notes = [
            _(
                "A row pools all the dates unless it names a part. Training ends with {date}.",
                date=run.date_text(origin),
            )
        ]
    rows = pd.DataFrame(
        {"series": name, "part": part} | _describe(values)
        for (name, part), values in list(series.items())[:MOST_SERIES]
    )
    notes.append(
        _(
            "Kurtosis is in excess of the normal's. ADF has a constant and lags chosen by AIC: a small p speaks for "
            "a stationary series. KPSS is around a level: a small p speaks against one."
        )
    )
    if rows.loc[rows["part"] != "change", "missing"].any():
        notes.append(
            _("Gaps are left out, so the tests take the values on either side of one as neighbours.")
        )
    if rows["adf"].isna().any():
        notes.append(_("A dash: too few values, or too little variation."))
    if rows["n"].max() > MOST_TESTED:
        notes.append(_("The tests use the latest {count:,} values.", count=MOST_TESTED))
    if len(series) > len(rows):
        notes.append(_("These are the first {shown} of {count:,} rows.", shown=len(rows), count=len(series)))
    caption = _("Descriptive statistics and tests of stationarity, {span}", span=run.span(data["date"]))
    return Table(_shown(run, rows), caption, notes, rows)


def _describe(values: pd.Series) -> dict[str, float]:
    """Return one series' counts, moments, extremes and stationarity tests, by the names in `_STATISTICS`."""
    sizes = values.agg(["mean", "std", "min", "median", "max", "skew", "kurt"])
    return dict(zip(_STATISTICS, [values.count(), values.isna().sum(), *sizes, *_tests(values)], strict=True))


def _tests(values: pd.Series) -> list[float]:
    """Return the statistic, p-value and lags of the ADF test and then of KPSS, or NaN where they cannot be made."""
    from statsmodels.tsa.stattools import adfuller, kpss

    latest = values.dropna().to_numpy(float)[-MOST_TESTED:]
    # A constant or a straight line leaves nothing to regress.
    if len(latest) < LEAST_TESTED or np.diff(latest).std() <= 1e-9 * latest.std():
        return [math.nan] * 6
    standard = (latest - latest.mean()) / latest.std()
    with warnings.catch_warnings(action="ignore"):  # That KPSS's p is at the end of its table, which we show.
        return [*adfuller(standard, result_object=False)[:3], *kpss(standard, result_object=False)[:3]]


def _shown(run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the statistics as cells, under headings in the reader's language."""
    sizes = {"mean": _("mean"), "sd": _("sd"), "min": _("min"), "max": _("max")}
    # Each series has its own unit, and so its own decimals.
    texts = [numbers(own, [np.abs(own).max()]) for own in rows[list(sizes)].to_numpy()]
    names = [_(_PARTS.get(row.part, "{name}"), name=row.series) for row in rows.itertuples()]
    headings: Headings = {_("series"): names, "n": "n"}
    headings |= zip(sizes.values(), zip(*texts, strict=True), strict=True)
    headings |= {
        _("skewness"): "skewness",
        _("kurtosis"): "kurtosis",
        "ADF": "adf",
        _("ADF p"): "adf_p",
        "KPSS": "kpss",
    }
    headings[_("KPSS p")] = [_KPSS_ENDS.get(p_value) or p_cell(p_value) for p_value in rows["kpss_p"]]
    return frame_of(run, rows, [headings])
