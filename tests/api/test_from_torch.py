import numpy as np
import pytest
import torch
from torch import nn

import forecast_cli as fc
from forecast_cli.models import MODELS
from forecast_cli.testing import ModelContract
from tests.running import backtest, examples
from tests.samples import dataset_of, weekly_pattern

pytestmark = pytest.mark.usefixtures("own_registry")
SNAPSHOT = dataset_of(weekly_pattern(54)).as_of(53, 2)


def noisy(lags, features, horizon, width=4):
    layers = nn.Flatten(), nn.Linear(lags * features, width), nn.BatchNorm1d(width), nn.Dropout(0.3)
    return nn.Sequential(*layers, nn.LazyLinear(horizon))


def fit(seed=0, build=noisy, **options):
    return fc.from_torch("mine", build)(**options).fit(SNAPSHOT, np.random.default_rng(seed))


def test_the_manuals_network_keeps_the_contract_and_takes_its_options_from_the_config():
    exec(examples("plugins.md")[1], {})
    contract = type("Contract", (ModelContract,), {"model": MODELS.kinds["cnn_lstm"]})()
    contract.test_unpublished_data_cannot_move_a_forecast()
    contract.test_a_weekly_pattern_is_recovered()
    model = {"type": "cnn_lstm", "epochs": 1, "tune": {"hidden": ["2", "3"]}}
    assert backtest(dataset_of(weekly_pattern(60)), model=model).tables["tuning"]["error"].nunique() == 2


def test_its_start_and_its_dropout_follow_the_runs_seed_and_leave_torchs_alone():
    forecasts = []
    for own, shared in [(0, 1), (0, 2), (1, 2)]:
        before = torch.manual_seed(shared).get_state()
        fitted = fit(own, epochs=2)
        assert torch.equal(torch.get_rng_state(), before)
        forecasts += [tuple(fitted.predict(SNAPSHOT)) for twice in range(2)]
    assert len(set(forecasts[:4])) == 1 and forecasts[4] != forecasts[0]


def test_it_returns_to_its_best_epoch_with_that_epochs_statistics():
    options = {"learning_rate": 0.2, "patience": 3}
    stopped = fit(**options)
    best = fit(epochs=len(stopped.details()["training"]) - 3, **options)
    np.testing.assert_array_equal(stopped.predict(SNAPSHOT), best.predict(SNAPSHOT))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (nn.Linear(2, 2), "makes a new module"),
        (lambda inputs: None, "give `inputs` a default"),
        (lambda epochs=3: None, "its own `epochs`"),
        (lambda: None, "must return a torch.nn.Module"),
        (lambda features: nn.Linear(features, 2), r"shape \(2, 2\), not \(2, 14, 2\)"),
    ],
)
def test_a_build_that_will_not_do_is_told_why(build, cause):
    with pytest.raises(fc.ForecastError, match=cause):
        fit(build=build)
