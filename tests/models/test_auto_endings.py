"""`auto` on series whose last rows could be read in more than one way, and on what it can only have seen once."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forecast_cli.core.distribution import range_of
from forecast_cli.models.auto import Auto
from tests.samples import dataset_of, days_near, predicted

pytestmark = pytest.mark.usefixtures("one_thread")


def test_two_days_of_strikes_are_no_new_level_and_that_is_said(real):
    tube = real("london_tfl", "tube")
    result = predicted(tube[:"2022-03-03"], 7, holidays="GB")
    assert result.forecasts["forecast"].mean() == pytest.approx(tube["2022-03-04":][:7].mean(), rel=0.25)
    assert any("2022-03-03" in sentence for sentence in result.manifest.assumptions)


def test_two_days_of_a_typhoon_do_not_lower_the_next_months(real):
    arrivals = real("hongkong_arrivals_tree", "total")
    rows = predicted(arrivals[:"2025-09-24"], 90, holidays=["HK", "CN"]).forecasts[14:]
    assert rows["forecast"].sum() == pytest.approx(arrivals[rows["date"]].sum(), rel=0.15)


@pytest.mark.parametrize("end", ["2024-02-26", "2024-08-26"])
def test_rows_that_were_lost_at_random_are_no_closures_a_year_later(real, end):
    passengers = real("india_air_passengers", "domestic")[:end]
    assert predicted(passengers, 35, holidays="IN").forecasts["forecast"].min() > 300_000


def test_the_lull_at_the_turn_of_the_year_is_expected_and_then_over():
    dates = pd.date_range("2022-06", "2025-01-20")
    is_lull = (dates.strftime("%m-%d") >= "12-23") | (dates.strftime("%m-%d") <= "01-03")
    riders = days_near(1000, dates) * np.where(is_lull, 0.55, 1)
    before, after = (
        predicted(riders[:end], 14, holidays="MX").forecasts for end in ("2024-12-18", "2025-01-02")
    )
    assert before["forecast"][6:].sum() == pytest.approx(riders[before["date"][6:]].sum(), rel=0.08)
    assert np.abs(after["forecast"] / riders[after["date"]].to_numpy() - 1).mean() < 0.07


def test_one_summer_is_enough_to_expect_another(real):
    rows = predicted(real("helsinki_zoo", "visitors")[:"2019-01-31"], 200, holidays="FI").forecasts
    assert 2200 < rows.set_index("date")["forecast"]["2019-07"].mean() < 5500


@pytest.mark.parametrize("calendar", [{"holidays": "AU-VIC"}, {}])
def test_a_place_that_was_never_shut_is_above_zero_with_a_range(real, calendar):
    station = real("melbourne_pedestrians", "Southern Cross Station")[:"2015-12-31"]
    days = (
        predicted(station, 72, **calendar)
        .forecasts.set_index("date")[["forecast", "upper_95"]]
        .resample("D")
        .sum()
    )
    assert (days["forecast"] > 300).all() and (days["upper_95"] > 1.3 * days["forecast"]).all()


@pytest.mark.parametrize(
    ("name", "column", "place", "end", "day"),
    [
        ("bristol_museums", "M Shed", "GB", "2018-07-05", "2018-07-09"),
        ("fukui_dinosaur_museum", "reserved_visitors", "JP", "2026-07-13", "2026-07-22"),
    ],
)
def test_an_inferred_closure_is_named_and_its_range_reaches_an_open_day(real, name, column, place, end, day):
    result = predicted(real(name, column)[:end], 28, holidays=place)
    assert any(day in sentence for sentence in result.manifest.assumptions)
    assert result.forecasts.set_index("date")["upper_95"][day] > 0.25 * real(name, column)[day]


@pytest.mark.parametrize(("start", "least"), [("2023", 2.4), ("2024", 1.6)])
def test_a_festival_keeps_its_dates(start, least):
    dates = pd.date_range(start, "2025-09-20")
    usual = days_near(1000, dates, 0)
    visitors = days_near(1000, dates, 0.1) * np.where((dates.month == 9) & dates.day.isin([17, 18, 19]), 3, 1)
    times = (
        predicted(visitors[:"2025-08-31"], 20).forecasts["forecast"].to_numpy()[-5:] / usual[-5:].to_numpy()
    )
    assert times[[0, 4]] == pytest.approx([1, 1], abs=0.15)
    assert (least < times[1:4]).all() and (times[1:4] < 3.4).all(), times


def growth_by_day_and_by_month(days, **dataset):
    totals = (predicted(days, 365, **dataset), predicted(days, 12, frequency="monthly", **dataset))
    return [result.forecasts["forecast"].sum() / days[-365:].sum() - 1 for result in totals]


def test_days_and_months_agree_on_next_year(real):
    by_day, by_month = growth_by_day_and_by_month(real("madrid_bicimad", "users")[:"2017"], holidays="ES")
    assert by_day == pytest.approx(by_month, abs=0.05)


def test_days_and_months_agree_on_steady_growth():
    dates = pd.date_range("2022", "2023-12-31")
    by_day, by_month = growth_by_day_and_by_month(days_near(1000, dates) * 1.2 ** (np.arange(730) / 365))
    assert by_day == pytest.approx(by_month, abs=0.05)
    assert 0.1 < by_month < 0.23


def test_what_rain_does_to_an_hour_is_put_down_to_the_rain():
    hours, rng = pd.date_range("2024-03-04", periods=71 * 24, freq="h"), np.random.default_rng(0)
    rain, rush = rng.random(len(hours)) < 0.25, hours.hour.isin([7, 8, 9])
    counts = np.where(rush, np.where(rain, 400, 1000), 300) * rng.lognormal(0, 0.04, len(hours))
    table = pd.DataFrame({"n": np.append(counts[:-24], [np.nan] * 24), "rain": rain * 1}, hours)

    def at_eight(is_raining):
        table.iloc[-24:, 1] = (np.arange(24) == 8) * is_raining
        pieces = predicted(table, 24, target="n", known="rain").tables["explain"]
        return pieces[pieces["date"] == hours[-16]].set_index("effect")["change"]

    change = at_eight(1) - at_eight(0)
    assert change.sum() < -400
    assert change["known"] == pytest.approx(change.sum(), rel=0.1)


def test_a_collapse_is_followed_in_a_short_history():
    months = pd.Series(
        [390, 440, 470, 520, 610, 660, 630, 620, 17, 19], pd.date_range("2023", periods=10, freq="MS")
    )
    assert predicted(100 * months.rename("n"), 2).forecasts["forecast"][0] < 4000
    days = days_near(1000, pd.date_range("2024", periods=35)) * np.where(np.arange(35) < 27, 1, 0.03)
    assert predicted(days, 7).forecasts["forecast"].mean() < 100


@pytest.mark.parametrize("rows", [200, 900])
def test_a_flow_that_has_stayed_low_for_a_month_stays_low_but_may_return(rows):
    visitors = days_near(10_000, pd.date_range("2022", periods=rows))
    last_week = predicted(visitors * np.where(np.arange(rows) < rows - 30, 1, 0.02), 28).forecasts[-7:]
    assert last_week["forecast"].mean() < 600
    assert last_week["upper_95"].mean() > 1500


def test_the_mean_of_coaches_on_one_day_in_five():
    rng = np.random.default_rng(0)
    coaches = pd.Series(
        (rng.random(400) < 0.2) * rng.integers(35, 46, 400), pd.date_range("2023", periods=400), name="n"
    )
    assert predicted(coaches, 14).forecasts["mean"].mean() == pytest.approx(coaches.mean(), rel=0.25)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    frequency=st.sampled_from(["daily", "weekly", "monthly", "quarterly"]),
    seasons=st.sampled_from([3, 6, 9]),
    factor=st.sampled_from([0, 0.02, 0.3, 0.7, 1.5, 4]),
    lasts=st.sampled_from([1, 2, 3, 6]),
    ended=st.sampled_from([0, 1, 3]),
)
def test_after_a_dip_spike_closure_or_plateau_the_forecast_lies_between_the_two_levels(
    frequency, seasons, factor, lasts, ended
):
    season = {"daily": 7, "weekly": 52, "monthly": 12, "quarterly": 4}[frequency]
    rows = seasons * season * (8 if frequency == "daily" else 1)
    usual = 1000 * (1 + 0.25 * np.sin(2 * np.pi * np.arange(rows + 4) / season))
    values = usual[:rows] * np.random.default_rng(rows).lognormal(0, 0.03, rows)
    values[rows - ended - lasts : rows - ended] *= factor
    snapshot = dataset_of(values, frequency=frequency).as_of(rows - 1, 4)
    (prediction,) = Auto().fit(snapshot, None).distributions([snapshot])
    times = prediction.point / usual[rows:]
    assert 0.4 * min(factor, 1) <= times.mean() <= 1.35 * max(factor, 1)
    if ended >= max(lasts, 3):
        assert times.mean() == pytest.approx(1, abs=0.25)
    assert range_of(prediction.quantiles, 95)[1].max() < 5000 * max(factor, 1)
