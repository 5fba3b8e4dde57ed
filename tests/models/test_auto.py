from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import forecast_cli as fc
from forecast_cli.core.distribution import SCORES, Prediction
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.models.auto import Auto
from forecast_cli.models.auto.pretrained import WithChronos
from tests.samples import dataset_of, weekly_pattern

pytestmark = pytest.mark.usefixtures("one_thread")


def fitted_to(dataset, horizon=7, **options):
    snapshot = dataset.as_of(len(dataset) - 1, horizon)
    return Auto(**options).fit(snapshot, np.random.default_rng(0)), snapshot


def test_chronos_cannot_sink_the_forecast_by_straying_far_from_it(monkeypatch):
    def always(value):
        return Prediction(np.full((1, 2), value), value + 10 * SCORES[None, :, None] * np.ones(2))

    snapshot = dataset_of(weekly_pattern(40), frequency="monthly").as_of(39, 2)
    ours = SimpleNamespace(demand=lambda *given: always(100.0))

    def beside(value):
        monkeypatch.setattr(WithChronos, "_chronos", lambda *given: always(value))
        return WithChronos(ours, snapshot).demand(snapshot, np.array([39])).point[0, 0]

    assert beside(101.0) == pytest.approx(100.25, abs=0.02)
    assert beside(400.0) == pytest.approx(100)
    assert np.abs(np.diff([beside(value) for value in np.arange(100.0, 140)])).max() < 0.6


@pytest.mark.parametrize(
    "frequency", ["15min", "hourly", "daily", "weekly", "monthly", "quarterly", "yearly"]
)
@pytest.mark.parametrize("rows", [3, 20, 90])
def test_any_history_gives_a_forecast_near_the_data(frequency, rows):
    dataset = dataset_of(np.random.default_rng(0).normal(100, 3, rows), frequency=frequency)
    fitted, snapshot = fitted_to(dataset, 4)
    assert fitted.predict(snapshot) == pytest.approx(np.full(4, 100), rel=0.12)


@pytest.mark.parametrize("flat_rows", [170, 186, 188, 200, 230])
@pytest.mark.parametrize("flat_value", [0, 5])
def test_a_place_that_opened_lately_is_forecast_from_its_open_days(flat_rows, flat_value):
    visitors = np.where(np.arange(280) < flat_rows, flat_value, 50 * weekly_pattern(280))
    fitted, snapshot = fitted_to(dataset_of(visitors))
    assert fitted.predict(snapshot) == pytest.approx(50 * weekly_pattern(7, noise=0), rel=0.25)


def test_a_young_series_that_has_only_grown_goes_on_growing():
    fitted, snapshot = fitted_to(dataset_of(np.arange(100, 220, 12), frequency="quarterly"), 2)
    assert fitted.predict(snapshot) == pytest.approx([220, 232], rel=0.08)


def test_no_member_opens_on_a_closed_day_or_passes_the_capacity():
    visitors = np.minimum(10 * weekly_pattern(140), 1150) * (np.arange(140) % 7 != 4)
    fitted, snapshot = fitted_to(dataset_of(visitors))
    assert fitted.predict(snapshot)[4] == 0
    assert fitted.predict(snapshot).max() == pytest.approx(1150, rel=0.005)
    assert fitted.predict(snapshot).max() <= 1150 + 1e-9


def test_rain_that_only_matters_at_the_rush_hour_is_learnt():
    hours, rng = np.arange(24 * 120), np.random.default_rng(0)
    rain, rush = rng.random(len(hours)) < 0.3, hours % 24 == 8
    truth = np.where(rush, np.where(rain, 400, 1000), 200)
    dataset = dataset_of(
        (truth * rng.lognormal(0, 0.03, len(hours)))[:-240], known={"rain": rain}, frequency="hourly"
    )
    fitted, snapshot = fitted_to(dataset, 240)
    forecast, wet = fitted.predict(snapshot)[rush[-240:]], rain[-240:][rush[-240:]]
    assert forecast[wet].max() < 650 < 850 < forecast[~wet].min()


def test_warmth_that_draws_people_and_heat_that_keeps_them_away():
    rng = np.random.default_rng(0)
    heat = rng.uniform(5, 40, 414)
    truth = 1000 - 2 * (heat - 22) ** 2
    fitted, snapshot = fitted_to(dataset_of(truth[:400] + rng.normal(0, 15, 400), known={"heat": heat}), 14)
    assert np.abs(fitted.predict(snapshot) - truth[400:]).mean() < 45  # A straight line misses by 150.


def test_a_fair_on_the_third_saturday_of_may_is_foreseen_with_no_calendar():
    dates = pd.date_range("2019-01-07", "2024-05-19")
    fair = (dates.month == 5) & (dates.day_of_week == 5) & ((dates.day - 1) // 7 == 2)
    visitors = 1000 * (1 + 2 * fair) * np.random.default_rng(0).lognormal(0, 0.05, len(dates))
    fitted, snapshot = fitted_to(dataset_of(visitors[:-7], start=dates[0]))
    assert list(fitted.predict(snapshot) > 1800) == list(fair[-7:])


def test_the_hours_know_a_holiday_from_earlier_years():
    hours = pd.date_range("2022-01-01", "2024-05-02 23:00", freq="h")
    in_break = Calendar(("CN",)).columns(hours, dataset_of([1], frequency="hourly").frequency)[
        "holiday_break"
    ]
    counts = (
        (100 + 400 * (hours.hour // 6 == 2))
        * (1 + in_break)
        * np.random.default_rng(0).lognormal(0, 0.05, len(hours))
    )
    dataset = dataset_of(counts[:-72], frequency="hourly", start=hours[0], calendar=Calendar(("CN",)))
    fitted, snapshot = fitted_to(dataset, 72)
    assert fitted.predict(snapshot).reshape(3, 24).sum(axis=1) == pytest.approx([4800, 9600, 9600], rel=0.1)


def test_a_new_station_borrows_its_holidays_from_the_others():
    dates, rng = pd.date_range("2021-01-04", "2023-10-07"), np.random.default_rng(0)
    days = Calendar(("CN",)).columns(dates, dataset_of([1]).frequency)
    truth = np.select([days["holiday_break"] > 0, days["day_off"] > 0], [3000, 1200], 1000)
    frame = pd.DataFrame(
        {name: truth * rng.lognormal(0, 0.03, len(dates)) for name in ("a", "b", "new")}, dates
    )
    frame.loc[:"2023-07-01", "new"] = np.nan

    def holiday(**dataset):
        rows = fc.predict(
            {"dataset": dataset | {"holidays": "CN"}, "intervals": False}, frame[:"2023-09-28"], horizon=6
        )
        return rows.forecasts["forecast"][-6:].mean()

    assert holiday(target="new") < 1500 < 2200 < holiday(series="all")


@pytest.mark.parametrize("frequency", ["hourly", "daily", "monthly"])
def test_the_pieces_add_up_to_the_forecast_and_the_weekend_is_the_weekdays_doing(frequency):
    rows = {"hourly": 1344, "daily": 420, "monthly": 70}[frequency]
    dataset = dataset_of(
        10 * weekly_pattern(rows), frequency=frequency, start="2019-07-01", calendar=Calendar(("CN",))
    )
    fitted, snapshot = fitted_to(dataset)
    pieces = fitted.explanation(snapshot)
    np.testing.assert_allclose(np.sum(list(pieces.values()), axis=0), fitted.predict(snapshot))
    assert pieces["level"] == pytest.approx(np.full(7, 1000), rel=0.15)
    if frequency == "daily":
        assert pieces["weekday"] == pytest.approx(10 * weekly_pattern(7, noise=0) - 1000, abs=40)


@pytest.mark.parametrize("frequency", ["daily", "monthly"])
def test_chronos_joins_only_when_asked(frequency):
    pytest.importorskip("chronos", reason="the `pretrained` extra is not installed")
    season = {"daily": 7, "monthly": 12}[frequency]
    truth = 100 + 20 * np.sin(2 * np.pi * np.arange(64) / season)
    dataset = dataset_of(truth[:60] + np.random.default_rng(0).normal(0, 1, 60), frequency=frequency)
    assert "chronos" not in set(fitted_to(dataset, 4)[0].details()["weights"]["member"])
    fitted, snapshot = fitted_to(dataset, 4, pretrained=True)
    assert fitted.details()["weights"]["weight"].sum() == pytest.approx(1)
    assert fitted.predict(snapshot) == pytest.approx(truth[60:], rel=0.06)
    assert not np.array_equal(fitted.predict(snapshot), fitted_to(dataset, 4)[0].predict(snapshot))
    assert "pretrained on public data" in fitted.details()["notes"]["note"][0]
