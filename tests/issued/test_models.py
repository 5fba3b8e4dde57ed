from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forecast_cli.core.distribution import SCORES, Prediction, range_of
from forecast_cli.core.forecaster import Fitted, sentences_in
from forecast_cli.core.issued import Issued
from forecast_cli.core.notices import code_of
from forecast_cli.core.periods import Frequency
from forecast_cli.data.dataset import Dataset
from forecast_cli.models.issued.bookings import WithBookings
from forecast_cli.models.issued.pickup import Pickup
from forecast_cli.models.issued.weather import WithForecasts

ROWS, HORIZON = 330, 7
ORIGINS = range(250, 320, 7)
pytestmark = pytest.mark.usefixtures("one_thread")


class Linear(Fitted):
    """A model of history: least squares on the known columns."""

    def __init__(self, snapshot):
        inputs = self.inputs(snapshot)[: len(snapshot)]
        self.slopes = np.linalg.lstsq(inputs, snapshot.target)[0]
        self.spread = np.std(snapshot.target - inputs @ self.slopes)

    def inputs(self, snapshot):
        return np.column_stack([np.ones(len(snapshot.known)), snapshot.known])

    def predict(self, snapshot):
        return self.inputs(snapshot)[len(snapshot) :] @ self.slopes

    def distributions(self, snapshots):
        return [
            Prediction(point, point + SCORES[:, None] * self.spread) for point in self.predict_many(snapshots)
        ]


def world(target, frequency=Frequency.DAILY, **by_lead):
    """Each of `by_lead` is (row, lead from 0)."""
    dates = pd.date_range(
        "2023-01-02", periods=len(target), freq=frequency.offset(pd.Timestamp("2023-01-01"))
    )
    target, issued = pd.Series(target, dates, float), {}
    for key, table in by_lead.items():
        rows, leads = (each[:, ::-1].ravel() for each in np.indices(table.shape))
        issued[key] = Issued((key,), rows, rows - leads, table[:, ::-1].reshape(-1, 1).astype(float))
    return Dataset(frequency, target, pd.DataFrame(index=dates), pd.DataFrame(index=dates), **issued)


def sales(cap=np.inf):
    """Demand that history cannot foresee. Four fifths book, a seventh of the rest each day, and some walk in."""
    rng = np.random.default_rng(0)
    demand = 1000 * np.exp(rng.normal(0, 0.3, ROWS))
    shares = -np.diff((6 / 7) ** np.arange(HORIZON + 1), append=0)
    sold = rng.poisson(0.8 * demand[:, None] * shares * rng.lognormal(0, 0.25, (ROWS, HORIZON + 1)))
    on_hand = sold[:, ::-1].cumsum(axis=1)[:, ::-1]
    return np.minimum(on_hand[:, 0] + rng.poisson(0.2 * demand), cap), np.minimum(on_hand, cap)


def booked(snapshot):
    return WithBookings(Linear(snapshot), snapshot)


def backtest(dataset, fit):
    snapshots = [dataset.as_of(origin, HORIZON) for origin in ORIGINS]
    found = fit(snapshots[0]).distributions(snapshots)
    actual = dataset.target.to_numpy()[np.add.outer(ORIGINS, range(1, HORIZON + 1))]
    point, (lower, upper) = (
        np.array([each.point for each in found]),
        range_of(np.array([each.quantiles for each in found]), 80),
    )
    return actual, point, lower, upper


def error(dataset, fit):
    actual, point, *_range = backtest(dataset, fit)
    return np.abs(actual - point).mean()


def test_bookings_halve_the_error_and_the_range_narrows_as_the_day_nears():
    target, on_hand = sales()
    dataset = world(target, bookings=on_hand)
    actual, point, lower, upper = backtest(dataset, booked)
    assert np.abs(actual - point).mean() < 0.4 * error(dataset, Linear)
    assert 0.68 < ((lower <= actual) & (actual <= upper)).mean() < 0.92
    assert (upper - lower)[:, 0].mean() < 0.6 * (upper - lower)[:, -1].mean()
    np.testing.assert_allclose(backtest(world(target, bookings=on_hand / 64), booked)[1], point, rtol=1e-6)


def test_a_day_that_is_selling_out_is_forecast_at_the_cap():
    target, on_hand = sales(cap=1100)
    actual, point, _lower, upper = backtest(world(target, bookings=on_hand), booked)
    assert upper.max() == 1100
    assert point[actual == 1100].mean() > 1050


@pytest.mark.parametrize("broken_from", [0, 235])
def test_bookings_that_make_no_sense_do_little_harm_and_are_named(broken_from):
    target, on_hand = sales()
    on_hand[broken_from:] = np.random.default_rng(1).permutation(on_hand[broken_from:])
    dataset = world(target, bookings=on_hand)
    assert error(dataset, booked) < 1.05 * error(dataset, Linear)
    if broken_from:
        said = sentences_in(booked(dataset.as_of(260, HORIZON)).details()["notes"], "note")
        assert "weak_bookings" in map(code_of, said)


def test_a_feed_that_starts_to_count_double_is_relearnt_and_named():
    target, on_hand = sales()
    on_hand[240:] *= 2
    dataset = world(target, bookings=on_hand)
    assert error(dataset, booked) < 0.8 * error(dataset, Linear)
    said = sentences_in(booked(dataset.as_of(255, HORIZON)).details()["notes"], "note")
    assert "bookings_drift" in map(code_of, said)


def test_stale_bookings_are_read_at_their_own_lead_and_not_past_their_reach():
    target, on_hand = sales()
    dataset = world(target, bookings=on_hand)
    stale = replace(dataset, bookings=dataset.bookings.through(296, 99)).as_of(300, HORIZON)
    forecast = booked(stale).predict(stale)
    earlier = dataset.as_of(296, HORIZON)
    np.testing.assert_allclose(forecast[:3], booked(earlier).predict(earlier)[4:], rtol=0.04)
    np.testing.assert_array_equal(forecast[3:], Linear(stale).predict(stale)[3:])


@pytest.mark.parametrize("frequency", [Frequency.HOURLY, Frequency.WEEKLY, Frequency.MONTHLY])
def test_bookings_help_at_other_frequencies(frequency):
    target, on_hand = sales()
    dataset = world(target, frequency, bookings=on_hand)
    assert error(dataset, booked) < 0.8 * error(dataset, Linear)


def test_pickup_adds_the_mean_late_bookings_of_the_last_same_weekdays():
    target, on_hand = sales()
    snapshot = world(target, bookings=on_hand).as_of(100, HORIZON)
    late = target[:, None] - on_hand
    expected = [on_hand[100 + step, step] + late[[93 + step, 86 + step], step].mean() for step in range(1, 8)]
    np.testing.assert_allclose(Pickup(seasons=2).fit(snapshot, None).predict(snapshot), expected)


def test_forecasts_count_as_far_as_they_come_true_and_the_range_allows_for_the_rest():
    rng = np.random.default_rng(0)
    heat = rng.normal(0, 1, ROWS)
    # Right a day ahead, half right at two days, worthless at three, and not issued beyond.
    forecasts = np.column_stack([heat, heat, heat + rng.normal(0, 1, ROWS), rng.normal(0, 1, ROWS)])
    dataset = world(1000 + 100 * heat + rng.normal(0, 10, ROWS), forecasts=forecasts)
    _actual, point, lower, upper = backtest(dataset, lambda snapshot: WithForecasts.of(Linear, snapshot))
    told = [forecasts[np.add(ORIGINS, step), step] for step in (1, 2, 3)]
    np.testing.assert_allclose(
        [np.polyfit(told[at], point[:, at], 1)[0] for at in range(3)], [100, 50, 0], atol=16
    )
    assert np.abs(point[:, 3:] - 1000).max() < 25
    np.testing.assert_allclose((upper - lower)[:, 3:], 2 * 1.28 * 100, rtol=0.15)
    assert (upper - lower)[:, 0].max() < 70
