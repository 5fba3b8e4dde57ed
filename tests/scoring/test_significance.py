import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from forecast_cli.scoring.significance import significance
from tests.running import backtest, park
from tests.samples import dataset_of


def compared(ours, theirs, overlap):
    return significance(pd.DataFrame({"a": ours, "b": theirs}), [("a", "b")], overlap).iloc[0]


@pytest.mark.parametrize("overlap", [1, 6])
def test_the_statistic_is_diebold_marianos_with_harveys_correction(overlap):
    ours, theirs = np.random.default_rng(0).exponential([[1.0], [1.5]], (2, 40))
    gain, n = ours - theirs, 40
    centred, lags = gain - gain.mean(), max(2 * (overlap - 1), math.ceil(n ** (1 / 3)))
    variance = centred @ centred + 2 * sum(
        (1 - lag / (lags + 1)) * centred[lag:] @ centred[:-lag] for lag in range(1, lags + 1)
    )
    expected = gain.sum() / variance**0.5 * ((n + 1 - 2 * overlap + overlap * (overlap - 1) / n) / n) ** 0.5
    row = compared(ours, theirs, overlap)
    assert row["statistic"] == pytest.approx(expected)
    assert row["p_value"] == pytest.approx(2 * stats.t.sf(abs(expected), 1.5 * n / (lags + 1)))
    assert row["change"] == pytest.approx(ours.mean() / theirs.mean() - 1)


def test_across_series_it_is_a_paired_t_test():
    ours, theirs = np.random.default_rng(0).exponential([[1.0], [1.5]], (2, 30))
    statistic = (ours - theirs).mean() / (ours - theirs).std(ddof=1) * 30**0.5
    assert compared(ours, theirs, None)["p_value"] == pytest.approx(2 * stats.t.sf(abs(statistic), 29))


@pytest.mark.parametrize(("origins", "overlap"), [(12, 1), (22, 3), (52, 7)])
def test_equally_good_models_are_seldom_told_apart(origins, overlap):
    # Origins that forecast the same periods share their errors.
    errors = np.abs(np.random.default_rng(0).normal(size=(300, 2, origins + overlap - 1)))
    losses = np.lib.stride_tricks.sliding_window_view(errors, overlap, axis=2).mean(axis=3)
    assert np.mean([compared(*pair, overlap)["p_value"] < 0.05 for pair in losses]) < 0.11


@pytest.mark.parametrize(
    ("ours", "overlap", "reason"),
    [
        (np.arange(9.0), 1, "needs 10 origins, and has 9"),
        (np.arange(20.0), 7, "needs 21 origins, and has 20"),
        (np.arange(5.0), None, "needs 10 series"),
        (np.full(30, 2.0), 1, "never varies"),
    ],
)
def test_it_is_declined_with_a_reason(ours, overlap, reason):
    row = compared(ours, np.ones(len(ours)), overlap)
    assert np.isnan(row["p_value"])
    assert reason in row["reason"]


def test_a_run_tests_against_the_baseline_the_best_and_the_same_model_without_keywords():
    table = park()
    results = backtest(
        dataset_of(table["visitors"], search={"tickets": table["tickets"].to_numpy()}),
        model={"type": "arima", "order": [0, 0, 0], "seasonal_order": [0, 1, 1], "search_lags": 1},
        compare=["naive"],
        keyword_gain=True,
        split={"test": 40},
    )
    tests = results.tables["significance"].set_index(["model", "against"])
    assert {("naive", "seasonal_naive"), ("naive", "arima")} < set(tests.index)
    for rival in "seasonal_naive", "arima-no-keywords":
        assert tests.at[("arima", rival), "change"] < -0.5
        assert tests.at[("arima", rival), "p_value"] < 0.01
