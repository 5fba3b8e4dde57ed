import numpy as np
import pytest

from forecast_cli.core.errors import InputError
from tests.running import backtest, job_of, park
from tests.samples import dataset_of, weekly_pattern

VALUES = weekly_pattern(112, noise=8)
MEMBERS = ["naive", "seasonal_naive", {"type": "grey", "decomposition": "stl"}]


def by_model(results):
    return results.tables["forecasts"].pivot(index="date", columns="model", values="forecast")


@pytest.mark.parametrize("by", ["mean", "median"])
def test_it_is_the_mean_or_median_of_what_its_members_forecast_alone_and_has_ranges(by):
    model = {"type": "combine", "models": MEMBERS, "by": by}
    results = backtest(dataset_of(VALUES), model=model, compare=MEMBERS, intervals=True, split={"test": 6})
    forecasts = by_model(results)
    np.testing.assert_allclose(forecasts.pop("combine"), forecasts.agg(by, axis="columns"))
    rows = results.tables["forecasts"].query("model == 'combine'")
    assert rows.eval("lower_95 < lower_80 < forecast < upper_80 < upper_95").all()


def test_weights_fall_with_the_square_of_the_error_on_the_last_training_rows():
    model = {"type": "combine", "models": MEMBERS[:2], "by": "validation"}
    results = backtest(dataset_of(VALUES), model=model, compare=["naive"], split={"test": 12})
    errors = np.array([np.abs(VALUES[85:100] - VALUES[85 - lag : 100 - lag]).mean() for lag in (1, 7)])
    weights = errors**-2 / (errors**-2).sum()
    np.testing.assert_allclose(results.tables["weights"][["weight", "error"]].T, [weights, errors])
    forecasts = by_model(results)
    np.testing.assert_allclose(forecasts["combine"], forecasts[MEMBERS[:2]] @ weights)


def test_a_member_has_its_own_keywords_and_leak_and_makes_the_whole_random():
    table = park(60)
    members = [{"type": "svr", "keywords": "none"}, {"type": "elm", "decomposition": "emd"}]
    results = backtest(
        dataset_of(table["visitors"], {"tickets": table["tickets"].to_numpy()}),
        model={"type": "combine", "models": members},
        look_ahead=["whole_series_decomposition"],
        repeats=2,
    )
    assert results.tables["metrics"].query("part == 'test'")["mae"].nunique() == 3
    assert [record.repeats for record in results.manifest.models] == [2, 2, 1]
    assert results.tables["keywords"]["kept"].all()


def test_a_member_that_fails_is_named_and_nothing_takes_its_place():
    model = {"type": "combine", "models": ["naive", {"type": "seasonal_naive", "season": 500}]}
    (failure,) = backtest(dataset_of(VALUES), model=model).manifest.failures
    assert failure.model == "combine" and failure.cause.startswith("seasonal_naive: too few rows")


def test_a_hybrid_cannot_be_a_member_under_another_decomposition():
    with pytest.raises(InputError, match="Use `again`"):
        job_of(dataset_of(VALUES), model={"type": "combine", "models": MEMBERS}, decomposition="emd")
