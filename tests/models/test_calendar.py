"""The calendar model, on made-up series whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forecast_cli.core.bounds import capacity
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.calendar.days import OwnDay
from forecast_cli.models.calendar import CalendarModel
from tests.samples import dataset_of

pytestmark = pytest.mark.usefixtures("one_thread")
CHINA = Calendar(("CN",))


def commuters(rows, seed=0):
    """From a Monday: 1,000 on weekdays and 600 at weekends, with 2% noise."""
    return np.where(np.arange(rows) % 7 < 5, 1000, 600) * np.random.default_rng(seed).lognormal(0, 0.02, rows)


def forecast(dataset, horizon=7, origin=None, fit_at=None, **options):
    origin = len(dataset) - 1 if origin is None else origin
    fitted = CalendarModel(**options).fit(dataset.as_of(fit_at or origin, horizon), None)
    return fitted.predict(dataset.as_of(origin, horizon))


def effects_of(dataset):
    fitted = CalendarModel().fit(dataset.as_of(len(dataset) - 1, 1), None)
    return fitted.details()["effects"].set_index("effect")["change"]


def test_it_learns_holidays_and_make_up_days_and_says_what_they_do():
    dates = pd.date_range("2021-01-04", "2023-10-08")
    days = CHINA.columns(dates, dataset_of([1]).frequency)
    truth = np.select([days["holiday_break"] > 0, days["day_off"] > 0], [3000, 1500], 1000)
    dataset = dataset_of(truth * np.random.default_rng(0).lognormal(0, 0.02, len(dates)), calendar=CHINA)
    # Eight days off from 29 September, and then a Saturday and a Sunday at work.
    assert list(truth[-10:]) == [3000] * 8 + [1000] * 2
    assert forecast(dataset, 14, len(dates) - 15) == pytest.approx(truth[-14:], rel=0.08)
    average_day = (5 * 1000 + 2 * 1500) / 7
    changes = effects_of(dataset)[["Tuesday", "Saturday", "国庆节", "make-up workday"]]
    assert list((1 + changes) * average_day) == pytest.approx([1000, 1500, 3000, 1000], rel=0.05)


def test_a_first_holiday_is_forecast_as_a_weekend():
    dataset = dataset_of(commuters(70), start="2023-07-17", calendar=CHINA)
    assert forecast(dataset, 12)[7:] == pytest.approx([600] * 5, rel=0.1)  # Monday 2 to Friday 6 October


def test_months_follow_the_lunar_new_year_as_it_drifts():
    months = dataset_of(np.ones(110), frequency="monthly", start="2011-01-01", calendar=CHINA)
    truth = 1000 + 60 * months.calendar_columns(110)["lunar_festival"]
    dataset = replace(months, target=months.target * truth * np.random.default_rng(0).lognormal(0, 0.01, 110))
    assert truth[-2] > truth[-1] and truth[-14] < truth[-13]  # January in 2020, but February in 2019
    assert forecast(dataset, 2, 107) == pytest.approx(truth[-2:], rel=0.05)


def test_two_weeks_are_enough_for_the_weekly_pattern():
    assert forecast(dataset_of(commuters(14))) == pytest.approx([1000] * 5 + [600] * 2, rel=0.1)


def test_hours_keep_their_rush_their_weekend_and_their_closed_nights():
    hours = np.arange(24 * 35)
    truth = (hours % 24 > 5) * np.where(hours // 24 % 7 < 5, 500 + 900 * (hours % 24 == 8), 300)
    dataset = dataset_of(truth * np.random.default_rng(0).lognormal(0, 0.02, len(hours)), frequency="hourly")
    assert forecast(dataset, 72, len(hours) - 73) == pytest.approx(truth[-72:], rel=0.1)


def test_it_never_passes_a_capacity_that_the_series_keeps_hitting():
    fair = np.isin(np.arange(147), [9, 30, 51, 72, 93, 114, 145])  # Wednesdays, and then a full Saturday
    demand = 3300 - 2 * commuters(140) + 400 * fair[:140]
    forecasts = forecast(dataset_of(np.minimum(demand, 2000), known={"fair": fair}))
    assert forecasts[5] == forecasts.max() == 2000


def test_the_highest_of_a_few_small_counts_is_no_capacity():
    assert capacity(np.random.default_rng(0).integers(0, 6, 300).astype(float)) == np.inf


def test_a_place_that_shuts_on_mondays_stays_shut_on_mondays():
    dataset = dataset_of(commuters(84) * (np.arange(84) % 7 > 0))
    assert forecast(dataset) == pytest.approx([0, 1000, 1000, 1000, 1000, 600, 600], rel=0.05)
    assert effects_of(dataset)["Monday"] == -1


def test_one_special_opening_does_not_cancel_a_weekly_closure():
    visitors = commuters(84) * ((np.arange(84) % 7 > 0) | (np.arange(84) == 77))
    assert forecast(dataset_of(visitors))[0] == 0


@pytest.mark.parametrize("start", ["2024-03-25", "2024-04-26"])
def test_nights_stay_shut_on_a_holiday_and_after_a_few_days_of_data(start):
    hours = np.asarray(pd.date_range(start, "2024-04-30 23:00", freq="h").hour)
    riders = (hours > 5) * np.random.default_rng(0).normal(6000, 300, len(hours))
    labour_day = forecast(dataset_of(riders, frequency="hourly", start=start, calendar=CHINA), 24)
    assert list(labour_day > 0) == [False] * 6 + [True] * 18


def test_a_weekday_that_never_has_a_value_is_forecast_as_shut():
    dataset = dataset_of(np.where(np.arange(84) % 7 == 2, np.nan, commuters(84)))
    assert forecast(dataset) == pytest.approx([1000, 1000, 0, 1000, 1000, 600, 600], rel=0.05)


def test_a_winter_closure_is_foreseen_from_start_to_end_unless_the_place_stays_open():
    dates = pd.date_range("2021-01-04", "2024-04-10")
    visitors = commuters(len(dates)) * ~dates.month.isin([12, 1, 2, 3])

    def open_days(values, day):
        return list(forecast(dataset_of(values), 4, dates.get_loc(day), history=300) > 0)

    assert open_days(visitors, "2023-11-28") == [True, True, False, False]
    assert open_days(visitors, "2024-03-29") == [False, False, True, True]
    assert all(open_days(np.where(dates >= "2023-12-01", 900, visitors), "2023-12-07"))


def test_frequent_zeros_with_no_pattern_are_ordinary_values():
    visitors = commuters(280) * (np.random.default_rng(1).random(280) < 0.55)
    forecasts = forecast(dataset_of(visitors))
    assert 0 < forecasts.min() < forecasts.max() < 750


def test_a_total_spread_evenly_over_the_last_months_is_no_capacity():
    assert capacity(np.append(np.arange(1000.0, 2000, 20), [2100, 2100, 2100])) == np.inf


def test_a_long_closure_goes_on_and_is_forgotten_once_it_ends():
    visitors = commuters(147)
    visitors[100:144] = 0
    assert not forecast(dataset_of(visitors), origin=130).any()
    assert forecast(dataset_of(visitors)) == pytest.approx([1000] * 5 + [600] * 2, rel=0.05)


def test_a_closure_that_is_longer_than_the_history_goes_on():
    snapshot = dataset_of(np.append(commuters(50), np.zeros(900))).as_of(949, 7)
    fitted = CalendarModel(history=100).fit(snapshot, None)
    assert not fitted.predict(snapshot).any()


def test_the_users_closures_and_events_are_forecast():
    dates = pd.date_range("2021-01-04", periods=147)
    events = [OwnDay(dates[row], "concert", "event") for row in (30, 65, 100, 142)]
    visitors = commuters(140)
    visitors[[30, 65, 100]] *= 1.5
    dataset = dataset_of(visitors, calendar=Calendar((), (*events, OwnDay(dates[143], "repairs", "closed"))))
    assert forecast(dataset) == pytest.approx([1000, 1000, 1500, 0, 1000, 600, 600], rel=0.1)


def test_a_known_column_is_used_and_explained():
    promotion = (np.random.default_rng(1).random(147) < 0.2).astype(float)
    truth = np.where(np.arange(147) % 7 < 5, 1000, 600) * (1 + 0.3 * promotion)
    dataset = dataset_of(commuters(140) * (1 + 0.3 * promotion[:140]), known={"promotion": promotion})
    assert promotion[140:].any()
    assert forecast(dataset) == pytest.approx(truth[140:], rel=0.08)
    assert effects_of(dataset)["promotion, highest against lowest"] == pytest.approx(0.3, abs=0.03)


def test_one_storm_at_the_origin_does_not_move_the_forecast():
    visitors = commuters(140)
    visitors[-1] *= 0.1
    assert forecast(dataset_of(visitors)) == pytest.approx([1000] * 5 + [600] * 2, rel=0.04)


@pytest.mark.parametrize("factor", [0.3, 2])
def test_a_jump_in_the_level_is_followed_without_a_refit(factor):
    visitors = commuters(154)
    visitors[140:] *= factor
    assert forecast(dataset_of(visitors), 1, fit_at=139) == pytest.approx([1000 * factor], rel=0.2)


def test_changing_growth_sees_a_boom_level_off():
    months = np.arange(96)
    truth = 100 * np.exp(0.04 * np.minimum(months, 66)) * (1 + 0.2 * np.sin(months * np.pi / 6))
    dataset = dataset_of(truth * np.random.default_rng(0).lognormal(0, 0.01, 96), frequency="monthly")
    errors = {
        growth: np.abs(forecast(dataset, 12, 83, growth=growth) / truth[84:] - 1).mean()
        for growth in ("steady", "changing")
    }
    assert errors["changing"] < min(0.06, errors["steady"])


def one_step_error(dataset):
    fitted = CalendarModel().fit(dataset.as_of(259, 1), None)
    forecasts = [fitted.predict(dataset.as_of(origin, 1))[0] for origin in range(259, 299)]
    return np.abs(forecasts - dataset.target.to_numpy()[260:]).mean()


@pytest.mark.parametrize(("lead", "ahead"), [(2, {}), (0, {"park": 1})])
def test_a_keyword_that_leads_or_is_published_sooner_helps(lead, ahead):
    rng = np.random.default_rng(0)
    interest = rng.normal(size=302)
    visitors = commuters(300) + 80 * interest[2 - lead :][:300]
    searches = {"park": 500 + 50 * interest[2:], "decoy": rng.normal(500, 50, 300)}
    assert one_step_error(dataset_of(visitors, searches, ahead=ahead)) < 0.6 * one_step_error(
        dataset_of(visitors)
    )


def test_keywords_that_only_repeat_the_calendar_are_left_out():
    searches = {f"keyword {seed}": commuters(300, seed) for seed in range(1, 11)}
    assert one_step_error(dataset_of(commuters(300), searches)) == one_step_error(dataset_of(commuters(300)))
