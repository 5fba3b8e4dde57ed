import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import forecast_cli as fc
from forecast_cli.core.distribution import LEVELS, mean_of, or_zero, range_of
from forecast_cli.core.periods import Frequency
from forecast_cli.scoring import paths
from forecast_cli.scoring.metrics import quantile_loss

STANDARD = np.tile(norm.ppf(LEVELS)[:, None], 6)


@pytest.mark.parametrize("persistence", [0.0, 0.7, 0.95])
def test_a_total_has_the_spread_that_the_errors_correlation_gives(persistence):
    correlation = persistence ** np.abs(np.subtract.outer(range(6), range(6)))
    drawn = paths.paths(STANDARD, paths.correlated_errors(correlation[0], seed=0))
    assert drawn.sum(axis=1).std() == pytest.approx(correlation.sum() ** 0.5, rel=0.06)
    np.testing.assert_allclose(paths.quantiles_of(drawn)[1:-1], STANDARD[1:-1], atol=0.02)


@pytest.mark.parametrize("is_walk", [False, True])
def test_a_total_of_noise_or_of_a_random_walk_has_the_spread_that_theory_gives(is_walk):
    shocks = np.random.default_rng(0).standard_normal(800)
    lasting = paths.persistence(shocks.cumsum() if is_walk else shocks, Frequency.DAILY)
    sizes = np.sqrt(np.arange(1, 7)) if is_walk else 1
    drawn = paths.paths(STANDARD * sizes, paths.wandering_errors(lasting, 6, seed=0))
    variance = (np.arange(1, 7) ** 2).sum() if is_walk else 6
    assert drawn.sum(axis=1).std() == pytest.approx(variance**0.5, rel=0.08)


def test_errors_that_all_last_are_a_random_walk():
    errors = paths.wandering_errors(1.0, 400, seed=0)
    assert np.corrcoef(errors[99], errors[399])[0, 1] == pytest.approx(0.5, abs=0.05)
    assert np.isfinite(errors).all()


def spread_of_total(result):
    """The width of the total's range, as a share of the sum of its periods' widths."""
    total, rows = result.tables["periods"].iloc[0], result.forecasts
    return (total["upper_80"] - total["lower_80"]) / (rows["upper_80"] - rows["lower_80"]).sum()


def test_hours_that_share_only_their_days_luck_partly_cancel_in_a_week():
    rng, hours = np.random.default_rng(0), pd.date_range("2023-01-02", periods=60 * 168, freq="h")
    flow = pd.DataFrame(
        {"n": 1000 + rng.normal(0, 60, 420).repeat(24) + rng.normal(0, 40, len(hours))}, hours
    )
    theory = np.sqrt(7 * (24 * 60) ** 2 + 168 * 40**2) / (168 * np.hypot(60, 40))
    assert theory < spread_of_total(fc.predict({"model": "calendar"}, flow, by="week")) < 2 * theory


def test_a_level_that_the_bookings_show_leaves_errors_that_cancel(tmp_path):
    rng, days = np.random.default_rng(0), pd.date_range("2023", "2024-06-30")
    level = pd.Series(1000 + rng.normal(0, 15, len(days)).cumsum(), days).round()
    on_hand = pd.concat(
        pd.DataFrame({"as_of": days - lead, "date": days, "booked": level - 200})
        for lead in pd.to_timedelta(range(1, 35), "D")
    )
    on_hand[on_hand["as_of"] < "2024-06"].to_csv(tmp_path / "booked.csv", index=False)
    flow = (level + rng.normal(0, 10, len(days))).round()[:"2024-05"].to_frame("n")
    alone = fc.predict({}, flow, by="month")
    booked = fc.predict({"dataset": {"bookings": tmp_path / "booked.csv"}}, flow, by="month")
    assert spread_of_total(booked) < 0.7 * spread_of_total(alone)


def test_a_near_total_has_the_same_range_at_any_horizon():
    dates = pd.date_range("2022", "2024-09-21")
    noise, moves = np.random.default_rng(0).normal(0, [[40], [8]], (2, len(dates)))
    flow = pd.DataFrame({"n": 1000 + 200 * (dates.day_of_week > 4) + noise + moves.cumsum()}, dates)
    near, far = (
        fc.predict({"by": "month"}, flow, horizon=horizon)
        .tables["periods"]
        .set_index("period")
        .loc["2024-10"]
        for horizon in (45, 466)
    )
    assert far["upper_80"] - far["lower_80"] == pytest.approx(near["upper_80"] - near["lower_80"], rel=1e-3)


def test_the_mean_of_a_skewed_distribution():
    assert mean_of(np.exp(STANDARD))[0] == pytest.approx(np.exp(0.5), rel=0.02)


def test_a_chance_of_zero_takes_the_lower_quantiles():
    mixed = or_zero(100 + STANDARD, np.full(6, 0.8))
    assert [end[0] for end in range_of(mixed, 80)] == pytest.approx([0, 100])


def test_quantile_loss_is_near_the_crps_and_is_the_miss_of_a_point():
    crps = 1 * (2 * norm.cdf(1) - 1) + 2 * norm.pdf(1) - np.pi**-0.5
    assert quantile_loss(STANDARD, np.ones(6))[0] == pytest.approx(crps, rel=0.06)
    assert quantile_loss(0 * STANDARD, np.full(6, 3.0))[0] == pytest.approx(3)


def test_a_full_day_passes_a_limit_at_the_cap_but_none_above_it():
    assert [paths.passes(np.array([100.0]), limit, np.array([100.0]))[0] for limit in (99, 100, 101)] == [
        1,
        1,
        0,
    ]
