"""A guard on real data: `auto` must not get clearly worse. The limits are about 8% above today's errors."""

import pytest

import forecast_cli as fc

TASKS = {
    "shanghai_metro": ("CN", {"test": 182, "horizon": 7}, 30.0),
    "malaysia_rail": ("MY-KUL", {"test": 182, "horizon": 7}, 6700),
    "macau": ("CN", {"test": 24, "horizon": 3, "step": 1, "refit": 6}, 85500),
}


@pytest.mark.parametrize("name", TASKS)
def test_auto_keeps_its_error_and_its_coverage(name, public_data):
    holidays, split, most_error = TASKS[name]
    metrics = fc.run(
        {"dataset": {"name": name, "holidays": holidays}, "keywords": "none", "split": split}
    ).metrics
    scores = metrics.query("model == 'auto' and part == 'test'").iloc[0]
    assert scores["mae"] < most_error
    assert 0.68 < scores["coverage_80"] < 0.93
    assert scores["coverage_95"] > 0.87
