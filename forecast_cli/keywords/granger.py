"""Keywords whose past improves on the target's own."""

import warnings
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.keywords.base import Selection, Stage
from forecast_cli.keywords.pairs import LEAST_PAIRS, tested

MOST_LAGS, ROWS_PER_LAG = 14, 6


class Granger(Stage):
    """Keep the keywords that Granger-cause the target, by an F test."""

    type: Literal["granger"] = "granger"
    alpha: float = Field(0.05, gt=0, le=1)
    """The p-value that a keyword must stay below."""
    lags: int | None = Field(None, ge=1, le=100)
    """Past periods of the target and of the keyword. Default: the target's own best number by BIC, up to 14."""
    difference: bool = True
    """Test the changes, not the levels. Any two series with a trend seem to cause each other."""

    def select(self, snapshot: Snapshot, rng: np.random.Generator) -> Selection:
        """Return the keywords whose p-value is below `alpha`, scored by their F statistic."""
        target, searches = snapshot.actual, snapshot.search[: len(snapshot)].T
        if self.difference:
            target, searches = np.diff(target), np.diff(searches)
        lags = self.lags or _best_lags(target)
        statistics, p_values = np.array([_f_test(target, search, lags) for search in searches]).T
        return tested(
            snapshot, statistics, p_values < self.alpha, "not significant", p_value=p_values, lags=lags
        )


def _lagged(values: Array, lags: int) -> Array:
    """Return a row per period: its value, then those before it. They are scaled, so units decide no rank."""
    seen = values[~np.isnan(values)]
    standard = (values - seen.mean()) / (seen.std() or 1.0) if len(seen) else values
    return sliding_window_view(np.append(np.full(lags, np.nan), standard), lags + 1)[:, ::-1]


def _complete(*columns: Array) -> tuple[Array, Array]:
    """Return, on the rows with no gap, the first column, and a constant followed by the others."""
    table = np.hstack(columns)
    table = table[~np.isnan(table).any(axis=1)]
    return table[:, 0], np.column_stack([np.ones(len(table)), table[:, 1:]])


def _regression(wanted: Array, inputs: Array) -> Any:
    """Return statsmodels' fit by ordinary least squares."""
    from statsmodels.regression.linear_model import OLS

    with warnings.catch_warnings(action="ignore"):  # Lags may repeat each other. The test goes by their rank.
        return OLS(wanted, inputs).fit()


def _best_lags(target: Array) -> int:
    """Return the target's own order by BIC. Had the keyword a say, its p-value would be the best of many."""
    most = min(MOST_LAGS, len(target) // ROWS_PER_LAG)
    while most > 1 and len(_complete(_lagged(target, most))[0]) < (ROWS_PER_LAG - 2) * most:
        most -= 1  # Each gap takes as many rows as there are lags.
    if most <= 1:
        return 1
    wanted, inputs = _complete(_lagged(target, most))
    return min(range(1, most + 1), key=lambda lags: _regression(wanted, inputs[:, : lags + 1]).bic)


def _f_test(target: Array, search: Array, lags: int) -> tuple[float, float]:
    """Return the F statistic and the p-value of adding the keyword's lags, or NaN where there can be no test."""
    wanted, inputs = _complete(_lagged(target, lags), _lagged(search, lags)[:, 1:])
    if len(wanted) < inputs.shape[1] + LEAST_PAIRS or np.ptp(wanted) == 0:
        return np.nan, np.nan
    both, alone = _regression(wanted, inputs), _regression(wanted, inputs[:, : lags + 1])
    if both.df_resid == alone.df_resid or alone.mse_resid < 1e-20:
        return np.nan, np.nan
    return both.compare_f_test(alone)[:2]
