import numpy as np
import pytest

from forecast_cli.models import MODELS
from forecast_cli.models.window import RelativeModel
from tests.running import backtest
from tests.samples import dataset_of

WINDOW_MODELS = [name for name, kind in MODELS.kinds.items() if issubclass(kind, RelativeModel)]
QUICK = {"epochs": 25, "learning_rate": 0.01, "hidden": 12, "iterations": 3}


@pytest.mark.parametrize("name", WINDOW_MODELS)
def test_a_window_model_follows_a_trend_far_past_its_training_values_unless_told_not_to(name):
    days = np.arange(300)
    values = 1000 * 1.01**days * (1 + 0.05 * np.sin(days * 2 * np.pi / 7))
    model = {"type": name} | {key: QUICK[key] for key in QUICK if key in MODELS.kinds[name].model_fields}
    results = backtest(
        dataset_of(values),
        model=model,
        compare=[model | {"relative": False, "name": "absolute"}],
        split={"test": 98, "horizon": 7},
    )
    mape = results.tables["metrics"].query("part == 'test'").set_index("model")["mape"]
    assert mape[name] < mape["seasonal_naive"] and mape[name] < mape["absolute"] / 2


@pytest.mark.parametrize("name", ["elm", "nar"])
def test_a_series_that_swings_about_zero_is_centred_and_not_divided(name):
    days = np.arange(200)
    mode = np.sin(days) * np.sin(days / 20) ** 4 + np.random.default_rng(0).normal(0, 0.05, 200)

    def forecast(values):
        snapshot = dataset_of(values).as_of(190, 7)
        return MODELS.kinds[name](hidden=4).fit(snapshot, np.random.default_rng(0)).predict(snapshot)

    np.testing.assert_allclose(forecast(mode - 0.5), forecast(mode) - 0.5, atol=1e-4)
