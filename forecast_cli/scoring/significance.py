"""Whether one model's lower error is more than luck: the Diebold-Mariano test, and Holm's correction."""

import math

import numpy as np
import pandas as pd

MIN_POINTS = 10
COLUMNS = ["model", "against", "n", "change", "statistic", "p_value", "reason"]


def significance(losses: pd.DataFrame, pairs: list[tuple[str, str]], overlap: int | None) -> pd.DataFrame:
    """`losses` has a column per model, and a row per origin or, with no `overlap`, per series.

    `overlap` is how many origins in a row forecast the same period. `change` is negative when
    `model` has the lower error.
    """
    rows = []
    for model, against in dict.fromkeys(pairs):
        if model != against and {model, against} <= set(losses.columns):
            ours, theirs = losses[[model, against]].dropna().to_numpy().T
            change = ours.mean() / theirs.mean() - 1 if theirs.any() else np.nan
            rows.append((model, against, len(ours), change, *_test(ours, theirs, overlap)))
    return pd.DataFrame(rows, columns=COLUMNS)


def holm(p_values: pd.Series) -> pd.Series:
    """Corrected for how many there are. A test that was declined does not count."""
    from statsmodels.stats.multitest import multipletests

    made = p_values.dropna()
    corrected = multipletests(made, method="holm")[1] if len(made) else []
    return pd.Series(corrected, made.index, dtype=float).reindex(p_values.index)


def _test(ours: np.ndarray, theirs: np.ndarray, overlap: int | None) -> tuple[float, float, str]:
    needed = max(MIN_POINTS, 3 * (overlap or 1))
    if len(ours) < needed:
        return (
            math.nan,
            math.nan,
            f"the test needs {needed} {'origins' if overlap else 'series'}, and has {len(ours)}",
        )
    if np.ptp(ours - theirs) <= 1e-12 * theirs.mean():
        return math.nan, math.nan, "the difference in error never varies"
    from scipy import stats

    if overlap is None:
        paired = stats.ttest_rel(ours, theirs)
        return float(paired.statistic), float(paired.pvalue), ""
    from statsmodels.tsa.stattools import diebold_mariano_test

    count = len(ours)
    # Bartlett's weights discount the longer lags, so they must reach well past the overlap.
    lags = max(2 * (overlap - 1), math.ceil(count ** (1 / 3)))
    statistic = diebold_mariano_test(
        np.zeros(count), ours, theirs, lags=lags, criterion="mae", harvey_adj=True, horizon=overlap
    ).statistic
    # A variance from many lags is noisy. With n - 1 degrees of freedom, a 5% test rejects far more ties.
    return float(statistic), float(2 * stats.t.sf(abs(statistic), 1.5 * count / (lags + 1))), ""
