from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from forecast_cli.core.distribution import RANGES, range_of
from forecast_cli.scoring.ranges import ErrorHistory, TooFewErrors, quantiles_at

FOREVER = 10**9


def half_widths(history, position, memory):
    quantiles = quantiles_at(history, position, memory)
    return np.array([np.diff(range_of(quantiles, percent), axis=0)[0] / 2 for percent in RANGES])


def record_of(origins, sizes=lambda step, level, holiday: 10.0, horizon=4):
    rng, shape = np.random.default_rng(0), (origins, horizon)
    forecast, holiday = rng.uniform(500, 2000, shape), rng.random(shape) < 0.2
    spread = sizes(np.arange(1, horizon + 1), forecast, holiday) * np.ones(shape)
    record = ErrorHistory(np.arange(origins), forecast, forecast + spread * rng.normal(size=shape), holiday)
    return record, spread


@pytest.mark.parametrize(
    "sizes",
    [
        lambda step, level, holiday: 10.0,
        lambda step, level, holiday: 10 * np.sqrt(step),
        lambda step, level, holiday: 0.02 * level,
        lambda step, level, holiday: 10 + 30 * holiday,
    ],
    ids=["even", "by step", "by level", "on holidays"],
)
def test_widths_are_the_quantiles_of_the_errors_true_distribution(sizes):
    record, spread = record_of(1500, sizes)
    for position in range(1495, 1500):
        expected = np.outer(norm.ppf([0.9, 0.975]), spread[position])
        np.testing.assert_allclose(half_widths(record, position, FOREVER), expected, rtol=0.13)


def test_an_error_that_was_not_yet_known_has_no_say():
    record, _ = record_of(60)
    changed = replace(record, actual=np.where(record.rows > 40, 1e6, record.actual))
    np.testing.assert_array_equal(half_widths(changed, 40, 100), half_widths(record, 40, 100))
    assert (half_widths(changed, 50, 100) > half_widths(record, 50, 100)).all()


def test_recent_errors_count_for_more():
    record, _ = record_of(400, lambda *_: np.where(np.arange(400) < 300, 100, 10)[:, None])
    assert (half_widths(record, 399, 15) < half_widths(record, 399, FOREVER) / 3).all()


def test_too_few_errors_are_refused_with_their_count():
    with pytest.raises(TooFewErrors, match=r"19 out-of-sample errors.* gives 18"):
        half_widths(record_of(30, horizon=1)[0], 18, FOREVER)
    assert half_widths(record_of(30, horizon=1)[0], 19, FOREVER).shape == (2, 1)


def test_a_step_that_is_never_recorded_does_not_cost_the_others_their_intervals():
    record, _ = record_of(400)
    closed_last = replace(record, actual=np.where(np.arange(4) == 3, np.nan, record.actual))
    np.testing.assert_allclose(half_widths(closed_last, 399, FOREVER)[0, :3], 10 * norm.ppf(0.9), rtol=0.15)


def test_closed_days_do_not_narrow_the_open_ones():
    record, _ = record_of(600)
    is_open = (record.rows // 50) % 2 == 0
    seasonal = replace(record, forecast=record.forecast * is_open, actual=record.actual * is_open)
    assert list(is_open[547]) == [True, True, False, False]
    np.testing.assert_allclose(half_widths(seasonal, 547, FOREVER)[0], [12.8, 12.8, 0, 0], rtol=0.15)


def test_a_range_is_skewed_where_the_errors_are():
    record, _ = record_of(2000)
    errors = np.random.default_rng(0).exponential(10, record.forecast.shape) - 10 * np.log(2)
    quantiles = quantiles_at(replace(record, actual=record.forecast + errors), 1999, FOREVER)
    lower, upper = range_of(quantiles - record.forecast[1999], 80)
    np.testing.assert_allclose([lower.mean(), upper.mean()], 10 * np.log([0.5 / 0.9, 0.5 / 0.1]), rtol=0.1)
