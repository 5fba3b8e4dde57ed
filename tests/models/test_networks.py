import pickle
from dataclasses import replace

import numpy as np
import pytest

from forecast_cli.core.errors import ForecastError, InputError, TooFewRows
from forecast_cli.models import Bp, Elman, Lstm, Nar
from forecast_cli.models.neural.elman import ElmanNetwork
from forecast_cli.models.neural.training import with_bias
from tests.samples import dataset_of, weekly_pattern

QUICK = [
    Bp(hidden=3),
    Bp(hidden=6, optimizer="adam", learning_rate=0.02, epochs=150),
    Nar(),
    Elman(hidden=5, epochs=400),
    Lstm(hidden=12, learning_rate=0.03, epochs=30),
]
every_network = pytest.mark.parametrize("model", QUICK, ids=["lm", "adam", "nar", "elman", "lstm"])
pytestmark = pytest.mark.filterwarnings("error")


def fit(model, snapshot, seed=0):
    return model.fit(snapshot, np.random.default_rng(seed))


def chosen(fitted):
    return dict(fitted.details()["settings"].to_numpy())


@every_network
def test_a_known_column_is_read_at_each_step_of_the_horizon(model):
    rng = np.random.default_rng(0)
    sale = np.append(rng.integers(2, size=200), [1, 0, 1])
    target = 100 + 30 * sale + rng.normal(size=203)
    snapshot = dataset_of(target, known={"sale": sale}).as_of(199, 3)
    forecast = fit(model.model_copy(update={"lags": 2}), snapshot).predict(snapshot)
    np.testing.assert_allclose(forecast, [130, 100, 130], atol=7)


@pytest.mark.parametrize("model", [model for model in QUICK if model.uses_keywords], ids=lambda m: m.type)
def test_a_keyword_that_leads_by_a_day_is_learned_without_the_history(model):
    search = np.random.default_rng(0).uniform(0, 10, 221)
    data = dataset_of(50 + 3 * search[:-1], {"park": search[1:]})
    fitted = fit(model.model_copy(update={"lags": 2, "history": False}), data.as_of(199, 1))
    errors = [fitted.predict(data.as_of(o, 1))[0] - data.target.iloc[o + 1] for o in range(199, 219)]
    assert np.mean(np.abs(errors)) < 0.2 * data.target.std()


@every_network
def test_the_fit_to_a_row_is_the_forecast_from_the_row_before_even_after_pickling(model):
    target = weekly_pattern(90)
    target[30:42] = np.nan
    snapshot = dataset_of(target).as_of(89, 2)
    fitted = fit(model.model_copy(update={"epochs": 3}), snapshot)
    rows, copy = fitted.in_sample(snapshot), pickle.loads(pickle.dumps(fitted))
    assert np.isnan(rows[42])
    for origin in (20, 70):
        assert rows[origin + 1] == pytest.approx(copy.predict(snapshot.rewind(origin))[0], rel=1e-5)


@every_network
def test_five_rows_are_enough_and_three_are_not(model):
    data, model = dataset_of([3, 5, 4, 6, 5]), model.model_copy(update={"epochs": 3})
    assert np.isfinite(fit(model, data.as_of(4, 1)).predict(data.as_of(4, 1))).all()
    with pytest.raises(TooFewRows, match="4 needed, 3 given"):
        fit(model, data.as_of(2, 1))


def test_bp_tries_the_papers_ten_sizes_and_keeps_the_best_on_validation_rows():
    fitted = fit(Bp(lags=8, goal=0), dataset_of(weekly_pattern()).as_of(139, 1))
    tuning, training = fitted.details()["tuning"], fitted.details()["training"]
    assert tuning["setting"].tolist() == [f"hidden={size}" for size in range(4, 14)]
    (best,) = tuning[tuning["chosen"]].itertuples()
    assert best.error == tuning["error"].min() == training["validation"].min()
    assert best.setting == f"hidden={chosen(fitted)['hidden']}"
    assert list(training.columns) == ["epoch", "train", "validation", "gradient", "mu"]
    assert len(training) == training["validation"].argmin() + 1 + 6


def test_a_network_too_large_for_levenberg_marquardt_gets_adam_or_a_refusal():
    snapshot = dataset_of(weekly_pattern(400)).as_of(399, 28)
    fitted = fit(Bp(lags=60, hidden=100, epochs=1), snapshot)
    assert chosen(fitted)["optimizer"] == "adam"
    assert "6,100 equations" in fitted.details()["notes"]["note"].item()
    with pytest.raises(ForecastError, match="optimizer: adam"):
        fit(Bp(lags=60, hidden=100, optimizer="lm"), snapshot)


def test_nar_feeds_its_own_forecasts_back_and_ignores_keywords():
    wave = 10 + np.sin(np.arange(130) / 2)
    snapshot = dataset_of(wave, {"noise": np.random.default_rng(0).normal(size=130)}).as_of(119, 10)
    fitted = fit(Nar(hidden=4, epochs=60), snapshot)
    forecast = fitted.predict(snapshot)
    np.testing.assert_allclose(forecast, wave[120:], atol=0.02)
    one_later = dataset_of(np.append(wave[:120], forecast[0])).as_of(120, 10)
    np.testing.assert_allclose(fitted.predict(one_later)[:-1], forecast[1:])


@pytest.mark.parametrize("gain", [3, -3])
def test_an_unstable_nar_stays_near_the_values_that_it_has_seen(gain):
    snapshot = dataset_of(10 + np.sin(np.arange(130) / 2)).as_of(119, 10)
    unstable = replace(
        fit(Nar(hidden=2, epochs=1, relative=False), snapshot), network=lambda rows: gain * rows[:, -1:]
    )
    assert 1 < np.abs(unstable.predict(snapshot) - 10).max() < 1.5


def test_nar_carries_a_trend_past_its_training_values():
    line = 100.0 + np.arange(260)
    dataset = dataset_of(line)
    fitted = fit(Nar(hidden=2, epochs=1, relative=False), dataset.as_of(99, 30))
    rising = replace(
        fitted, network=lambda rows: fitted.targets.scale(fitted.inputs.unscale(rows)[:, -1:] + 1)
    )
    for origin in 99, 229:
        np.testing.assert_allclose(rising.predict(dataset.as_of(origin, 30)), line[origin + 1 :][:30])


def test_nar_starts_from_the_newest_vintage_of_a_revised_component():
    wave = 10 + np.sin(np.arange(60) / 2)
    snapshot = dataset_of(wave).as_of(59, 2)
    fitted = fit(Nar(hidden=3, epochs=5, relative=False), snapshot)
    revised = replace(snapshot, target=np.zeros(60), vintages=np.tile(wave[-4:], (60, 1)))
    np.testing.assert_array_equal(fitted.predict(revised), fitted.predict(snapshot))


def test_the_elman_gradient_matches_finite_differences_across_a_broken_chain():
    rng = np.random.default_rng(0)
    network, rows = ElmanNetwork(3, 4, 2), with_bias(rng.uniform(-1, 1, (9, 3)))
    rows[4, 1] = np.nan
    data = rows, np.array([0, 1, 3, 5, 7, 8]), rng.normal(size=(6, 2))
    weights = 2 * network.start(rng)
    expected = [
        network.error_and_gradient(weights + n, *data)[0] - network.error_and_gradient(weights - n, *data)[0]
        for n in np.eye(len(weights)) * 1e-6
    ]
    gradient = network.error_and_gradient(weights, *data)[1]
    np.testing.assert_allclose(gradient, np.array(expected) / 2e-6, atol=1e-7)


def test_the_elman_context_remembers_what_its_one_input_cannot_show():
    data = dataset_of(np.resize([0.0, 0, 10, 10], 84))  # What follows a 0 depends on the value before it.
    fitted = fit(Elman(lags=1, hidden=6, early_stopping=False), data.as_of(79, 1))
    forecasts = [fitted.predict(data.as_of(origin, 1))[0] for origin in range(79, 83)]
    np.testing.assert_allclose(forecasts, [0, 0, 10, 10], atol=1.5)


def test_the_papers_blocks_give_six_samples_from_27_months():
    data, model = dataset_of(weekly_pattern(30), frequency="monthly"), Elman(lags=9, block=3, epochs=2)
    assert chosen(fit(model, data.as_of(26, 3)))["samples"] == "6"
    assert chosen(fit(model, data.as_of(17, 3)))["samples"] == "3"
    with pytest.raises(TooFewRows, match="18 needed, 17 given"):
        fit(model, data.as_of(16, 3))


def test_an_lstm_depends_on_its_own_seed_and_not_on_that_of_torch():
    import torch

    snapshot, forecasts = dataset_of(weekly_pattern(60)).as_of(59, 1), []
    for own, shared in [(0, 1), (0, 2), (1, 2)]:
        torch.manual_seed(shared)
        forecasts.append(fit(Lstm(hidden=4, epochs=2), snapshot, own).predict(snapshot)[0])
    assert forecasts[0] == forecasts[1] != forecasts[2]


def test_an_lstm_returns_to_its_best_epoch():
    snapshot = dataset_of(np.random.default_rng(0).normal(size=60)).as_of(59, 1)
    model = Lstm(hidden=8, learning_rate=0.05, patience=4)
    stopped = fit(model, snapshot)
    best = len(stopped.details()["training"]) - 4
    assert stopped.predict(snapshot) == fit(model.model_copy(update={"epochs": best}), snapshot).predict(
        snapshot
    )


def test_a_gpu_that_is_not_there_is_an_error_that_says_what_to_set():
    with pytest.raises(InputError, match="device: cpu"):
        fit(Lstm(device="cuda:99"), dataset_of(weekly_pattern(60)).as_of(59, 1))
