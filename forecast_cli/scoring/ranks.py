"""Models over several datasets: their mean ranks, and whether those differ (Demšar 2006)."""

import math

import pandas as pd

from forecast_cli.scoring.significance import LEVEL

LEAST_MODELS, LEAST_DATASETS = 3, 2


def mean_ranks(errors: pd.DataFrame) -> pd.DataFrame:
    """Return the mean ranks of (dataset, model) errors, with Friedman's test and Nemenyi's difference."""
    from scipy import stats

    datasets, models = errors.shape
    ranks = errors.rank(axis="columns")
    statistic = p_value = critical = math.nan
    if models >= LEAST_MODELS and datasets >= LEAST_DATASETS and ranks.nunique(axis="columns").max() > 1:
        statistic, p_value = stats.friedmanchisquare(*errors.to_numpy().T)
        spread = math.sqrt(models * (models + 1) / (12 * datasets))
        critical = stats.studentized_range.ppf(1 - LEVEL, models, math.inf) * spread
    table = ranks.mean().sort_values(kind="stable").rename_axis("model").reset_index(name="mean_rank")
    return table.assign(datasets=datasets, statistic=statistic, p_value=p_value, critical_difference=critical)


def alike(ranks: pd.DataFrame) -> list[tuple[int, int]]:
    """Return the first and last row of each longest stretch of models that cannot be told apart."""
    means, first = ranks["mean_rank"].to_numpy(), ranks.iloc[0]
    reach = first["critical_difference"] if first["p_value"] < LEVEL else math.inf
    starts: dict[int, int] = {}
    for start, mean in enumerate(means):
        starts.setdefault(int((means - mean < reach).sum()) - 1, start)
    return [(start, end) for end, start in starts.items() if end > start]
