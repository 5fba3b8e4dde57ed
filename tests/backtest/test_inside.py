"""Parts, modes, importance and the rolling window."""

import numpy as np
import pytest

import forecast_cli as fc
from tests.running import backtest, forecast, park
from tests.samples import dataset_of, weekly_pattern

MEMBERS = ["naive", "seasonal_naive", {"type": "svr", "lags": 7}, "theta"]
REGROUPED = {
    "type": "emd",
    "regroup": {"by": "entropy", "groups": 2},
    "again": {"type": "vmd", "components": 2},
}


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "theta", "decomposition": REGROUPED},
        {"model": {"type": "svr", "tune": {"decomposition.alpha": [9, 99]}}, "decomposition": "vmd"},
        *(
            {"model": {"type": "combine", "models": MEMBERS, "by": by}}
            for by in ("mean", "median", "validation")
        ),
    ],
)
def test_the_parts_sum_to_the_forecast_at_every_origin_of_every_fit(settings):
    values = np.maximum(weekly_pattern(70) - 100, 0)  # A sum of components then falls below zero at times.
    tables = backtest(dataset_of(values), split={"test": 12, "horizon": 2, "refit": 6}, **settings).tables
    parts, forecasts = tables["parts"], tables["forecasts"].query("model != 'seasonal_naive'")
    sums = parts.eval("forecast * weight").groupby([parts["origin"], parts["date"]]).sum()
    np.testing.assert_allclose(sums, forecasts["forecast"], atol=1e-9)
    if "decomposition" in settings:
        np.testing.assert_allclose(parts.groupby("date")["actual"].sum(), forecasts["actual"], atol=1e-9)


def test_a_member_has_the_forecasts_and_errors_that_it_has_alone_and_a_median_is_numpys():
    model = {"type": "combine", "models": MEMBERS, "by": "median"}
    result = fc.Result(backtest(dataset_of(weekly_pattern(70)), model=model, split={"test": 12}))
    errors = result.paper_tables()["parts"].set_index("part")["mae"]
    alone = result.metrics.query("part == 'test'").set_index("model")["mae"]
    assert errors["seasonal_naive"] == pytest.approx(alone["seasonal_naive"])
    medians = result.tables["parts"].groupby("date")["forecast"].median()
    np.testing.assert_allclose(medians, result.forecasts.query("model == 'combine'")["forecast"])


def test_the_raw_modes_are_kept_apart_from_their_groups():
    values = weekly_pattern(70)
    tables = backtest(dataset_of(values), decomposition=REGROUPED, split={"test": 2}).tables
    modes = tables["modes"].drop(columns=["model", "date"])
    assert list(modes) == list(tables["regrouping"]["component"]) != list(tables["components"])[1:]
    np.testing.assert_allclose(modes.sum(axis="columns"), values[:68])


@pytest.mark.parametrize(
    "model", ["auto", {"type": "arima", "order": [0, 0, 0], "search_lags": 1}, {"type": "elm", "lags": 1}]
)
def test_a_planted_keyword_comes_first_and_noise_is_near_zero(model):
    rng = np.random.default_rng(0)
    planted, noise, price = rng.normal(50, 10, (3, 300))
    values = 100 + 2 * np.roll(planted, 1) + rng.normal(0, 4, 300)
    dataset = dataset_of(values, {"noise": noise, "planted": planted}, {"price": price})
    settings = {"model": model, "split": {"test": 14, "refit": 7}}
    tables = backtest(dataset, importance=True, **settings).tables
    change = tables["importance"].set_index("input")["change"]
    assert change.index[0] == "planted" and change["planted"] > 1
    assert change[["noise", "price"]].abs().max() < 0.1 * change["planted"]
    assert tables["forecasts"].equals(backtest(dataset, **settings).tables["forecasts"])


@pytest.mark.parametrize(
    ("model", "frequency", "day"),
    [({"type": "svr", "pooled": True, "lags": 1}, "daily", 1), ("auto", "hourly", 24)],
    ids=["pooled", "auto within the day"],
)
def test_a_planted_column_comes_first_for_every_series_of_a_panel(model, frequency, day):
    rng, datasets = np.random.default_rng(0), []
    for number in range(8):
        planted, noise = rng.normal(50, 10, (2, 50))[:, number:].repeat(day, axis=1)
        values = (number + 1) * (100 + 2 * planted + rng.normal(0, 2, len(planted)))
        start = f"2021-01-0{number + 1}"
        known = {"noise": noise, "planted": planted}
        datasets.append(dataset_of(values, None, known, frequency, start, series=f"s{number}"))
    settings = {"model": model, "split": {"test": 8 * day, "horizon": day}}
    tables = backtest(*datasets, importance=True, **settings).tables
    change = tables["importance"].pivot(index="series", columns="input", values="change")
    assert len(change) == 8 and (change["planted"] > 1).all()
    assert (change["noise"].abs() < 0.2 * change["planted"]).all()
    assert tables["forecasts"].equals(backtest(*datasets, **settings).tables["forecasts"])


@pytest.mark.parametrize("model", ["theta", "auto"])
def test_a_fit_in_a_window_is_a_fit_to_those_rows_alone(model):
    values, words = weekly_pattern(90) + np.arange(90), np.random.default_rng(0).normal(50, 9, 90)
    split = {"test": 3, "refit": 1, "window": 40}
    tables = backtest(dataset_of(values, {"word": words}), model=model, split=split).tables
    for at, stop in enumerate(range(88, 91)):
        rows = slice(stop - 41, stop)
        alone = dataset_of(values[rows], {"word": words[rows]}, start=tables["data"]["date"][rows.start])
        expected = backtest(alone, model=model, split={"test": 1}).tables["forecasts"]["forecast"][0]
        assert tables["forecasts"]["forecast"][at] == expected
    assert tables["fitted"].query("model == @model")["date"].min() >= tables["data"]["date"][47]


def test_the_audit_passes_with_a_window_and_a_tuned_decomposition(tmp_path):
    park(90).to_csv(tmp_path / "park.csv", index=False)
    (tmp_path / "park.yaml").write_text(
        """
        dataset: {path: park.csv, target: visitors, search: {columns: [tickets]}}
        decomposition: {type: vmd, components: 2}
        model: {type: svr, tune: {decomposition.alpha: [10, 1000]}}
        split: {test: 4, refit: 2, window: 50}
        intervals: false
        """
    )
    assert forecast("audit", tmp_path / "park.yaml").status == 0
    assert forecast("audit", tmp_path / "park.yaml", "--set", "look_ahead=tune_on_test").status == 1
