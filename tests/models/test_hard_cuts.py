"""`auto` where a forecast or its range could be absurd: collapses, recoveries, slips and closures."""

import numpy as np
import pandas as pd
import pytest
from dateutil.easter import easter

import forecast_cli as fc
from forecast_cli.core.periods import Frequency
from forecast_cli.core.shocks import disrupted

DAYS = pd.date_range("2023-01-02", periods=420)
WEEK = np.where(DAYS.day_of_week >= 5, 1.3, 1.0) * np.random.default_rng(0).lognormal(0, 0.04, len(DAYS))


def predicted(values, horizon, dates=DAYS, **dataset):
    frame = (
        values
        if isinstance(values, pd.DataFrame)
        else pd.Series(values, dates[: len(values)], name="visitors")
    )
    return fc.predict({"dataset": dataset}, frame, horizon=horizon)


def as_read(dataset):
    rows = fc.run({"dataset": dataset, "model": "naive", "intervals": False}).tables["data"]
    return rows.set_index("date")["actual"]


@pytest.fixture(scope="module")
def australia(real_exports):
    target = "Number of movements ;  Short-term Visitors arriving ;"
    return as_read({"path": real_exports / "abs_arrivals.xlsx", "sheet": "Data1", "target": target})


@pytest.fixture(scope="module")
def hong_kong(public_data):
    def cut(start, end, horizon):
        dataset = {"name": "hongkong_daily", "search": [], "holidays": "CN", "start": start, "end": end}
        return fc.predict({"dataset": dataset}, horizon=horizon)

    return cut


def test_a_recovery_is_followed(australia):
    ours, last_value = [], []
    for cut in pd.date_range("2022-03", "2023-09", periods=8).to_period("M").to_timestamp():
        actual = australia[cut:].to_numpy()[:4]
        forecast = fc.predict({"intervals": False}, australia[:cut], horizon=3).forecasts["forecast"]
        ours.append(np.abs(forecast - actual[1:]).mean())
        last_value.append(np.abs(actual[0] - actual[1:]).mean())
    assert np.mean(ours) < 0.75 * np.mean(last_value)


def test_a_collapse_is_followed_and_named(australia, real_exports):
    result = fc.predict({}, australia[:"2020-04"], horizon=1)
    assert result.forecasts["forecast"][0] < 30_000 and result.forecasts["lower_95"][0] <= 3440
    assert any("Since 2020-0" in note for note in result.notes)
    subway = {"path": real_exports / "mta_unsorted.csv", "target": "Subways: Total Estimated Ridership"}
    assert (
        fc.predict({"dataset": subway | {"end": "2020-04-10"}}, horizon=14).forecasts["forecast"].max()
        < 700_000
    )


def test_ranges_stay_within_reason_as_a_border_reopens(hong_kong):
    rows = hong_kong("2022", "2023-02-12", 14).forecasts
    assert rows["upper_95"].max() < 400_000


def test_the_range_of_a_holiday_total_is_one_that_staffing_can_use(hong_kong):
    total = hong_kong("2023", "2025-04-15", 21).tables["breaks"].iloc[-1]
    assert total["periods"] == 5
    assert 500_000 < total["lower_80"] < total["upper_80"] < 1.6 * total["lower_80"]


def test_the_dip_on_the_lunar_new_years_eve_is_learnt(hong_kong):
    eve = hong_kong("2023-02-06", "2026-01-31", 16).forecasts.iloc[-1]
    assert eve["date"] == pd.Timestamp("2026-02-16")
    assert eve["forecast"] < 115_000  # It was 84,307.


def test_a_dummy_that_ends_gives_no_confident_forecast_far_outside_all_experience(public_data):
    rows = as_read({"name": "japan_from_china", "search": [], "end": "2023-02"}).to_frame()
    rows = rows.reindex(pd.date_range(rows.index[0], periods=len(rows) + 3, freq=pd.infer_freq(rows.index)))
    rows["pandemic"] = ((rows.index >= "2020-02") & rows["actual"].notna()).astype(int)
    forecasts = predicted(rows, 3, target="actual", known="pandemic").forecasts
    assert forecasts["forecast"].max() < rows["actual"].max()


def test_each_tail_of_a_metros_range_has_its_share(public_data):
    config = {
        "dataset": {"name": "shanghai_metro", "holidays": "CN"},
        "split": {"test": 728, "horizon": 7, "refit": 364},
    }
    rows = fc.run(config).forecasts.query("model == 'auto'")
    for share in ((rows["actual"] < rows["lower_95"]).mean(), (rows["actual"] > rows["upper_95"]).mean()):
        assert 0.01 < share < 0.045


def test_the_mean_of_occasional_groups_is_their_mean():
    rng = np.random.default_rng(0)
    groups = (rng.random(420) < 0.15) * rng.integers(20, 47, 420)
    result = predicted(groups, 28)
    assert result.forecasts["mean"].mean() == pytest.approx(groups.mean(), rel=0.3)
    assert result.tables["totals"]["mean"][0] == pytest.approx(28 * groups.mean(), rel=0.3)


def test_days_under_a_cap_that_was_lifted_do_not_narrow_the_range():
    demand = 9000 * WEEK**3.5
    saturday = predicted(
        np.where(np.arange(420) < 404, np.minimum(demand, 15_000), demand), 6
    ).forecasts.iloc[-1]
    assert saturday["lower_95"] < 9000 * 1.3**3.5 < saturday["upper_95"]


def test_two_months_of_history_give_a_wide_range_for_the_next():
    rows = predicted(1000 * WEEK[:60], 30).forecasts
    assert ((rows["upper_95"] - rows["lower_95"]) / rows["forecast"]).between(0.12, 1).all()


def test_two_zeros_at_the_end_are_an_assumption_and_the_range_reaches_the_usual_level():
    result = predicted(np.append(280_000 * WEEK[:-2], [0, 0]), 4)
    assert list(result.forecasts["forecast"] > 0) == [False, False, True, True]
    assert result.forecasts["upper_80"].min() > 250_000
    assert "delete them" in result.manifest.assumptions[0]


def test_a_slip_in_the_last_row_harms_no_range():
    clean, slipped = (
        predicted(np.append(280_000 * WEEK[:-1], last), 7).forecasts for last in (360_000, 3_600_000)
    )
    for column in ("forecast", "lower_95", "upper_95"):
        np.testing.assert_allclose(slipped[column], clean[column], rtol=0.05)


def test_months_and_weekends_that_have_no_rows_are_closed_and_said_to_be():
    months = pd.date_range("2021-05", "2024-09", freq="MS")
    months = months[months.month.isin(range(5, 10))]
    summers = predicted(
        np.array(20_000 - 1500 * np.abs(months.month - 7) + months.year % 2 * 100), 10, months
    )
    assert list(summers.forecasts["forecast"] > 0) == [False] * 7 + [True] * 3
    assert summers.forecasts["forecast"].iloc[-1] == pytest.approx(20_000, rel=0.05)
    weekdays = predicted(np.where((np.arange(420) > 363) & (DAYS.day_of_week >= 5), np.nan, 1000 * WEEK), 3)
    assert list(weekdays.forecasts["forecast"] > 0) == [False, False, True]
    assert all("closed" in result.manifest.assumptions[0] for result in (summers, weekdays))


def test_months_follow_easter():
    months = pd.date_range("2012-01", "2024-04", freq="MS")
    weeks = [pd.date_range(easter(year), periods=8) - pd.Timedelta(days=4) for year in range(2012, 2025)]
    days = pd.Series(1, np.concatenate(weeks)).resample("MS").sum().reindex(months, fill_value=0)
    truth = 8000 + 600 * days.to_numpy()
    noisy = truth * np.random.default_rng(0).lognormal(0, 0.01, len(months))
    assert list(predicted(noisy[:-2], 2, months, holidays="DE").forecasts["forecast"]) == pytest.approx(
        truth[-2:], rel=0.1
    )


def test_the_range_of_a_month_that_was_never_recorded_allows_for_a_season_of_its_own():
    months = pd.date_range("2020-01", "2024-03", freq="MS")
    truth = np.resize([65, 65, 90, 110, 130, 150, 200, 210, 140, 120, 80, 85], len(months))
    totals = pd.Series(truth, months).groupby(months.year).cumsum()[:-3]
    table = totals[totals.index.month > 1].to_frame("n")
    rows = fc.predict({"dataset": {"cumulative": "year"}}, table, horizon=3).forecasts
    assert (rows["lower_95"][:2] < 60).all()
    assert rows["upper_95"].iloc[2] - rows["lower_95"].iloc[2] < 15


def test_years_of_next_to_nothing_at_the_start_are_set_aside_but_a_first_winter_is_not():
    days = np.arange(1500)
    park = np.exp(-2 * np.cos(2 * np.pi * days / 365.25)) * np.random.default_rng(0).lognormal(0, 0.1, 1500)
    assert not disrupted(park, Frequency.DAILY).any()
    border = np.where(days < 700, 500, 90_000) * np.random.default_rng(0).lognormal(0, 0.1, 1500)
    assert list(disrupted(border, Frequency.DAILY)[[0, 699, 800]]) == [True, True, False]


@pytest.mark.parametrize("name", ["daily", "weekly", "monthly", "quarterly"])
@pytest.mark.parametrize("year", [0.3, 4.3])
def test_a_collapse_is_found_at_any_frequency_and_a_deep_season_is_none(name, year):
    frequency = Frequency.named(name)
    years = np.arange(frequency.periods(8 * 365)) * frequency.days / 365.25
    ordinary = np.exp(np.sin(2 * np.pi * years)) * np.random.default_rng(0).lognormal(0, 0.03, len(years))
    assert not disrupted(ordinary, frequency).any()
    found = years[
        disrupted(ordinary * np.where(years < year, 1, np.clip((years - year - 1), 0.05, 1)), frequency)
    ]
    assert (found[0], found[-1]) == pytest.approx((year, year + 1.8), abs=0.3)
