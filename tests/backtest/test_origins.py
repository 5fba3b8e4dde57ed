import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecast_cli.backtest.plan import backtest_plan, unscored_note
from forecast_cli.config.split import Split
from forecast_cli.core.errors import InputError
from tests.running import backtest, job_of
from tests.samples import dataset_of, weekly_pattern

HUNDRED_DAYS = dataset_of(np.arange(100), start="2024-01-01")


def plan_of(dataset=HUNDRED_DAYS, intervals=False, **split):
    return backtest_plan(dataset, Split(**split), intervals)


@pytest.mark.parametrize("test", [0.1, 10, "2024-03-31", "2024年3月31日"])
def test_the_first_origin_is_the_row_before_the_test_span(test):
    assert plan_of(test=test).origins == list(range(89, 99))


def test_a_test_date_inside_a_month_takes_that_month():
    months = dataset_of(np.arange(36), frequency="monthly", start="2020-01-01")
    assert (
        plan_of(months, test="2022-10-15").origins == plan_of(months, test="2022Q4").origins == [32, 33, 34]
    )


def test_origins_advance_by_the_horizon_and_the_rest_is_reported():
    plan = plan_of(test=10, horizon=4)
    assert plan.origins == [89, 93]
    assert "2 days, 2024-04-08 to 2024-04-09" in unscored_note(plan, HUNDRED_DAYS)[0]
    assert unscored_note(plan_of(test=10, horizon=4, step=2), HUNDRED_DAYS) == []


def test_refit_counts_periods_and_not_origins():
    blocks = plan_of(test=15, horizon=3, refit=6).blocks
    assert [block.origins for block in blocks] == [(84, 87), (90, 93), (96,)]
    assert len(plan_of(test=15, horizon=3).blocks) == 1


@given(st.integers(1, 10), st.integers(1, 10), st.integers(10, 90), st.sampled_from(["never", 1, 7]))
def test_calibration_comes_first_and_changes_no_scored_fit(horizon, step, test, refit):
    split = {"horizon": horizon, "step": step, "test": test, "refit": refit}
    blocks = plan_of(intervals=True, **split).blocks
    assert tuple(block for block in blocks if not block.calibrates) == plan_of(**split).blocks
    origins = [origin for block in blocks for origin in block.origins]
    assert origins == sorted(set(origins))
    assert origins[0] >= 0
    assert origins[-1] + horizon <= 99 < origins[-1] + horizon + step


@pytest.mark.parametrize(
    ("split", "told"),
    [
        ({"test": 3, "horizon": 7}, "3 test rows, fewer than the horizon of 7"),
        ({"test": "2030-01-01"}, "2024-01-01 to 2024-04-09"),
        ({"test": 99}, "102 needed for a test of 99, 100 given"),
        ({"test": 2024}, "write 2024-01"),
    ],
)
def test_a_split_that_does_not_fit_says_why(split, told):
    with pytest.raises(InputError, match=told):
        plan_of(**split)


def test_each_forecast_is_dated_and_paired_with_its_actual():
    rows = backtest(HUNDRED_DAYS, split={"test": 6, "horizon": 3}).tables["forecasts"]
    assert list(rows["model"].unique()) == ["naive", "seasonal_naive"]
    naive = rows[rows["model"] == "naive"]
    assert list(naive["date"]) == list(pd.date_range("2024-04-04", "2024-04-09"))
    assert list(naive["origin"].dt.day) == [3, 3, 3, 6, 6, 6]
    assert list(naive["step"]) == [1, 2, 3, 1, 2, 3]
    assert list(naive["actual"]) == [94, 95, 96, 97, 98, 99]
    assert list(naive["forecast"]) == [93, 93, 93, 96, 96, 96]


def test_a_gap_may_be_an_origin_but_is_never_scored():
    target = np.arange(100.0)
    target[[50, 95]] = np.nan
    tables = backtest(dataset_of(target), split={"test": 10}).tables
    naive = tables["forecasts"].query("model == 'naive'")
    assert list(np.flatnonzero(naive["actual"].isna())) == [5]
    assert naive["forecast"].iloc[6] == 88  # The gap took the value of a week before.
    scores = tables["metrics"].query("model == 'naive'").set_index("part")
    assert (scores.at["test", "n"], scores.at["test", "mae"]) == (9, pytest.approx((8 * 1 + 8) / 9))
    assert scores.at["train", "n"] == 88


def test_a_filled_value_is_never_a_training_target(monkeypatch):
    target = weekly_pattern(120)
    target[[30, *range(50, 75)]] = np.nan
    seen = []

    def train(self, samples, rng):
        seen.append(len(samples.targets))
        return lambda rows: rows[:, :1], {}

    monkeypatch.setattr("forecast_cli.models.elm.plain.Elm.train", train)
    backtest(dataset_of(target), model={"type": "elm", "lags": 2}, split={"test": 10})
    # Of 110 rows, 26 are missing, and the first two of each stretch have no real past to read.
    assert seen == [110 - 26 - 2 - 2]


def test_a_falling_count_has_no_negative_forecast_or_bound():
    target = np.maximum(np.linspace(300, 1, 120) + np.random.default_rng(0).normal(0, 6, 120), 0)
    target[-12:] = 0
    model = {"type": "arima", "order": [0, 1, 0], "drift": True}
    rows = backtest(dataset_of(target), model=model, split={"test": 10, "horizon": 5}, intervals=True)
    assert (rows.tables["forecasts"].query("model == 'arima'")[["forecast", "lower_95"]] == 0).all(axis=None)
    signed = backtest(dataset_of(target - 1), model=model, split={"test": 10, "horizon": 5})
    assert signed.tables["forecasts"]["forecast"].min() < -5


def test_a_model_draws_the_same_whatever_else_is_in_the_run():
    def forecasts(**settings):
        rows = backtest(dataset_of(weekly_pattern()), **settings).tables["forecasts"].query("model == 'elm'")
        return rows.pivot_table("forecast", "date", "repeat")

    alone, among = forecasts(model="elm"), forecasts(model="naive", compare=["elm"], repeats=2)
    assert alone[0].equals(among[0])
    assert not among[1].equals(among[0])


def test_a_test_span_with_nothing_observed_is_refused():
    target = np.arange(100.0)
    target[90:99] = np.nan
    with pytest.raises(InputError, match="no observed value"):
        job_of(dataset_of(target), split={"test": 10, "horizon": 3})
