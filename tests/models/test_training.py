"""The shipped networks and the code that trains them."""

import numpy as np
import pandas as pd
import pytest

from forecast_cli.models.flownet import day_steps, network, seasons
from training import days
from training import seasons as season_examples
from training.examples import Examples
from training.fit import Recipe, fit, validate
from training.sources import SET_ASIDE, SOURCES

pytestmark = [pytest.mark.usefixtures("one_thread"), pytest.mark.filterwarnings("ignore::RuntimeWarning")]


@pytest.fixture(scope="module")
def examples():
    """Made-up flows from a seed that no network was trained on."""
    rng = np.random.default_rng(12345)
    blocks = Examples.joined([plain for plain, _upset in days.simulated(30, rng)])
    return {"seasons": season_examples.simulated(2600, rng), "days": blocks}


@pytest.mark.parametrize("fold", network.FOLDS)
@pytest.mark.parametrize("name", ["seasons", "days"])
def test_the_shipped_weights_fit_todays_inputs(examples, name, fold):
    """Inputs that changed their order or meaning, and kept their shape, would be no better than the base forecast."""
    scores = validate(network.weights_of(name, fold), [examples[name]])
    assert scores["median"] < 0.98
    assert 0.04 < scores["below"] < 0.16 and 0.04 < scores["above"] < 0.16
    own = examples[name]
    swapped = Examples(own.history, own.steps[..., ::-1], own.targets, own.weights)
    assert validate(network.weights_of(name, fold), [swapped])["median"] > 1


@pytest.mark.parametrize(("name", "rivals"), [("seasons", seasons.RIVALS), ("days", day_steps.RIVALS)])
def test_each_rival_forecast_has_its_share_in_the_weights(name, rivals):
    assert len(network.weights_of(name, 1)["output.bias"]) == len(network.OUTPUT_LEVELS) + rivals


def test_the_weights_are_small():
    assert sum(path.stat().st_size for path in network.WEIGHTS.iterdir()) < 5e6


def test_a_short_training_beats_the_base_forecast(examples):
    own = examples["seasons"]
    weights = fit([(own, 1.0)], Recipe(seasons.RIVALS, 16, 16, 150, rate=1e-2, decay=0.1, noise=0.05), seed=0)
    assert validate(weights, [own])["median"] < 0.95


def test_no_country_is_in_two_folds_and_twelve_sources_are_set_aside():
    sources = pd.read_csv(SOURCES)
    trained = sources[sources["fold"] != SET_ASIDE]
    assert trained.groupby(trained["region"].str[:2])["fold"].nunique().max() == 1
    assert len(sources) - len(trained) == 12
